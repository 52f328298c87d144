package engine

import (
	"context"
	"fmt"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
)

// commitPart commits what was read so far and starts the next part.
func (t *transfer) commitPart(ctx context.Context, result connector.ReadResult) error {
	checkpoint, err := t.commit(ctx, &result, true)
	if err != nil {
		return err
	}
	if t.Record != nil {
		if err := t.Record(ctx, checkpoint); err != nil {
			return blame(err, connector.InSpile)
		}
	}
	killpoint.Reach("engine.recorded")
	if changes := t.reading.changes; result.EndsFirstLoad && changes.firstLoad {
		changes.firstLoad, changes.loadEnded = false, true
	}
	return t.begin(ctx)
}

// commit checks the staged rows and makes them visible. result is nil if a limit cut the read short.
func (t *transfer) commit(ctx context.Context, result *connector.ReadResult, partial bool) (*connector.Checkpoint, error) {
	if err := t.writeSorted(ctx); err != nil {
		return nil, err
	}
	t.Meter.enter(stepCheck)
	receipt, err := t.stage(ctx, result)
	if err != nil {
		return nil, err
	}
	killpoint.Reach("engine.staged")
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	t.Meter.enter(stepCommit)
	checkpoint := &connector.Checkpoint{
		Writer: t.Writer, Source: t.reading.object.String(), Partial: partial, Seq: t.seq,
		Shape: shapeOf(t.Spec), Schema: t.schema, Receipt: addReceipt(t.committed, receipt),
	}
	if changes := t.reading.changes; changes != nil {
		checkpoint.Position, checkpoint.FirstLoad, checkpoint.Definition = result.Position, changes.firstLoad, t.definition()
		checkpoint.FirstSeq, checkpoint.Merged, checkpoint.Identity = t.firstSeq, changes.merged, t.identity
		checkpoint.Formulas, checkpoint.Masking = formulasOf(t.Spec), t.reading.masking()
	}
	checkpoint.Receipt.Checks = append(checkpoint.Receipt.Checks, t.warnings(checkpoint.Receipt)...)
	if t.Options.Resend != 0 {
		checkpoint = inPlace(t.destination.Checkpoint(), checkpoint)
	}
	if checkpoint.Resent, checkpoint.Unmapped, checkpoint.RejectedBy = t.Options.Resend, nil, ""; t.refuser() != nil {
		checkpoint.Unmapped = t.reading.schema
	}
	if t.Rejects != nil && (checkpoint.Unmapped != nil || checkpoint.Receipt.Rejected > 0) {
		checkpoint.RejectedBy = t.Writer.Run
	}
	if t.BeforeCommit != nil {
		if err := t.BeforeCommit(ctx); err != nil {
			return nil, blame(err, connector.InSpile)
		}
	}
	if err := t.part.load.Commit(ctx, *checkpoint); err != nil {
		return nil, blame(fmt.Errorf("committing to %s: %w", t.Target.Object, err), connector.InDestination)
	}
	killpoint.Reach("engine.committed")
	receipt.Written -= t.countRefused(&checkpoint.Receipt)
	if reporter, ok := t.part.load.(connector.Reporter); ok {
		checkpoint.Receipt.Checks = append(checkpoint.Receipt.Checks, reporter.Checks()...)
	}
	t.Log.Info("Committed", "rows", receipt.Written, "to", t.Target.Object.String())
	t.committed = &checkpoint.Receipt
	return checkpoint, t.verify(ctx, &checkpoint.Receipt)
}

// stage returns the receipt of the current part, or the check that it fails.
func (t *transfer) stage(ctx context.Context, result *connector.ReadResult) (api.Receipt, error) {
	written := t.part.written.Count()
	receipt := api.Receipt{
		Read:     t.part.filtered + t.part.rejected + written.Rows,
		Filtered: t.part.filtered, Rejected: t.part.rejected, Written: written.Rows, Totals: written.Totals,
	}
	if result != nil {
		receipt.SourceCount = result.Count
	}
	receipt.Checks = []api.Check{sourceCheck(receipt.Read, result)}
	if err := firstFailure(connector.InSource, receipt.Checks...); err != nil {
		return receipt, err
	}
	if err := t.keys.Finish(ctx); err != nil {
		return receipt, blame(fmt.Errorf("loading %s: %w", t.reading.object, err), connector.InData)
	}
	staged, err := t.part.load.Stage(ctx)
	if err != nil {
		return receipt, blame(err, connector.InDestination)
	}
	receipt.ReadBack, receipt.Files = staged.ReadBack, staged.Files
	receipt.Checks = append(receipt.Checks, readBackChecks(written, staged.ReadBack)...)
	return receipt, firstFailure(connector.InDestination, receipt.Checks...)
}

func (t *transfer) verify(ctx context.Context, receipt *api.Receipt) error {
	verifier, ok := t.part.load.(connector.Verifier)
	if !ok {
		return nil
	}
	check := api.Check{Name: "After the commit", Result: api.Passed, Detail: "What was committed is what was checked."}
	defer func() { receipt.Checks = append(receipt.Checks, check) }()
	err := verifier.Verify(ctx)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil, connector.Explain(err, connector.InDestination).Passing:
		// The rows were checked before their commit, and no difference was seen.
		check.Result, check.Detail = api.Skipped, "The destination could not be read again: "+err.Error()
		return nil
	}
	check.Result, check.Detail = api.Failed, err.Error()
	return &connector.Error{
		Origin: connector.InDestination, Pause: true,
		Err:    fmt.Errorf("committed, unverified: %w", err),
		Advice: "Compare the destination with the receipt and find out what else writes there, then resume the pipeline.",
	}
}
