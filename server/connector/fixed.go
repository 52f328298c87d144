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

// Refuser is a Load of a Fixed sink whose destination may refuse single rows during the commit.
type Refuser interface {
	// Refuses reports whether this one can leave such rows out.
	Refuses() bool
	// WriteWithTickets is called in place of Write if they are to be set aside. Each row has a ticket,
	// a line of text that the load keeps with it and hands to [WriteRequest.Refuse].
	WriteWithTickets(ctx context.Context, b *batch.Batch, tickets [][]byte) error
}

// Refusal is a row that the destination did not take.
type Refusal struct {
	Ticket  []byte
	Message string
}
