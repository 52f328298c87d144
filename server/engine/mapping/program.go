package mapping

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// Program is a checked match. It is not safe for concurrent use.
type Program struct {
	// Schema describes the result: the fields that are filled, and batch.OpColumn if the rows have one.
	Schema *batch.Schema

	sources     []Source
	conversions []conversion
	labels      []label
	opColumn    int
}

// Compile checks that every field can take what it is given. It does not ask for [Match.Complete].
func (m *Match) Compile() (*Program, error) {
	if m.Problem != nil {
		return nil, m.Problem
	}
	p := &Program{
		Schema:   &batch.Schema{Name: m.Fields.Name, Description: m.Fields.Description, Additive: m.Columns.Additive},
		opColumn: m.Columns.Index(batch.OpColumn),
	}
	for i, s := range m.Sources {
		if !s.fills() {
			continue
		}
		field, convert, err := m.compileField(m.Fields.Fields[i], s)
		if err != nil {
			return nil, invalid(field.Name, err)
		}
		if l, labelled := m.labelOf(field, s); labelled {
			l.field = len(p.sources)
			p.labels = append(p.labels, l)
		}
		p.Schema.Fields, p.sources, p.conversions = append(p.Schema.Fields, field), append(p.sources, s), append(p.conversions, convert)
	}
	if len(p.sources) == 0 {
		return nil, connector.Invalid("no column has the name of a field of %s: say in the pipeline's mapping (to.mapping) what fills its fields", m.Fields.Name)
	}
	if err := m.settleKey(p); err != nil {
		return nil, err
	}
	if p.opColumn >= 0 {
		p.Schema = p.Schema.WithOp()
	}
	return p, nil
}

func (m *Match) compileField(field batch.Field, s Source) (batch.Field, conversion, error) {
	var from batch.Field
	if s.formula == nil {
		from = m.Columns.Fields[s.column]
	} else if from = s.formula.Field; m.Additive && !s.formula.Summable {
		return field, nil, errors.New("an additive delta sums differences, and this expression would not add up")
	}
	if !convertible(from.Kind, field.Kind) {
		return field, nil, fmt.Errorf("%s cannot become %s", from.Type, field.Type)
	}
	if from.Grouped && field.Kind.IsNumber() {
		return field, nil, fmt.Errorf("column %s is text, in which 1.000 may be a thousand: declare it as a number in the source's option types", from.Name)
	}
	if err := m.settleAmount(&field, from, s); err != nil {
		return field, nil, err
	}
	convert := conversionOf(from.Type, field)
	if s.Constant != "" {
		var trial batch.Column
		trial.Reset(field.Type)
		if err := convert(&trial, []byte(s.Constant)); err != nil {
			return field, nil, fmt.Errorf("the constant %q: %w", s.Constant, err)
		}
	}
	return field, convert, nil
}

// settleAmount says in a field which form of amount it is given, and in which currency.
func (m *Match) settleAmount(field *batch.Field, from batch.Field, s Source) error {
	switch {
	case from.Amount == batch.Stored && field.Amount != "":
		field.Amount, field.Type = batch.Stored, from.Type
	case from.Amount == batch.Stored:
		return errors.New("a stored amount can only go into an amount field: set amounts to business")
	case m.ReadsStored && field.Amount != "" && len(s.reads) > 0:
		return errors.New("it is unclear whether this value is a stored amount: set amounts to business")
	case from.Amount != "" && field.Amount == "" && field.Kind == batch.Decimal:
		field.Amount = from.Amount
		if holder := slices.IndexFunc(m.Sources, func(other Source) bool { return m.columnName(other) == from.Currency }); holder >= 0 && from.Currency != "" {
			field.Currency = m.Fields.Fields[holder].Name
		}
	}
	if holder := m.Fields.Index(field.Currency); holder >= 0 && from.Currency != "" {
		if other := m.columnName(m.Sources[holder]); other != "" && other != from.Currency {
			return fmt.Errorf("its value is in the currency of column %s, but %s is filled from %s", from.Currency, field.Currency, other)
		}
	}
	return nil
}

func (m *Match) columnName(s Source) string {
	if s.column < 0 {
		return ""
	}
	return m.Columns.Fields[s.column].Name
}

// settleKey passes the pipeline's key on to a destination without one. Any other must find a
// change's row by the same columns as the source does.
func (m *Match) settleKey(p *Program) error {
	key := m.Columns.Keys()
	if len(m.Fields.Keys()) == 0 {
		var holders []int
		for _, column := range key {
			holders = append(holders, slices.IndexFunc(p.sources, func(s Source) bool { return s.column == column }))
		}
		for _, holder := range holders {
			if !slices.Contains(holders, -1) {
				p.Schema.Fields[holder].Key = true
			}
		}
		return nil
	}
	var read []int
	for _, field := range p.Schema.Keys() {
		read = append(read, p.sources[field].reads...)
	}
	slices.Sort(read)
	if read = slices.Compact(read); !m.Changes || m.Additive || len(key) == 0 || slices.Equal(read, key) {
		return nil
	}
	names := func(columns []int) []string { return m.Columns.Project(columns).Names() }
	err := connector.Invalid("changes are told apart by %v, but the key of %s is made of %v, so a change could miss its row or hit another", names(key), m.Fields.Name, names(read))
	err.Advice = "Fill the key fields from the pipeline's key and constants, or change the pipeline's key."
	return err
}

// Apply returns a new batch of the same rows, with a fault for each cell that cannot be converted
// or whose column has one. It leaves b alone.
func (p *Program) Apply(b *batch.Batch) *batch.Batch {
	out := batch.New(p.Schema)
	var text []byte
	for i, s := range p.sources {
		from, failed := s.values(b)
		for row := range from.Len() {
			if fault, bad := failed[row]; bad {
				out.AppendFault(i, []byte(fault.Raw), fault.Reason)
			} else if from.IsNull(row) {
				out.Columns[i].AppendNull()
			} else {
				text = from.AppendText(text[:0], row)
				if err := p.conversions[i](&out.Columns[i], text); err != nil {
					out.AppendFault(i, text, err.Error())
				}
			}
		}
	}
	for _, l := range p.labels {
		l.check(b, out)
	}
	if p.opColumn < 0 {
		return out
	}
	ops, hasKey := &b.Columns[p.opColumn], len(p.Schema.Keys()) > 0
	for row := range b.Len() {
		out.Columns[len(p.sources)].AppendOp(ops.Op(row))
	}
	// Of a delete only the key counts, and setting it aside would leave its row behind.
	out.Faults = slices.DeleteFunc(out.Faults, func(fault batch.Fault) bool {
		return hasKey && ops.Op(fault.Row) == batch.Delete && !p.Schema.Fields[fault.Column].Key
	})
	return out
}

// values returns what a field is given, and the faults among it by row.
func (s *Source) values(b *batch.Batch) (*batch.Column, map[int]batch.Fault) {
	failed := map[int]batch.Fault{}
	for _, fault := range b.Faults {
		if slices.Contains(s.reads, fault.Column) {
			failed[fault.Row] = fault
		}
	}
	if s.formula == nil {
		return &b.Columns[s.column], failed
	}
	column, reasons := s.formula.Eval(b)
	for row, reason := range reasons {
		if _, known := failed[row]; !known {
			failed[row] = batch.Fault{Raw: s.Expression, Reason: reason}
		}
	}
	return &column, failed
}
