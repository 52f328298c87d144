package engine

import (
	"context"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/spill"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/engine/delta"
)

// transfer takes a reading's batches into a destination and keeps count.
type transfer struct {
	*Task
	reading     *reading
	destination connector.Destination
	// schema describes the rows as the destination gets them.
	schema *batch.Schema
	// identity is the system that a delta reads.
	identity connector.Identity
	// restart stays set until the old rows are gone.
	restart bool
	// keepsRows means that the destination is a feed, which takes nothing back.
	keepsRows bool
	// seq numbers the last change written, and firstSeq the first of the latest first load.
	seq, firstSeq int64
	// committed is the receipt of the parts of this run that are durable.
	committed *api.Receipt
	part      *part
	// keys is nil unless a key could repeat in this part of a first load.
	keys *delta.KeyCheck
	// sorter is nil unless rows of this part wait to be sorted.
	sorter *spill.Sorter
	// mapper is nil unless the destination has fields of its own.
	mapper *mapper
	// rejectsFull means that Rejects had no room for some rows, and so is given no later ones.
	rejectsFull bool
}

// part is the rows since the last commit.
type part struct {
	load               connector.Load
	filtered, rejected int64
	// delivered counts the rows that are written or wait to be sorted.
	delivered int64
	written   batch.Tally
}

func (t *transfer) begin(ctx context.Context) error {
	load, err := t.destination.Begin(ctx, t.schema)
	if err != nil {
		return blame(err, connector.InDestination)
	}
	emptier, canEmpty := load.(connector.Emptier)
	t.keepsRows = !canEmpty || t.Target.Write != connector.Merge
	if t.restart && !t.keepsRows {
		emptier.Empty()
	} else if last := t.destination.Checkpoint(); t.restart && last != nil {
		if err := t.checkSecondLoad(last); err != nil {
			return err
		}
	}
	t.keys.Close()
	t.keys = nil
	if t.overwritesByKey() && (!t.reading.plan.UniqueKey || t.mapper != nil) {
		t.keys = delta.NewKeyCheck(t.schema, t.From.WorkDir)
	}
	t.part, t.restart = &part{load: load}, false
	t.Meter.enter(stepRead)
	return nil
}

// overwritesByKey reports whether a key that repeats in this part would cost a row without the destination noticing.
func (t *transfer) overwritesByKey() bool {
	if changes := t.reading.changes; changes != nil {
		return changes.firstLoad && !changes.additive
	}
	return t.Target.Write == connector.Merge && t.keepsRows && !t.schema.Additive && t.schema.Index(batch.OpColumn) < 0
}

func (t *transfer) consume(ctx context.Context, b *batch.Batch) error {
	defer func() { b.Release() }()
	if t.reading.changes != nil {
		if err := t.reading.changes.checkImages(t.reading.object, b); err != nil {
			return err
		}
	}
	arrived := b.Len()
	b = t.reading.transform(t.reading.sift(b))
	t.part.filtered += int64(arrived - b.Len())
	enough := false
	if t.Limit > 0 {
		b, enough = t.cutAtLimit(b)
	}
	if len(b.Faults) > 0 {
		faults := b.FaultsByRow()
		if err := t.reject(ctx, b, faults); err != nil {
			return err
		}
		b = b.Keep(func(row int) bool { return faults[row] == nil })
	}
	if err := t.deliver(ctx, t.reading.project(b)); err != nil || !enough {
		return err
	}
	return errEnough
}

// cutAtLimit drops the rows past the limit, which then count as never read. Rejected rows use it up too.
func (t *transfer) cutAtLimit(b *batch.Batch) (*batch.Batch, bool) {
	room := t.Limit - t.part.delivered - t.part.rejected
	if int64(b.Len()) < room {
		return b, false
	}
	return b.Keep(func(row int) bool { return int64(row) < room }), true
}

func (t *transfer) reject(ctx context.Context, b *batch.Batch, faults map[int][]batch.Fault) error {
	if t.Spec.BadValues != rejectBadValues {
		failure := faultError(t.reading.object, b, t.part.delivered)
		if t.Spec.OwnDeltas() && !t.reading.changes.firstLoad {
			failure.Advice = "The source sends this change again even after the value is corrected. " +
				"Set bad values to reject to put it aside, or correct the value and re-initialise the pipeline."
		}
		return failure
	}
	lines, err := rejectedLines(b, faults, nil)
	if err != nil {
		return err
	}
	return t.setAside(ctx, lines, len(faults))
}

func (t *transfer) write(ctx context.Context, b *batch.Batch) error {
	if t.mapper != nil {
		return t.writeMapped(ctx, b)
	}
	if fitting, err := t.screen(ctx, b); err != nil {
		return err
	} else if fitting != nil {
		defer fitting.Release()
		b = fitting
	}
	rows := int64(b.Len())
	if rows == 0 {
		return nil
	}
	start := time.Now()
	if t.reading.changes != nil {
		b = numbered(b, t.schema, t.seq)
		t.seq += rows
	}
	if err := t.keys.Add(b); err != nil {
		return err
	}
	t.part.written.Add(b)
	if err := t.part.load.Write(ctx, b); err != nil {
		return blame(err, connector.InDestination)
	}
	t.Meter.update(func(p *api.Progress) {
		p.Written += rows
		addTime(p, stepWrite, time.Since(start))
	})
	killpoint.Reach("engine.wrote")
	return nil
}
