// Package database holds the sandbox's tables: generated rows, changes laid over them, and scans
// that use the primary key as a database uses its index.
package database

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"sync"

	"github.com/spile-hq/spile/server/sap/abap"
)

// Blank is the value of a number, date or time that table readers show as spaces.
const Blank = " "

// Table is a database table or a view. It is safe for concurrent use.
type Table struct {
	Name string
	Text string
	// Type lists the columns, key first.
	Type *abap.Type
	// IsView makes the dictionary list the table as a view.
	IsView bool
	// CrossClient says that a leading CLNT column is ordinary data, as in T000.
	CrossClient bool
	// Misaligned makes the classic RFC_READ_TABLE dump on this table.
	Misaligned bool
	// FixedCurrency gives the currency of amounts that have no currency column.
	FixedCurrency map[string]string

	source  *Table // of a view, which shows these columns of it
	columns []int

	mu      sync.Mutex
	base    Rows
	changes []change
	// current is nil after a change, until the rows are next read.
	current  Rows
	watchers []func([]Change)
}

// New returns a table named after its row type. Nil rows make it empty.
func New(rowType *abap.Type, text string, rows Rows) *Table {
	if rows == nil {
		rows = Generated{}
	}
	return &Table{Name: rowType.Name, Text: text, Type: rowType, base: rows, current: rows}
}

// NewView returns a view that follows its source. The columns of rowType are taken from the
// source's by name, and must begin with its key.
func NewView(rowType *abap.Type, text string, source *Table) *Table {
	view := &Table{Name: rowType.Name, Text: text, Type: rowType, IsView: true, FixedCurrency: source.FixedCurrency, source: source}
	for _, field := range rowType.Fields {
		view.columns = append(view.columns, source.Type.FieldIndex(field.Name))
	}
	return view
}

// KeyLen returns the number of key columns.
func (t *Table) KeyLen() int {
	n := 0
	for n < len(t.Type.Fields) && t.Type.Fields[n].Key {
		n++
	}
	return n
}

// ClientDependent reports whether a user sees only the rows of the logon client.
func (t *Table) ClientDependent() bool {
	return !t.CrossClient && t.KeyLen() > 0 && t.Type.Fields[0].Type.DataType == "CLNT"
}

// Snapshot returns the rows as they are now. Later changes do not show in it.
func (t *Table) Snapshot() (rows Rows) {
	t.Hold(func(now Rows) { rows = now })
	return rows
}

// Hold calls use with a snapshot, and holds up changes until it returns.
func (t *Table) Hold(use func(Rows)) {
	if t.source != nil {
		t.source.Hold(func(rows Rows) { use(projection{rows, t.columns}) })
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.current == nil {
		t.current = newOverlay(t.base, t.changes)
	}
	use(t.current)
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.Snapshot().Len() }

// All yields each row's stored values in key order, in the canonical text of [abap.Scalar].
func (t *Table) All() iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		rows := t.Snapshot()
		for i := range rows.Len() {
			if !yield(Read(rows, i, len(t.Type.Fields))) {
				return
			}
		}
	}
}

// Values returns what [Table.All] yields.
func (t *Table) Values() [][]string { return slices.Collect(t.All()) }

// Row returns the row at a position in key order.
func (t *Table) Row(i int) []string { return Read(t.Snapshot(), i, len(t.Type.Fields)) }

// Find returns the row with the given whole key, or nil.
func (t *Table) Find(key ...string) []string {
	if t.source != nil {
		return t.project(t.source.Find(key...))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	_, slot, _ := t.locate(key)
	return slices.Clone(slot.live())
}

// Normalise returns a row as [Table.Put] would store it.
func (t *Table) Normalise(given []string) ([]string, error) {
	if len(given) > len(t.Type.Fields) {
		return nil, fmt.Errorf("%s has %d columns, not %d", t.Name, len(t.Type.Fields), len(given))
	}
	row := make([]string, len(t.Type.Fields))
	copy(row, given)
	for i, field := range t.Type.Fields {
		var err error
		if row[i], err = Stored(field.Type, row[i]); err != nil {
			return nil, fmt.Errorf("%s-%s: %w", t.Name, field.Name, err)
		}
	}
	return row, nil
}

func (t *Table) search(rows Rows, key []string) (int, bool) {
	keyLen := t.KeyLen()
	return sort.Find(rows.Len(), func(i int) int { return t.compareKeys(key, Read(rows, i, keyLen)) })
}

func (t *Table) compareKeys(a, b []string) int {
	for i := range t.KeyLen() {
		if a[i] != b[i] {
			if order := Compare(t.Type.Fields[i].Type.Kind, []byte(a[i]), []byte(b[i])); order != 0 {
				return order
			}
		}
	}
	return 0
}

// Read returns the first columns of a row.
func Read(rows Rows, i, columns int) []string {
	row := make([]string, columns)
	var cell []byte
	for column := range row {
		cell = rows.Append(cell[:0], i, column)
		row[column] = string(cell)
	}
	return row
}

// Source returns the table that a view follows, or nil.
func (t *Table) Source() *Table { return t.source }
