package engine

import (
	"context"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// screen rejects the rows that the destination cannot hold, and returns a new batch of the others.
// It returns nil if it can hold all.
func (t *transfer) screen(ctx context.Context, b *batch.Batch) (*batch.Batch, error) {
	screener, ok := t.part.load.(connector.Screener)
	if !ok {
		return nil, nil
	}
	marked := &batch.Batch{Schema: b.Schema, Columns: b.Columns, Faults: screener.Screen(b)}
	if len(marked.Faults) == 0 {
		return nil, nil
	}
	faults := marked.FaultsByRow()
	if err := t.reject(ctx, marked, faults); err != nil {
		return nil, err
	}
	return b.Take(rowsWithout(b.Len(), faults)), nil
}
