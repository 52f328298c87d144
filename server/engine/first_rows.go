package engine

import (
	"context"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/steps"
)

// FirstRows is [Preview] as a batch, with its notes.
func FirstRows(ctx context.Context, from *connector.Link, spec api.PipelineSpec, limit int, keys steps.HashKeys) (*batch.Batch, []string, error) {
	_, rows, notes, err := firstRows(ctx, from, spec, limit, keys)
	return rows, notes, err
}
