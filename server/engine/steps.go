package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/spill"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/steps"
)

// Output returns the schema that a pipeline writes, given its object's. It does no I/O.
func Output(object *batch.Schema, spec api.PipelineSpec, keys steps.HashKeys) (*batch.Schema, error) {
	chosen, err := choose(object, spec)
	if err != nil {
		return nil, err
	}
	r := &reading{plan: &connector.Plan{Schema: object}}
	if r.columns, err = positions(object, chosen.columns); err != nil {
		return nil, err
	}
	r.schema = object.Project(r.columns)
	chosen.markKey(r.schema)
	if err := r.addSteps(spec, keys); err != nil {
		return nil, err
	}
	if spec.Mode == deltaMode {
		return r.schema.WithOp().WithSeq(), nil
	}
	return r.schema, nil
}

// addSteps puts the pipeline's steps after the reading's conditions.
func (r *reading) addSteps(spec api.PipelineSpec, keys steps.HashKeys) (err error) {
	if len(spec.Steps) == 0 {
		return nil
	}
	r.schema.Additive = spec.Images == additiveImages
	input := steps.Input{
		Batches: r.plan.Schema, Schema: r.schema, Columns: r.columns, HashKeys: keys,
		Changes: spec.Mode == deltaMode, FirstLoad: r.changes != nil && r.changes.firstLoad,
		NeedsKey: spec.Mode == deltaMode || spec.To.Write == string(connector.Merge),
	}
	for column := range r.plan.Schema.Fields {
		if r.residual.Reads(column) || r.changes != nil && r.changes.condition.Reads(column) {
			input.Tested = append(input.Tested, column)
		}
	}
	if r.steps, err = steps.Compile(spec.Steps, input); err != nil {
		return connector.Invalid("%w", err)
	}
	r.schema = r.steps.Schema
	if steps.Hides(spec.Steps) {
		return r.keepHidden(spec)
	}
	return nil
}

// keepHidden closes the ways by which a value could get out before its step has hidden it.
func (r *reading) keepHidden(spec api.PipelineSpec) error {
	for _, name := range deltaColumns(spec) {
		if column, err := r.plan.Schema.Lookup(name); err == nil && slices.Contains(r.steps.Hidden, column) {
			return connector.Invalid("delta: the destination's checkpoint would show values of %s, which a step masks or hashes: use the method compare", name)
		}
	}
	if r.changes != nil {
		r.changes.hidden = true
	}
	plan, read := *r.plan, r.plan.Read
	plan.Read = func(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
		result, err := read(ctx, out)
		if failure, ok := errors.AsType[*connector.Error](err); ok && failure.Origin == connector.InData {
			withheld := *failure
			withheld.Err = fmt.Errorf("%s has a damaged value, a repeated key or a row that keeps changing; the details are withheld, since they may quote what a step masks or hashes", r.object)
			withheld.Advice = "Read the object without those steps to see them."
			err = &withheld
		}
		return result, err
	}
	r.plan = &plan
	return nil
}

// transform takes a sifted batch over and applies the steps.
func (r *reading) transform(b *batch.Batch) *batch.Batch {
	if r.steps == nil {
		return b
	}
	defer b.Release()
	return r.steps.Apply(b)
}

// project returns the columns to write of a transformed batch. It shares b's memory.
func (r *reading) project(b *batch.Batch) *batch.Batch {
	if r.steps == nil {
		return b.Project(r.schema, r.columns)
	}
	return r.steps.Result(b)
}

func (r *reading) order() []spill.Key {
	if r.steps == nil {
		return nil
	}
	return r.steps.Order
}

// checkHashKeys stops a delta whose hashes would no longer match those already loaded.
func checkHashKeys(last *connector.Checkpoint, r *reading, position connector.Position) error {
	if len(position) == 0 || last.Schema == nil {
		return nil
	}
	if name := steps.Rekeyed(last.Schema, r.schema); name != "" {
		return &connector.Error{
			Origin: connector.InSettings, Pause: true,
			Err:    fmt.Errorf("%s was hashed under another master key, so new hashes would not match the rows already loaded", name),
			Advice: "Give Spile its earlier master key, or re-initialise the pipeline.",
		}
	}
	return nil
}

// deliver writes rows, or holds them back for the pipeline's sort.
func (t *transfer) deliver(ctx context.Context, b *batch.Batch) error {
	t.part.delivered += int64(b.Len())
	order := t.reading.order()
	if order == nil {
		return t.write(ctx, b)
	}
	if t.sorter == nil {
		t.sorter = spill.NewSorter(b.Schema, order, spill.Options{Dir: t.From.WorkDir})
	}
	return blame(t.sorter.Add(b), connector.InSpile)
}

// writeSorted writes the rows held back since the last commit.
func (t *transfer) writeSorted(ctx context.Context) error {
	defer t.dropSorted()
	for t.sorter != nil {
		b, err := t.sorter.Next(ctx)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return blame(err, connector.InSpile)
		}
		err = t.write(ctx, b)
		if b.Release(); err != nil {
			return err
		}
	}
	return nil
}

func (t *transfer) dropSorted() {
	if t.sorter != nil {
		_ = t.sorter.Close() // Nothing in its files is needed any more.
		t.sorter = nil
	}
}
