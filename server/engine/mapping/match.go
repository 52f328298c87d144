// Package mapping fills the fixed fields of a destination from a pipeline's columns. It converts
// exactly or not at all.
package mapping

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/steps/expr"
)

// Input is what a mapping joins.
type Input struct {
	// Columns may end in batch.OpColumn, which passes through.
	Columns, Fields *batch.Schema
	To              api.To
	// Changes holds the mapping to the rules for changes, also where the rows are none.
	Changes, Additive bool
	// ReadsStored means that the source hands over stored amounts, whatever steps have made of them.
	ReadsStored bool
}

// Match says what fills each field.
type Match struct {
	Input
	// Sources has one for each field.
	Sources []Source
	// Problem is the first entry that could not be understood. The others are matched all the same.
	Problem error

	ignored []int
}

// Source is what fills one field.
type Source struct {
	api.FieldSource
	// Given means that the mapping names the field.
	Given bool

	// column is a position, or -1 unless the field is filled by a column as it is.
	column  int
	formula *expr.Expr
	// reads are the positions of all columns that it depends on.
	reads []int
}

func (s *Source) fills() bool { return s.column >= 0 || s.formula != nil }

// Check refuses a mapping that no fields could make right.
func Check(mapping api.Mapping) error {
	for _, name := range slices.Sorted(maps.Keys(mapping)) {
		if _, err := parse(mapping[name]); err != nil {
			return invalid(name, err)
		}
	}
	return nil
}

func invalid(field string, err error) error {
	return connector.Invalid("mapping of %s: %w", field, err)
}

// parse returns nil for a column, or for nothing.
func parse(s api.FieldSource) (*expr.Syntax, error) {
	switch {
	case s.Column != "" && s.Constant+s.Expression != "", s.Constant != "" && s.Expression != "":
		return nil, errors.New("give only one of column, constant and expression")
	case len(s.Constant) > expr.MaxLiteral:
		return nil, fmt.Errorf("the constant is longer than %d bytes", expr.MaxLiteral)
	case s.Constant != "":
		return expr.Constant(s.Constant), nil
	case s.Expression != "":
		return expr.Parse(s.Expression)
	}
	return nil, nil
}

// NewMatch applies the mapping, and gives each field that it does not name the column of the same
// name, if there is no doubt which that is.
func NewMatch(input Input) *Match {
	m := &Match{Input: input, Sources: make([]Source, len(input.Fields.Fields))}
	for i := range m.Sources {
		m.Sources[i].column = -1
	}
	for _, name := range slices.Sorted(maps.Keys(input.To.Mapping)) {
		if err := m.apply(name, input.To.Mapping[name]); err != nil && m.Problem == nil {
			m.Problem = invalid(name, err)
		}
	}
	for _, name := range input.To.Ignore {
		// A column that is gone is left out all the more.
		if column, err := input.Columns.Lookup(name); err == nil {
			m.ignored = append(m.ignored, column)
		}
	}
	taken := map[int]bool{}
	m.matchBy(func(f batch.Field) []string { return []string{strings.ToUpper(f.Name)} }, taken)
	m.matchBy(bareNames, taken)
	return m
}

func (m *Match) apply(name string, given api.FieldSource) error {
	field, err := m.Fields.Lookup(name)
	if err != nil {
		return err
	}
	s := &m.Sources[field]
	if s.Given {
		return fmt.Errorf("%s is mapped twice", m.Fields.Fields[field].Name)
	}
	s.FieldSource, s.Given = given, true
	syntax, err := parse(given)
	switch {
	case err != nil:
	case syntax != nil:
		if s.formula, err = syntax.Compile(m.Columns); err == nil {
			s.reads = s.formula.Columns
		}
	case given.Column != "":
		if s.column, err = m.Columns.Lookup(given.Column); err == nil {
			s.reads = []int{s.column}
		}
	}
	return err
}

// bareNames are a field's names without the prefixes that SAP gives them.
func bareNames(f batch.Field) []string {
	name := strings.ToUpper(f.Name)
	for _, prefix := range []string{"/BIC/", "/BI0/", "_BIC_", "BIC_", "0"} {
		name = strings.TrimPrefix(name, prefix)
	}
	if f.InfoObject == "" {
		return []string{name}
	}
	return []string{name, strings.TrimPrefix(strings.ToUpper(f.InfoObject), "0")}
}

// matchBy joins each open field and column that share a name with no other one.
func (m *Match) matchBy(namesOf func(batch.Field) []string, taken map[int]bool) {
	byName := map[string][]int{}
	for column, f := range m.Columns.Fields {
		if !taken[column] && !slices.Contains(m.ignored, column) && f.Name != batch.OpColumn {
			for _, name := range namesOf(f) {
				byName[name] = append(byName[name], column)
			}
		}
	}
	found, wanted := map[int]int{}, map[int]int{}
	for field, f := range m.Fields.Fields {
		if m.Sources[field].column >= 0 && !m.Sources[field].Given {
			continue
		}
		var columns []int
		for _, name := range namesOf(f) {
			columns = append(columns, byName[name]...)
		}
		slices.Sort(columns)
		columns = slices.Compact(columns)
		for _, column := range columns {
			wanted[column]++
		}
		if len(columns) == 1 {
			found[field] = columns[0]
		}
	}
	for field, column := range found {
		if s := &m.Sources[field]; wanted[column] == 1 {
			if taken[column] = true; !s.Given {
				s.column, s.reads, s.Column = column, []int{column}, m.Columns.Fields[column].Name
			}
		}
	}
}

// Unused returns the positions of the columns that no field reads.
func (m *Match) Unused() (columns []int) {
	for column, f := range m.Columns.Fields {
		if f.Name != batch.OpColumn && !slices.ContainsFunc(m.Sources, func(s Source) bool { return slices.Contains(s.reads, column) }) {
			columns = append(columns, column)
		}
	}
	return columns
}

// Complete refuses a match that leaves out a column or a key field without saying so.
func (m *Match) Complete() error {
	var columns, keys, gaps, advice []string
	for _, column := range m.Unused() {
		if !slices.Contains(m.ignored, column) {
			columns = append(columns, m.Columns.Fields[column].Name)
		}
	}
	for field, s := range m.Sources {
		if f := m.Fields.Fields[field]; f.Key && !s.Given && !s.fills() {
			keys = append(keys, f.Name)
		}
	}
	if keys != nil {
		gaps = append(gaps, fmt.Sprintf("nothing fills %s in the key of %s", strings.Join(keys, ", "), m.Fields.Name))
		advice = append(advice, "Give each key field a column, a constant or an expression in the pipeline's mapping (to.mapping).")
	}
	if columns != nil {
		gaps = append(gaps, fmt.Sprintf("no field of %s takes %s", m.Fields.Name, strings.Join(columns, ", ")))
		advice = append(advice, "Map each such column to a field (to.mapping), or leave it out on purpose (to.ignore).")
	}
	if gaps == nil {
		return nil
	}
	err := connector.Invalid("%s", strings.Join(gaps, "; "))
	err.Advice = strings.Join(advice, " ")
	return err
}
