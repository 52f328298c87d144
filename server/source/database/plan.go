package database

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

const (
	// previewRows keeps a preview from waiting for a full batch.
	previewRows = 1000
	// cellOverhead is the most that a value takes in a column beyond its text.
	cellOverhead = 16
)

// read is one statement with the way to decode its rows.
type read struct {
	*source
	request   connector.ReadRequest
	schema    *batch.Schema
	decoders  []decoder
	statement string
	args      []string
}

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	if request.Delta {
		return nil, connector.Invalid("%s does not report its changes: choose a delta method", request.Object)
	}
	r, err := s.relation(ctx, request.Subject)
	if err != nil {
		return nil, err
	}
	return s.plan(r, request)
}

func (s *source) plan(r *relation, request connector.ReadRequest) (*connector.Plan, error) {
	positions, err := r.choose(request)
	if err != nil {
		return nil, err
	}
	job := &read{source: s, request: request, schema: r.Schema.Project(positions)}
	var selected []string
	for _, position := range positions {
		column := &r.columns[position]
		expression := cmp.Or(column.Select, "{}")
		if column.Unreadable {
			expression = "CASE WHEN {} IS NOT NULL THEN 1 END"
		}
		selected, job.decoders = append(selected, s.spell(expression, column)), append(job.decoders, decoderOf(column))
	}
	where := &conditions{Dialect: s.Dialect, relation: r}
	plan := &connector.Plan{Schema: job.schema, Residual: where.push(request.Where), Read: job.run}
	var top, rest string
	if len(where.terms) > 0 {
		rest = " WHERE " + strings.Join(where.terms, " AND ")
	}
	if order := s.order(r, request.Order); order != "" {
		rest, plan.Ordered = rest+" ORDER BY "+order, true
	}
	switch {
	case request.Limit == 0 || plan.Residual != nil || len(request.Order) > 0 && !plan.Ordered && !request.Preview:
	case s.Top != "":
		top = fmt.Sprintf(s.Top, request.Limit) + " "
	default:
		rest += " " + fmt.Sprintf(s.Limit, request.Limit)
	}
	job.statement, job.args = "SELECT "+top+strings.Join(selected, ", ")+" FROM "+r.from+rest, where.args
	return plan, nil
}

// choose returns the positions of the columns to read.
func (r *relation) choose(request connector.ReadRequest) (positions []int, err error) {
	for _, name := range slices.Concat(request.Columns, request.Order) {
		position := r.Schema.Index(name)
		if position < 0 {
			return nil, connector.Invalid("%s has no column %q", r.Object, name)
		}
		if column := r.columns[position]; column.Unreadable && !request.Preview {
			return nil, &connector.Error{
				Origin: connector.InSettings, Err: fmt.Errorf("column %s of %s is of type %s, which Spile cannot read", name, r.Object, column.SourceType),
				Advice: "Leave the column out, or convert it in a view or a query.",
			}
		}
		positions = append(positions, position)
	}
	if len(positions) == 0 {
		return nil, connector.Invalid("no column of %s is chosen", r.Object)
	}
	slices.Sort(positions)
	return slices.Compact(positions), nil
}

// order returns the terms of ORDER BY, or nothing if the database would not sort as a batch does.
func (d *Dialect) order(r *relation, names []string) string {
	var terms []string
	for _, name := range names {
		column := &r.columns[r.Schema.Index(name)]
		// A zero date would sort apart from the nulls that it becomes.
		if column.Operand == "" || column.Unset != "" || column.Kind == batch.Text && !d.ExactText {
			return ""
		}
		terms = append(terms, d.spell(column.Operand, column)+d.NullsFirst)
	}
	return strings.Join(terms, ", ")
}

func (r *read) run(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
	return connector.ReadResult{}, r.within(ctx, patienceOf(r.request.Subject), !r.request.Preview, func(ctx context.Context, session Session, dog *watchdog) error {
		b, rows, size := batch.New(r.schema), 0, 0
		defer func() { b.Release() }()
		emit := func() error {
			full := b
			b, rows, size = batch.New(r.schema), 0, 0
			return out.Emit(ctx, full)
		}
		err := session.Query(ctx, r.statement, r.args, func(cells [][]byte) error {
			dog.hear()
			for i, cell := range cells {
				size += len(cell) + cellOverhead
				if cell == nil {
					b.Columns[i].AppendNull()
				} else if err := r.decoders[i](&b.Columns[i], cell); err != nil {
					b.AppendFault(i, cell, err.Error())
				}
			}
			if rows++; size >= batch.TargetSize || r.request.Preview && rows == previewRows {
				return dog.excuse(emit)
			}
			return nil
		})
		if err != nil || rows == 0 {
			return err
		}
		return dog.excuse(emit)
	})
}
