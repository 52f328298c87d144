// Package engine moves rows from a source to a sink and proves the result with a receipt.
// It knows no database and no HTTP, so the command line runs it alone.
package engine

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/engine/delta"
	"github.com/spile-hq/spile/server/engine/steps"
)

// Task is one attempt at a run.
type Task struct {
	Spec api.PipelineSpec
	From *connector.Link
	// Sink and Target come from connector.Link.Target.
	Sink    connector.Sink
	Target  connector.Target
	Writer  connector.Writer
	Journal connector.Journal
	// SourceJournal and Options matter only to delta pipelines and schema changes.
	SourceJournal connector.Journal
	Options       api.RunOptions
	// Loaded means that the job database knows of a delta position, which the destination should hold.
	Loaded bool
	// BeforeCommit, if set, is called just before each commit, and its error prevents it.
	BeforeCommit func(context.Context) error
	// Record, if set, is given each partial checkpoint before the source hears of its commit.
	Record func(context.Context, *connector.Checkpoint) error
	// HashKeys may be nil unless a step hashes.
	HashKeys steps.HashKeys
	// Rejects may be nil unless the run is a resend. Rows that nobody else keeps then go to the log.
	Rejects Rejects
	// Limit, if not 0, is the most rows to write in a full load.
	Limit int64
	// Log and Meter may be nil.
	Log   *slog.Logger
	Meter *Meter
}

// Run copies the rows and returns the checkpoint that the destination committed. If an earlier
// attempt of the same run got that far, it returns that one's and reads nothing.
//
// A checkpoint together with an error means "committed, unverified": the run must not be repeated.
// An error is a *connector.Error, or the cause of a cancelled context.
func Run(ctx context.Context, task Task) (*connector.Checkpoint, error) {
	task.Log = cmp.Or(task.Log, slog.New(slog.DiscardHandler))
	task.Meter = cmp.Or(task.Meter, new(Meter))
	ctx = connector.WithPulse(ctx, task.Meter.Pulse)
	task.Meter.enter(stepPrepare)
	defer task.Meter.enter("")
	if task.Options.DryRun {
		return task.dryRun(ctx)
	}

	destination, err := task.open(ctx)
	if err != nil {
		return nil, err
	}
	defer destination.Close()
	killpoint.Reach("engine.opened")
	if last := task.ownCommit(destination); last != nil {
		task.Log.Info("An earlier attempt had already committed this run", "rows", last.Receipt.Written)
		if task.Options.Resend != 0 && last.Resent != task.Options.Resend {
			task.Log.Warn("This run finished an earlier load instead, so the rejected rows are still to be sent")
		}
		return last, nil
	}
	if err := task.recordOwnPart(ctx, destination); err != nil {
		return nil, err
	}

	t, err := task.plan(ctx, destination)
	if err != nil {
		return nil, err
	}
	defer func() { t.keys.Close() }()
	defer t.dropSorted()
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	task.Log.Info("Reading", "object", t.reading.object.String(), "columns", len(t.schema.Fields))
	to := consumer{batch: t.consume}
	if t.reading.changes != nil {
		to.commit = t.commitPart
	}
	result, err := flow(ctx, t.reading.plan, task.Meter, to)
	if err != nil {
		return nil, err
	}
	killpoint.Reach("engine.read")
	return t.commit(ctx, result, false)
}

// plan prepares the read so that it follows on from what the destination holds.
func (t *Task) plan(ctx context.Context, destination connector.Destination) (*transfer, error) {
	if t.Options.Resend != 0 {
		return t.planResend(ctx, destination)
	}
	if err := checkWriteMode(t.Spec, t.Target); err != nil {
		return nil, err
	}
	// A sink's default mode may be a merge, whose key the steps must keep too.
	t.Spec.To.Write = string(t.Target.Write)
	last := destination.Checkpoint()
	position, restart, err := t.position(last)
	if err != nil {
		return nil, err
	}
	request := connector.ReadRequest{
		Limit: t.Limit, Delta: t.Spec.Mode == deltaMode, Position: position, Restart: restart && t.Options.Reinitialize,
		Merged: t.Target.Write == connector.Merge, Additive: t.Spec.Images == additiveImages, InOnePiece: steps.Hides(t.Spec.Steps),
		Writer: t.Writer, Journal: t.SourceJournal, Log: t.Log,
	}
	if request.Delta && t.Limit > 0 {
		return nil, connector.Invalid("a delta cannot have a row limit")
	}
	tracking := delta.Request{Folder: delta.Folder(t.From.WorkDir, t.Writer.PipelineID, t.Spec.To), AcceptDeletes: t.Options.AcceptDeletes}
	if last != nil {
		tracking.Held = last.Position
	}
	r, err := prepareTracked(ctx, t.From, t.Spec, request, tracking)
	if err != nil {
		return nil, err
	}
	if err := r.addSteps(t.Spec, t.HashKeys); err != nil {
		return nil, err
	}
	if err := checkMasking(last, r, position); err != nil {
		return nil, err
	}
	if err := checkHashKeys(last, r, position); err != nil {
		return nil, err
	}
	for _, note := range r.plan.Notes {
		t.Log.Info(note)
	}
	for _, warning := range r.plan.Warnings {
		t.Log.Warn(warning)
	}
	planned := &transfer{Task: t, reading: r, destination: destination, schema: r.schema, restart: restart}
	if err := planned.addMapping(ctx); err != nil {
		return nil, err
	}
	if request.Delta {
		planned.schema, r.changes.merged = planned.schema.WithSeq(), t.Target.Write == connector.Merge
		if len(position) > 0 {
			planned.identity = last.Identity
		}
		if planned.identity, err = t.identify(ctx, r.source, planned.identity); err != nil {
			return nil, err
		}
	}
	if last != nil {
		planned.seq, planned.firstSeq = last.Seq, last.FirstSeq
		if last.Run == t.Writer.Run {
			planned.committed = &last.Receipt
		}
	}
	if len(position) == 0 {
		planned.firstSeq = planned.seq + 1
	} else if err := checkLoadedRows(last.Schema, planned.schema); err != nil {
		return nil, err
	}
	return planned, t.checkSchema(last, planned.schema, len(position) > 0)
}

// Committed settles an attempt whose end is unknown, without reading: it returns the run's
// checkpoint if the destination has or can finish it, and nil otherwise.
func Committed(ctx context.Context, task Task) (*connector.Checkpoint, error) {
	task.Log = cmp.Or(task.Log, slog.New(slog.DiscardHandler))
	destination, err := task.open(ctx)
	if err != nil {
		return nil, err
	}
	defer destination.Close()
	return task.ownCommit(destination), nil
}

func (t *Task) open(ctx context.Context) (connector.Destination, error) {
	destination, err := t.Sink.Open(ctx, connector.WriteRequest{Target: t.Target, Writer: t.Writer, Journal: t.Journal, Refuse: t.refuse, Log: t.Log, RunOptions: t.Options})
	if err != nil {
		return nil, blame(fmt.Errorf("opening %s: %w", t.Target.Object, err), connector.InDestination)
	}
	if err := t.adoptRejects(ctx, destination.Checkpoint()); err != nil {
		destination.Close()
		return nil, err
	}
	return destination, nil
}

// ownCommit returns the checkpoint that ends this run. A resend has no parts, so one in its name is
// another run's that it has finished, and with which it has taken over that run's rejected rows.
func (t *Task) ownCommit(destination connector.Destination) *connector.Checkpoint {
	if last := destination.Checkpoint(); last != nil && last.Run == t.Writer.Run && (!last.Partial || t.Options.Resend != 0) {
		return last
	}
	return nil
}
