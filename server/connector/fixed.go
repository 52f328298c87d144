package connector

import (
	"context"

	"github.com/spile-hq/spile/server/batch"
)

// Fixed is a Sink whose objects exist already, with fields of their own. A pipeline maps its
// columns to them, and [Destination.Begin] is handed the mapped fields, with business amounts.
type Fixed interface {
	// Fields returns what the target takes. It writes nothing.
	Fields(ctx context.Context, target Target) (*batch.Schema, error)
}

// Strict is a Fixed sink that can tell, without writing, what it would send and what it could not.
// The engine asks it in previews, dry runs and runs, so its loads need not be Screeners.
type Strict interface {
	// Converter refuses a schema of mapped fields that the target can never take.
	Converter(ctx context.Context, target Target, schema *batch.Schema) (Converter, error)
}

// Converter brings mapped rows to the form in which they are sent.
type Converter interface {
	// Convert returns a new batch of text, with a fault for each cell that does not fit. Its columns
	// are b's, less batch.OpColumn and batch.SeqColumn at their end.
	Convert(b *batch.Batch) *batch.Batch
}

// Sender is a Load of a Fixed sink whose destination can refuse single rows.
type Sender interface {
	// Send is called in place of Write. Before it makes any row of b durable, it hands refuse the
	// rows of b that the destination will not take, each with its message and its column or -1, and
	// leaves them out. If refuse fails, it takes back what it can and returns that error.
	// A later attempt at the same load must report the same rows again, even if it sends nothing.
	Send(ctx context.Context, b *batch.Batch, refuse func([]batch.Fault) error) error
}
