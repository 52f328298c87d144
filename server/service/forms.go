package service

import (
	"context"

	"github.com/spile-hq/spile/api"
)

// These refuse a form before it is filled in, by the rule that saving it would meet.

// MayAddConnections fails for a caller who may not.
func (s *Service) MayAddConnections(ctx context.Context) error { return placeConnection.authorise(ctx) }

// MayAddPipelines fails for a caller who may add none.
func (s *Service) MayAddPipelines(ctx context.Context) error { return savePipeline.somewhere(ctx) }

// ConnectionToEdit returns a connection to a caller who may change it.
func (s *Service) ConnectionToEdit(ctx context.Context, name string) (api.Connection, error) {
	if err := saveConnection.on(ctx, name); err != nil {
		return api.Connection{}, err
	}
	return s.store.Connection(ctx, name)
}

// PipelineToEdit returns a pipeline to a caller who may change it.
func (s *Service) PipelineToEdit(ctx context.Context, name string) (api.Pipeline, error) {
	pipeline, err := savePipeline.onPipeline(ctx, s.store, name)
	if err != nil {
		return api.Pipeline{}, err
	}
	return shownPipeline(ctx, pipeline), nil
}

// MayUpload fails for a caller who may upload to no connection.
func (s *Service) MayUpload(ctx context.Context) error { return uploadFile.somewhere(ctx) }
