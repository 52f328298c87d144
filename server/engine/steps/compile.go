package steps

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
)

// Input describes the batches that a program is given.
type Input struct {
	// Batches describes all their columns.
	Batches *batch.Schema
	// Schema describes the columns that the steps see, with the key, and Columns finds them in the
	// batches. A batch.OpColumn among them passes through.
	Schema  *batch.Schema
	Columns []int
	// Tested are columns of the batches that a condition has read, so that their faults count even
	// if they are left out.
	Tested []int
	// Changes holds the steps to the rules for changes, also in a preview, whose rows are none.
	Changes bool
	// FirstLoad means that the destination has none of the rows yet.
	FirstLoad bool
	// NeedsKey refuses steps that lose the key.
	NeedsKey bool
	HashKeys HashKeys
}

// HashKeys returns the secret key of a name.
type HashKeys func(name string) []byte

// compiler follows the columns through the steps. Each column lives in a slot: those of the batches
// come first, and each step that makes values adds slots. Choosing and renaming thus cost nothing.
type compiler struct {
	Input
	program *Program
	// fields are the columns after the steps so far, and slots is where each one is.
	fields []batch.Field
	slots  []int
	// all describes every slot.
	all []batch.Field
	// converted holds the origin of each slot that [compiler.convert] fills.
	converted map[int]int
}

// Compile checks steps against their input. An error about one of them is an [*Error].
func Compile(list []api.Step, input Input) (*Program, error) {
	parsed, err := parseAll(list)
	if err != nil {
		return nil, err
	}
	return compile(parsed, Hides(list), input)
}

// CompileAll is [Compile] for steps that no person has listed: there may be any number, and an error names none by its place.
func CompileAll(list []api.Step, input Input) (program *Program, err error) {
	parsed := make([]step, len(list))
	for i, given := range list {
		if parsed[i], err = parse(given); err != nil {
			return nil, err
		}
	}
	program, err = compile(parsed, Hides(list), input)
	return program, errors.Unwrap(err)
}

func compile(parsed []step, hides bool, input Input) (*Program, error) {
	p := &Program{opSlot: -1, given: len(input.Batches.Fields), hides: hides, additive: input.Schema.Additive}
	input.Tested = slices.Clone(input.Tested)
	c := &compiler{Input: input, program: p, all: slices.Clone(input.Batches.Fields), converted: map[int]int{}}
	for i, field := range input.Schema.Fields {
		if input.Changes && field.Name == batch.OpColumn {
			p.opSlot = input.Columns[i]
			continue
		}
		c.fields, c.slots = append(c.fields, field), append(c.slots, input.Columns[i])
		c.all[input.Columns[i]] = field
	}
	for i, s := range parsed {
		if err := s.add(c); err != nil {
			return nil, &Error{i, s.kind, err}
		}
	}
	c.finish()
	return p, nil
}

// finish lays out the result: its columns, then an empty one for each tested column that is gone.
func (c *compiler) finish() {
	p := c.program
	if p.opSlot >= 0 {
		c.fields, c.slots = append(c.fields, c.all[p.opSlot]), append(c.slots, p.opSlot)
	}
	p.Schema, p.slots = c.schema(), c.slots
	var gone []batch.Field
	for _, slot := range c.Tested {
		if !slices.Contains(p.slots, slot) {
			p.slots = append(p.slots, slot)
			gone = append(gone, batch.Field{Name: c.all[slot].Name + " (filtered on)", Type: batch.Type{Kind: batch.Bool}})
		}
	}
	p.withTested = p.Schema.With(gone...)
}

// schema describes the columns as they are now.
func (c *compiler) schema() *batch.Schema {
	schema := *c.Schema
	schema.Fields = slices.Clone(c.fields)
	return &schema
}

// view returns what gives a step the columns as they are now.
func (c *compiler) view() func(*frame) *batch.Batch {
	schema, slots := c.schema(), slices.Clone(c.slots)
	return func(f *frame) *batch.Batch { return f.Project(schema, slots) }
}

func (c *compiler) lookup(names ...string) ([]int, error) {
	var found []int
	schema := c.schema()
	for _, name := range names {
		position, err := schema.Lookup(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if slices.Contains(found, position) {
			return nil, fmt.Errorf("%s is named twice", c.fields[position].Name)
		}
		found = append(found, position)
	}
	return found, nil
}

// find returns the column that a new one of this name would clash with, or -1. Letter case does
// not tell columns apart in most destinations.
func (c *compiler) find(name string) int {
	if exact := slices.IndexFunc(c.fields, func(f batch.Field) bool { return f.Name == name }); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(c.fields, func(f batch.Field) bool { return strings.EqualFold(f.Name, name) })
}

// put gives the next slot to a column, which takes the place of the one at position, or is new for -1.
func (c *compiler) put(position int, field batch.Field) {
	if position < 0 {
		c.fields, c.slots = append(c.fields, field), append(c.slots, len(c.all))
	} else {
		c.fields[position], c.slots[position] = field, len(c.all)
	}
	c.all = append(c.all, field)
}

func (c *compiler) then(operation func(*frame)) {
	c.program.operations = append(c.program.operations, operation)
}

// loseKey is called before a column stops telling rows apart. Part of a key is no key.
func (c *compiler) loseKey(position int, done string) error {
	if !c.fields[position].Key {
		return nil
	}
	if c.NeedsKey {
		return fmt.Errorf("%s is part of the key, by which changes and merges find their rows, so it cannot be %s", c.fields[position].Name, done)
	}
	for i := range c.fields {
		c.fields[i].Key = false
	}
	return nil
}

// unlink makes amounts and quantities forget a column that no longer holds their currency or unit.
func (c *compiler) unlink(name string) { c.relink(map[string]string{name: ""}) }

func (c *compiler) relink(names map[string]string) {
	for i := range c.fields {
		for _, link := range []*string{&c.fields[i].Currency, &c.fields[i].Unit} {
			if name, renamed := names[*link]; renamed {
				*link = name
			}
		}
	}
}

// holdsDifferences reports whether a column is summed in the destination.
func (c *compiler) holdsDifferences(position int) bool {
	return c.Schema.Additive && c.fields[position].IsMeasure()
}

const maxName = 128

func checkName(name string) error {
	switch {
	case name == "":
		return errors.New("a column needs a name")
	case strings.EqualFold(name, batch.OpColumn), strings.EqualFold(name, batch.SeqColumn):
		return fmt.Errorf("the name %s is kept for changes", name)
	case len(name) > maxName || !utf8.ValidString(name) || strings.TrimSpace(name) != name || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("%.40q is no name: a name has up to %d bytes of printable text, and no blank at either end", name, maxName)
	}
	return nil
}
