package openhub

import (
	"context"
	"sync"
	"time"

	"github.com/spile-hq/spile/server/batch"
)

// work is pieces that can be read side by side. Their count may rise while the first is read.
type work struct {
	count func() int
	read  func(ctx context.Context, i int, out *piece) error
}

// piece is the output of one piece's read. It holds one batch, and then waits for its turn.
type piece struct {
	batches chan *batch.Batch
	began   time.Time
	first   sync.Once
	// answered is how long SAP took to its first rows. Later ones may have waited for their turn.
	answered time.Duration
	// held is the bytes that the read keeps besides its batches.
	held int
	err  error
}

func (p *piece) Emit(ctx context.Context, b *batch.Batch) error {
	p.first.Do(func() { p.answered = time.Since(p.began) })
	select {
	case p.batches <- b:
		return nil
	case <-ctx.Done():
		b.Release()
		return context.Cause(ctx)
	}
}

func (*piece) Expect(int64) {}

// readInOrder reads as many pieces at a time as the pace allows, and emits their batches one piece
// after the other. A piece that waits for its turn holds no place in SAP. It returns when all reads have ended.
func readInOrder(ctx context.Context, w work, pace *pace, emit func(context.Context, *batch.Batch) error) error {
	var reads sync.WaitGroup
	defer reads.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var window []*piece
	for next := 0; next < w.count() || len(window) > 0; window = window[1:] {
		for ; next < w.count() && len(window) < pace.limit; next++ {
			p, i := &piece{batches: make(chan *batch.Batch, 1), began: time.Now()}, next
			window = append(window, p)
			reads.Go(func() {
				defer close(p.batches)
				p.err = w.read(ctx, i, p)
			})
		}
		var seen sample
		for b := range window[0].batches {
			if seen.batches++; seen.batches == 1 {
				seen.rows, seen.bytes = b.Len(), b.Size()
			}
			began := time.Now()
			if err := emit(ctx, b); err != nil {
				return err
			}
			seen.sink += time.Since(began)
		}
		if window[0].err != nil {
			return window[0].err
		}
		seen.sap, seen.bytes = window[0].answered, window[0].held+min(seen.batches, 2)*seen.bytes
		pace.observe(seen)
	}
	return nil
}
