package grid

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/connector"
)

// The header is looked for in so much of a file's start.
const (
	sampleRows  = 200
	sampleBytes = 4 << 20
)

var errEnough = errors.New("the sample is complete")

// Sample returns the first rows that are not empty, from a line on, and what ended it early.
func (s Sheet) Sample(from int) (rows []*Row, err error) {
	size := 0
	err = s.filledRows(func(row *Row) error {
		if row.Line < from {
			return nil
		}
		rows = append(rows, row.copyTo(new(Row)))
		if size += len(rows[len(rows)-1].data); len(rows) == sampleRows || size > sampleBytes {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return rows, err
}

// UsualWidth returns the most common number of cells, the larger in a tie, and how many rows have it.
func UsualWidth(rows []*Row) (width, count int) {
	counts := map[int]int{}
	for _, row := range rows {
		cells := len(row.Cells)
		if counts[cells]++; counts[cells] > count || counts[cells] == count && cells > width {
			width, count = cells, counts[cells]
		}
	}
	return width, count
}

// layout says where the data stands.
type layout struct {
	// header has line 0 and no cells if the columns have no names.
	header *Row
	// width is the number of cells of a whole row, or 0 if any will do.
	width int
	// titled means that there is text above the header.
	titled bool
}

func findLayout(sheet Sheet, options connector.Options) (layout, error) {
	given, line := options[headerOption] != "", options.Int(headerOption)
	rows, err := sheet.Sample(line)
	l := layout{header: new(Row)}
	switch {
	case err != nil:
		return l, err
	case line > 0 && (len(rows) == 0 || rows[0].Line != line):
		return l, connector.Invalid("option %s: no row with names starts on line %d", headerOption, line)
	case len(rows) == 0:
		return l, Refuse("", "it is empty")
	case line > 0:
		l.header, rows = rows[0], rows[1:]
	case !given:
		at, err := findHeader(rows, sheet.Counted)
		if err != nil {
			return l, err
		}
		l.header, l.titled, rows = rows[at], at > 0, rows[at+1:]
	}
	if sheet.Counted {
		l.width = l.widthOf(rows)
	}
	return l, nil
}

// widthOf allows for a separator at the end of only the header, or of every row but the header.
func (l layout) widthOf(rows []*Row) int {
	usual, count := UsualWidth(rows)
	if l.header.Line == 0 {
		return usual
	}
	common := min(usual, len(l.header.Cells))
	spills := func(row *Row) bool { return (&Row{Cells: row.Cells[min(common, len(row.Cells)):]}).first() >= 0 }
	if count == 0 || count < len(rows) || spills(l.header) || slices.ContainsFunc(rows, spills) {
		return len(l.header.Cells)
	}
	return usual
}

// findHeader takes the first row that is about as full as the table, and asks if anything speaks against it.
func findHeader(rows []*Row, counted bool) (int, error) {
	usual, _ := UsualWidth(rows)
	fullest := 0
	for _, row := range rows {
		if !counted || len(row.Cells) <= usual {
			fullest = max(fullest, row.Filled())
		}
	}
	at := slices.IndexFunc(rows, func(row *Row) bool {
		filled := row.Filled()
		// A column of row numbers often has no name.
		return filled*3 > fullest*2 || filled > 1 && filled == fullest-1 && row.Cells[0].empty()
	})
	header := rows[at]
	switch {
	case at > 0 && !header.afterGap && !rows[at-1].hasValue() && (rows[at-1].Filled() > 1 || header.hasValue()):
		return 0, askHeader(fmt.Sprintf("both line %d and line %d could hold the names of the columns", rows[at-1].Line, header.Line), rows[at-1].Line, header.Line)
	case header.hasValue():
		lines := []int{header.Line, 0}
		if below := slices.IndexFunc(rows[at:], func(row *Row) bool { return !row.hasValue() && row.Filled() >= header.Filled() }); below > 0 {
			lines = append(lines, rows[at+below].Line)
		}
		return 0, askHeader(fmt.Sprintf("line %d should hold the names of the columns, but it holds a number or a date", header.Line), lines...)
	case len(rows) > at+2 && isSecondHeader(rows[at+1], rows[at+2:]) && !rows[at+1].repeats(header):
		return 0, askHeader(fmt.Sprintf("both line %d and line %d could hold the names of the columns", header.Line, rows[at+1].Line), header.Line, rows[at+1].Line)
	}
	return at, nil
}

// isSecondHeader reports whether a row has only words, and one of them stands above nothing but values.
func isSecondHeader(row *Row, below []*Row) bool {
	if row.hasValue() {
		return false
	}
	for i := range row.Cells {
		cell := &row.Cells[i]
		if !cell.empty() && cell.Broken == "" && !isNullWord(cell.value()) && !bytes.ContainsAny(cell.Text, "0123456789") &&
			!slices.ContainsFunc(below, func(data *Row) bool { return !data.cell(i).isValue() }) {
			return true
		}
	}
	return false
}

func askHeader(problem string, lines ...int) error {
	var choices []string
	for _, line := range lines {
		label := fmt.Sprintf("the names are on line %d", line)
		if line == 0 {
			label = "the columns have no names"
		}
		choices = append(choices, label, strconv.Itoa(line))
	}
	return Ask(problem, headerOption, choices...)
}

// CouldBeHeader reports whether a row has several words, and no number or date.
func (r *Row) CouldBeHeader() bool { return r.Filled() > 1 && !r.hasValue() }

func (r *Row) hasValue() bool {
	return slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.isValue() })
}

// repeats reports whether a row is the header once more, as at the top of each page. In a single
// column a value may well equal its name.
func (r *Row) repeats(header *Row) bool {
	for i := range max(len(r.Cells), len(header.Cells)) {
		if !bytes.Equal(r.cell(i).value(), header.cell(i).value()) {
			return false
		}
	}
	return header.Filled() > 1
}

func (l layout) ragged(row *Row) bool { return l.width > 0 && len(row.Cells) != l.width }

// dataRows yields the rows below the header, and counts its repetitions.
func (l layout) dataRows(sheet Sheet, yield func(*Row) error) (repeated int, err error) {
	err = sheet.filledRows(func(row *Row) error {
		switch {
		case row.Line <= l.header.Line:
			return nil
		case row.repeats(l.header):
			repeated++
			return nil
		}
		return yield(row)
	})
	return repeated, err
}

// name returns a column's name without stray blanks and line breaks, or "".
func (l layout) name(position int) string {
	return strings.Join(strings.Fields(string(l.header.cell(position).Text)), " ")
}

// distinct numbers a name that is taken in any letter case.
func distinct(name string, taken map[string]bool) string {
	free := name
	for n := 2; taken[strings.ToLower(free)]; n++ {
		free = fmt.Sprintf("%s_%d", name, n)
	}
	taken[strings.ToLower(free)] = true
	return free
}
