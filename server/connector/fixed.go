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
