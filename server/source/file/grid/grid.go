// Package grid finds the table in rows of cells as people lay them out: its header, the type of each
// column, and the rows that are not data. It takes two passes, one to decide and one to read.
package grid

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/typing"
)

// MaxRowBytes is the size of the longest row that a reader takes.
const MaxRowBytes = 1 << 20

// Cell is one value. Without Text or Broken it is empty.
type Cell struct {
	Text []byte
	// Number means that Text is a plain number with a point, whatever the file's habits.
	Number bool
	// Broken says why the cell has no value.
	Broken string
}

func (c *Cell) value() []byte { return bytes.TrimSpace(c.Text) }
func (c *Cell) empty() bool   { return c.Broken == "" && len(c.value()) == 0 }

// Row is the cells that start on one line, counted from 1.
type Row struct {
	Line  int
	Cells []Cell

	afterGap bool
	data     []byte // what the cells of a copy refer to
}

// Filled counts the cells that are not empty.
func (r *Row) Filled() (n int) {
	for i := range r.Cells {
		if !r.Cells[i].empty() {
			n++
		}
	}
	return n
}

var noCell Cell

func (r *Row) cell(i int) *Cell {
	if i < len(r.Cells) {
		return &r.Cells[i]
	}
	return &noCell
}

// first returns the position of the first cell that is filled, or -1.
func (r *Row) first() int { return slices.IndexFunc(r.Cells, func(c Cell) bool { return !c.empty() }) }

// copyTo reuses the memory of another row.
func (r *Row) copyTo(to *Row) *Row {
	to.Line, to.afterGap, to.Cells, to.data = r.Line, r.afterGap, append(to.Cells[:0], r.Cells...), to.data[:0]
	for i := range to.Cells {
		start := len(to.data)
		to.data = append(to.data, to.Cells[i].Text...)
		to.Cells[i].Text = to.data[start:]
	}
	return to
}

// Sheet is a file's rows.
type Sheet struct {
	// Rows makes one pass. A row is valid until yield returns.
	Rows func(yield func(*Row) error) error
	// Counted means that a row with another number of cells than the rest is damaged.
	Counted bool
	// Semicolons go with decimal commas, so a point in one column then says nothing about another.
	Semicolons bool
}

func (s Sheet) filledRows(yield func(*Row) error) error {
	gap := false
	return s.Rows(func(row *Row) error {
		if row.first() < 0 {
			gap = true
			return nil
		}
		row.afterGap, gap = gap, false
		return yield(row)
	})
}

// Output collects rows.
type Output interface {
	// Batch returns the batch to add a row to, and Added says that this is done.
	Batch() *batch.Batch
	Added() error
}

const (
	headerOption  = "header_row"
	decimalOption = "decimal"
	orderOption   = "date_order"
	yearOption    = "first_year"
	totalsOption  = "totals"

	skipTotals = "skip"
	keepTotals = "keep"
)

// Options are the settings of [Survey].
var Options = []connector.Option{
	{Name: headerOption, Label: "Line of the header", Type: connector.IntOption, Min: 0, Max: 1 << 20, Defining: true, Naming: true,
		Help: "0 if the columns have no names. Default: found below any title."},
	{Name: decimalOption, Label: "Decimal mark", Type: connector.ChoiceOption, Choices: markNames[:], Defining: true,
		Help: "Needed only if the file does not show what 1.234 means."},
	{Name: orderOption, Label: "Order in dates", Type: connector.ChoiceOption, Choices: orderNames[:], Defining: true,
		Help: "Needed only if the file does not show what 01/02/2026 means."},
	{Name: yearOption, Label: "Two-digit years start at", Type: connector.IntOption, Min: 1800, Max: 2100, Defining: true, Advanced: true,
		Help: "With 1950, the year 49 is 2049 and 50 is 1950."},
	{Name: totalsOption, Label: "Totals and remarks", Type: connector.ChoiceOption, Choices: []string{skipTotals, keepTotals}, Defining: true, Advanced: true,
		Help: "What becomes of rows that look like them. Default: a total that adds up is left out, and any other stops the read."},
	typing.Option,
}

// Refuse returns an error in a file's content.
func Refuse(advice, format string, args ...any) *connector.Error {
	return &connector.Error{Origin: connector.InData, Err: fmt.Errorf(format, args...), Advice: advice}
}

// Ask returns an error that one of some values of an option settles. Labels and values come in turn.
func Ask(problem, option string, labelsAndValues ...string) *connector.Error {
	err := Refuse("Set the option "+option+".", "%s", problem)
	for pair := range slices.Chunk(labelsAndValues, 2) {
		err.Choices = append(err.Choices, connector.Choice{Label: pair[0], Options: connector.Options{option: pair[1]}})
	}
	return err
}

// TooLong refuses a row past [MaxRowBytes].
func TooLong(line int, advice string) error {
	return Refuse(advice, "line %d is longer than %d MiB", line, MaxRowBytes>>20)
}

// TooWide refuses a row past [typing.MaxColumns].
func TooWide(line int) error {
	return Refuse("", "line %d has more than %d cells", line, typing.MaxColumns)
}
