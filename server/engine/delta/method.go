package delta

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
)

// method is what sets one way of finding changes apart, for one run. A nil condition holds for all rows.
type method struct {
	// columns are those that it reads.
	columns []string
	// window holds for the rows to read. A first load reads all.
	window filter.Expr
	// local means that the source must not apply the window, as it would miss rows.
	local bool
	// again holds for every row that the next run's window can hold.
	again filter.Expr
	// created, if set, holds for the rows that are surely new when they have no hash.
	created filter.Expr
	// complete means that a row which is not read is gone.
	complete bool
	// inspect, if set, is shown the rows that arrive, perhaps several batches at a time.
	inspect func(b *batch.Batch) error
	// see, if set, is shown the rows that are sent, one batch at a time.
	see func(b *batch.Batch) error
	// settle, if set, completes the position before each commit.
	settle func(ctx context.Context, next *position) error
}

// newMethod asks the source's clock, and moves the next position on as far as that allows.
func (r *run) newMethod(ctx context.Context) (*method, error) {
	if r.Settings.Method == ByComparing {
		return &method{complete: true}, nil
	}
	overlap, err := overlapOf(r.Settings)
	if err != nil {
		return nil, err
	}
	now, err := r.now(ctx)
	if err != nil {
		return nil, err
	}
	if now.Before(r.last.Since) {
		return nil, clockWentBack(now.UTC(), r.last.Since)
	}
	// What changes during a first load is for the next run, however often the load is resumed.
	if !r.resumed() {
		r.next.Since = later(r.last.Since, now.UTC().Add(-overlap))
	}
	switch r.Settings.Method {
	case ByRising:
		return r.rising(overlap)
	case ByDistinct:
		return r.distinct(ctx)
	}
	return r.stamped(now, overlap)
}

func (r *run) now(ctx context.Context) (connector.SourceTime, error) {
	clock, ok := connector.Ability[connector.Clock](r.Source)
	if !ok {
		return connector.SourceTime{}, connector.Invalid("delta: the system of %s does not tell its time, which %s needs: use compare", r.Read.Object, r.Settings.Method)
	}
	now, err := clock.Now(ctx, r.Read.Subject)
	if err != nil {
		return now, fmt.Errorf("asking the source for its time: %w", err)
	}
	return now, nil
}

func clockWentBack(now, since time.Time) error {
	return lostTrack(connector.InSource, fmt.Errorf(
		"the source's clock went back by more than the overlap: it shows %s, and the delta has passed %s, so rows written now would be missed",
		now.Format(time.DateTime), since.Format(time.DateTime)))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// field finds a column as a person typed it.
func (r *run) field(typed string) (batch.Field, error) {
	position, err := r.Schema.Lookup(strings.TrimSpace(typed))
	if err != nil {
		return batch.Field{}, connector.Invalid("delta: %w", err)
	}
	return r.Schema.Fields[position], nil
}

// parsed returns a column of one value, given in canonical text.
func parsed(field batch.Field, text string) (*batch.Column, error) {
	column := new(batch.Column)
	column.Reset(field.Type)
	if err := column.AppendParsed([]byte(text)); err != nil {
		return nil, lostTrack(connector.InSource, fmt.Errorf("the delta's value %q no longer fits %s, which is %s: %w", text, field.Name, field.Type, err))
	}
	return column, nil
}

// initialOf returns the value that stands for "not set" in a column that is never null, if there is one.
func initialOf(field batch.Field) (string, bool) {
	switch field.Kind {
	case batch.Text:
		return field.Pad(""), true
	case batch.Int32, batch.Int64, batch.Decimal:
		return withScale(field, "0"), true
	}
	return "", false
}

// withScale returns a whole number in a field's canonical text.
func withScale(field batch.Field, digits string) string {
	if field.Scale == 0 {
		return digits
	}
	return digits + "." + strings.Repeat("0", field.Scale)
}

// unset holds for rows that have no value. Nothing tells when they came, so every window has them.
func unset(field batch.Field) filter.Expr {
	if initial, ok := initialOf(field); ok {
		return filter.Or{filter.Compare{Field: field.Name, Op: filter.Equal, Value: initial}, filter.IsNull{Field: field.Name}}
	}
	return filter.IsNull{Field: field.Name}
}
