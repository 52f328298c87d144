package engine

import (
	"cmp"
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

const (
	queuedBatches = 2
	queuedBytes   = 48 << 20
)

// budget bounds the bytes that all runs of the process hold between reading and writing.
var budget = semaphore.NewWeighted(queuedBytes)

// errEnough ends a read early without failing it.
var errEnough = errors.New("enough rows")

// queue is the connector.Output between a source and the goroutine that consumes its batches.
type queue struct {
	items chan queued
	meter *Meter
	// reading ends when the consumer fails, whichever context the source passes in.
	reading context.Context
}

// queued is a batch, or else the request to commit those before it.
type queued struct {
	batch  *batch.Batch
	commit connector.ReadResult
	done   func()
}

// Emit lets the source run ahead while the budget lasts. Past it, the source waits for its own
// consumer rather than for the budget, so that one stuck destination holds up no other run.
func (q *queue) Emit(ctx context.Context, b *batch.Batch) error {
	rows, size := int64(b.Len()), int64(b.Size())
	q.meter.update(func(p *api.Progress) { p.Read += rows })
	if !budget.TryAcquire(size) {
		return q.sendAndWait(ctx, queued{batch: b})
	}
	return q.send(ctx, queued{batch: b, done: func() { budget.Release(size) }})
}

func (q *queue) send(ctx context.Context, item queued) error {
	select {
	case q.items <- item:
	case <-ctx.Done():
		item.done()
	}
	return cmp.Or(context.Cause(ctx), context.Cause(q.reading))
}

func (q *queue) sendAndWait(ctx context.Context, item queued) error {
	consumed := make(chan struct{})
	item.done = func() { close(consumed) }
	_ = q.send(ctx, item) // Whatever ended it is still there below.
	<-consumed
	return cmp.Or(context.Cause(ctx), context.Cause(q.reading))
}

func (q *queue) Expect(rows int64) { q.meter.update(func(p *api.Progress) { p.Expected = rows }) }

// committingQueue is the Output of a read of changes.
type committingQueue struct{ *queue }

func (q committingQueue) Commit(ctx context.Context, result connector.ReadResult) error {
	return q.sendAndWait(ctx, queued{commit: result})
}

// consumer takes what a source reads, in order and on one goroutine.
type consumer struct {
	// batch takes a batch over. It returns errEnough to stop the read.
	batch func(context.Context, *batch.Batch) error
	// commit is nil if the read must commit as a whole.
	commit func(context.Context, connector.ReadResult) error
}

// flow reads a plan into a consumer. The result is nil if the consumer had enough.
func flow(ctx context.Context, plan *connector.Plan, meter *Meter, to consumer) (*connector.ReadResult, error) {
	readCtx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	q := &queue{items: make(chan queued, queuedBatches), meter: meter, reading: readCtx}
	var out connector.Output = q
	if to.commit != nil {
		out = committingQueue{q}
	}
	var result connector.ReadResult
	var readErr, consumeErr error
	go func() {
		defer close(q.items)
		result, readErr = plan.Read(readCtx, out)
	}()
	for item := range q.items {
		switch {
		case readCtx.Err() != nil && item.batch != nil:
			item.batch.Release()
		case readCtx.Err() != nil:
		case item.batch != nil:
			consumeErr = to.batch(ctx, item.batch)
		default:
			consumeErr = to.commit(ctx, item.commit)
		}
		if consumeErr != nil {
			stop(consumeErr)
		}
		item.done()
	}
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case errors.Is(consumeErr, errEnough):
		return nil, nil
	case consumeErr != nil:
		return nil, consumeErr
	}
	return &result, blame(readErr, connector.InSource)
}
