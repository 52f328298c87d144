package service

import (
	"context"

	"github.com/spile-hq/spile/api"
)

// Flows lists the caller's pipelines with their connections and state, the worst first. It calls no system.
func (s *Service) Flows(ctx context.Context) ([]api.Flow, error) {
	if err := readPipelines.somewhere(ctx); err != nil {
		return nil, err
	}
	return s.within(ctx, readPipelines).Flows(ctx)
}
