// Package content is what a sandbox holds: the tables, DSOs and dictionary of an invented
// manufacturer. Standard tables have a selection of their real columns, as recalled.
package content

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
)

// maxRows is the most that any generated table can have.
const maxRows = 50_000_000

// Options are those of sandbox.Options that shape the content.
type Options struct {
	Client      string
	ClassicDSOs bool
	Seed        uint64
	Rows        map[string]int
	Scale       int
	Catalogue   int
}

// Company is a system's content. It is safe for concurrent use.
type Company struct {
	DSOs        []*DSO
	InfoObjects []*InfoObject
	Cubes       []*Cube

	filler filler

	mu       sync.Mutex
	tables   map[string]*database.Table
	elements map[string]*abap.Type
}

// builder gathers tables, and any errors in them.
type builder struct {
	dice
	options Options
	sized   map[string]bool
	tables  []*database.Table
	err     error
}

// New builds the content. No generated row is made until it is read.
func New(options Options) (*Company, error) {
	if options.Scale < 0 || options.Scale > maxRows || options.Catalogue < 0 || options.Catalogue > fillerNames {
		return nil, fmt.Errorf("the scale must be from 1 to %d, and the catalogue from 1 to %d", maxRows, fillerNames)
	}
	b := &builder{dice: dice(options.Seed), options: options, sized: map[string]bool{}}
	c := &Company{filler: newFiller(b), tables: map[string]*database.Table{}, elements: map[string]*abap.Type{}}
	b.dictionary(c.filler)
	b.configuration()
	b.sales()
	b.ledger()
	b.flights()
	b.shapes()
	b.awkward()
	b.views()
	b.live()
	b.extractors()
	c.InfoObjects, c.DSOs = b.warehouse()
	b.masterData(c.InfoObjects)
	c.Cubes = b.cubes(c.InfoObjects)
	for _, name := range slices.Sorted(maps.Keys(options.Rows)) {
		if !b.sized[name] {
			return nil, fmt.Errorf("the row count of %s cannot be set; these can: %v", name, slices.Sorted(maps.Keys(b.sized)))
		}
	}
	return c, errors.Join(b.err, c.Add(b.tables...))
}

// count returns the number of rows that a generated table or DSO is to have.
func (b *builder) count(name string, usual int) int {
	b.sized[name] = true
	count, given := b.options.Rows[name]
	if !given {
		count = usual * max(b.options.Scale, 1)
	}
	if count < 0 || count > maxRows {
		b.err = fmt.Errorf("%s cannot have %d rows; the most is %d", name, count, maxRows)
		return 0
	}
	return count
}

// documents returns the row counts of a header table and its items. Setting one sets the other.
func (b *builder) documents(header, item string, usual, itemsEach int) (headers, items int) {
	headers, items = b.count(header, usual), b.count(item, usual*itemsEach)
	_, headersGiven := b.options.Rows[header]
	_, itemsGiven := b.options.Rows[item]
	switch {
	case headersGiven && !itemsGiven:
		items = headers * itemsEach
	case itemsGiven && !headersGiven:
		headers = ceilDiv(items, itemsEach)
	}
	return headers, items
}

func (b *builder) add(table *database.Table) *database.Table {
	if count := table.Len(); count > 0 {
		for i, value := range table.Row(count - 1)[:table.KeyLen()] {
			if _, err := database.Stored(table.Type.Fields[i].Type, value); err != nil {
				b.err = fmt.Errorf("the key of %s has no room for %d rows", table.Name, count)
			}
		}
	}
	b.tables = append(b.tables, table)
	return table
}

func (b *builder) table(name string) *database.Table {
	return b.tables[slices.IndexFunc(b.tables, func(t *database.Table) bool { return t.Name == name })]
}

func (b *builder) generate(name, text string, count int, columns []column) *database.Table {
	return b.add(generated(name, text, count, columns))
}

func (b *builder) literal(name, text, fields string, rows [][]string) *database.Table {
	table := b.add(database.New(ddic.Structure(name, fields), text, nil))
	b.put(table, rows)
	return table
}

func (b *builder) put(table *database.Table, rows [][]string) {
	b.err = errors.Join(b.err, table.Put(rows...))
}

const clientField = "*MANDT CLNT =MANDT Client"

func (b *builder) client() column { return column{clientField, fixed(b.options.Client)} }

// Table returns a table or view, or nil.
func (c *Company) Table(name string) *database.Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tables[name] == nil {
		if table := c.filler.table(name); table != nil {
			c.tables[name] = table
		}
	}
	return c.tables[name]
}

// DataElement returns the type of a data element that some table uses, or nil.
func (c *Company) DataElement(name string) *abap.Type {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.elements[name]
}

// Add creates tables, or replaces those of the same names, and lists them in the dictionary tables.
func (c *Company) Add(tables ...*database.Table) error {
	var replaced []*database.Table
	c.mu.Lock()
	for _, table := range tables {
		if old := c.tables[table.Name]; old != nil {
			replaced = append(replaced, old)
		}
		c.tables[table.Name] = table
		for _, field := range table.Type.Fields {
			if field.DataElement != "" {
				c.elements[field.DataElement] = field.Type
			}
		}
	}
	c.mu.Unlock()
	var err error
	for name, rows := range dictionaryRows(replaced) {
		err = errors.Join(err, c.Table(name).Delete(rows...))
	}
	for name, rows := range dictionaryRows(tables) {
		err = errors.Join(err, c.Table(name).Put(rows...))
	}
	return err
}

// ListFunction enters a remote-enabled function in TFDIR and TFTIT.
func (c *Company) ListFunction(name, group, text string) error {
	return errors.Join(
		c.Table("TFDIR").Put([]string{name, "SAPL" + group, "01", "R"}),
		c.Table("TFTIT").Put([]string{"E", name, string(ddic.Clip(text, 74))}))
}
