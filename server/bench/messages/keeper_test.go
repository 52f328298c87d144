//go:build bench

package messages_test

import (
	"context"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// keeper is a sink that keeps copies of the batches that it is handed.
type keeper struct{ batches []*batch.Batch }

func (k *keeper) Open(context.Context, connector.WriteRequest) (connector.Destination, error) {
	return k, nil
}
func (k *keeper) Begin(context.Context, *batch.Schema) (connector.Load, error) { return k, nil }
func (*keeper) Checkpoint() *connector.Checkpoint                              { return nil }
func (*keeper) Close() error                                                   { return nil }
func (*keeper) Stage(context.Context) (connector.Staged, error)                { return connector.Staged{}, nil }
func (*keeper) Commit(context.Context, connector.Checkpoint) error             { return nil }

func (k *keeper) Write(_ context.Context, b *batch.Batch) error {
	kept := batch.New(b.Schema)
	k.batches = append(k.batches, kept)
	return kept.ReadMemory(b.AppendMemory(nil))
}
