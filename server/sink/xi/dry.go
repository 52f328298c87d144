package xi

import (
	"context"
	"errors"
	"log/slog"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/outbox"
)

// DryRun implements [connector.DryRunner]: every message is grouped and rendered, and none is kept.
func (s sink) DryRun(target connector.Target, log *slog.Logger) connector.Destination {
	return dryDestination{&receiver{system: s.system, request: connector.WriteRequest{Target: target, Log: log}}}
}

type dryDestination struct{ receiver *receiver }

func (d dryDestination) Checkpoint() *connector.Checkpoint { return nil }

func (d dryDestination) Close() error { return d.receiver.close() }

func (d dryDestination) Begin(ctx context.Context, schema *batch.Schema) (connector.Load, error) {
	packer, err := d.receiver.Pack(ctx, schema, func(int, []byte) error { return nil })
	return dryLoad{packer}, err
}

type dryLoad struct{ outbox.Packer }

func (l dryLoad) Stage(ctx context.Context) (connector.Staged, error) {
	return connector.Staged{}, l.Flush(ctx)
}

func (dryLoad) Commit(context.Context, connector.Checkpoint) error {
	return errors.New("a dry run cannot be committed")
}
