package engine

import (
	"context"
	"fmt"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// dryRun reads, maps and checks all rows of a full load. It does not open the destination, since
// that alone fences it and may finish a commit. It fails, with a receipt, if a bad value would stop a run.
func (t Task) dryRun(ctx context.Context) (*connector.Checkpoint, error) {
	if err := checkWriteMode(t.Spec, t.Target); err != nil {
		return nil, err
	}
	stopsAtBadValue := t.Spec.BadValues != rejectBadValues
	t.Spec.To.Write, t.Spec.BadValues, t.BeforeCommit = string(t.Target.Write), rejectBadValues, nil
	r, err := prepare(ctx, t.From, t.Spec, connector.ReadRequest{Limit: t.Limit, DryRun: true, Log: t.Log})
	if err != nil {
		return nil, err
	}
	if err := r.addSteps(t.Spec, t.HashKeys); err != nil {
		return nil, err
	}
	for _, warning := range r.plan.Warnings {
		t.Log.Warn(warning)
	}
	r.schema.Additive = t.Spec.Images == additiveImages
	dry := &transfer{Task: &t, reading: r, destination: nowhere{}, schema: r.schema}
	if runner, ok := t.Sink.(connector.DryRunner); ok {
		dry.destination = runner.DryRun(t.Target, t.Log)
		defer dry.destination.Close()
	}
	defer func() { dry.keys.Close() }()
	defer dry.dropSorted()
	if err := dry.addMapping(ctx); err != nil {
		return nil, err
	}
	if err := dry.begin(ctx); err != nil {
		return nil, err
	}
	t.Log.Info("Reading for a dry run", "object", r.object.String(), "columns", len(dry.schema.Fields))
	result, err := flow(ctx, r.plan, t.Meter, consumer{batch: dry.consume})
	if err == nil {
		err = dry.writeSorted(ctx)
	}
	if err != nil {
		return nil, err
	}
	receipt, err := dry.stage(ctx, result)
	if err != nil {
		return nil, err
	}
	receipt.Checks = append(receipt.Checks[:1], dry.dryCheck())
	checkpoint := &connector.Checkpoint{Writer: t.Writer, Source: r.object.String(), Schema: dry.schema, Receipt: receipt}
	if stopsAtBadValue && receipt.Rejected > 0 {
		return checkpoint, &connector.Error{
			Origin: connector.InData, Err: fmt.Errorf("a run would stop at a bad value: %d of %d rows have one", receipt.Rejected, receipt.Read),
			Advice: "The rejected rows give the reasons. Correct the values or the mapping, or set bad values to reject.",
		}
	}
	return checkpoint, nil
}

func (t *transfer) dryCheck() api.Check {
	check := api.Check{Name: "Dry run", Result: api.Passed, Detail: "Nothing was sent."}
	if t.Spec.Mode == deltaMode {
		check.Detail += " All rows were read, as in a first load, and the delta's position is where it was."
	}
	if _, checked := t.Sink.(connector.DryRunner); !checked && t.mapper == nil {
		check.Detail += " The destination was not opened, so its own limits are not checked."
	}
	return check
}

// nowhere is the destination of a dry run.
type nowhere struct{}

func (nowhere) Checkpoint() *connector.Checkpoint                            { return nil }
func (nowhere) Begin(context.Context, *batch.Schema) (connector.Load, error) { return nowhere{}, nil }
func (nowhere) Close() error                                                 { return nil }
func (nowhere) Write(context.Context, *batch.Batch) error                    { return nil }
func (nowhere) Stage(context.Context) (connector.Staged, error)              { return connector.Staged{}, nil }
func (nowhere) Commit(context.Context, connector.Checkpoint) error           { return nil }
