package service

import (
	"context"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
)

// Old settings hold the values of filters, which can be business data.
var readVersions = rule{"pipeline.versions", auth.Operator}

// PipelineVersions lists a pipeline's versions, the newest first.
func (s *Service) PipelineVersions(ctx context.Context, name string, paging api.Paging) (api.Page[api.PipelineVersion], error) {
	if _, err := readVersions.onPipeline(ctx, s.store, name); err != nil {
		return api.Page[api.PipelineVersion]{}, err
	}
	stored, err := s.store.PipelineVersions(ctx, name, paging)
	page := api.Page[api.PipelineVersion]{Items: make([]api.PipelineVersion, len(stored.Items)), Next: stored.Next}
	for i, v := range stored.Items {
		switch {
		case readVersions.onSpec(ctx, *v.Spec) != nil:
			v.Spec = nil
		case v.Replaced == nil:
			v.Differences = differences(api.PipelineSpec{}, *v.Spec)
		case readVersions.onSpec(ctx, *v.Replaced) == nil:
			v.Differences = differences(*v.Replaced, *v.Spec)
		}
		page.Items[i] = v.PipelineVersion
	}
	return page, err
}

// RestorePipeline saves an earlier version as the newest, with all the checks of saving.
func (s *Service) RestorePipeline(ctx context.Context, name string, request api.Restoration) (api.Pipeline, error) {
	if _, err := savePipeline.onPipeline(ctx, s.store, name); err != nil {
		return api.Pipeline{}, err
	}
	spec, err := s.store.PipelineVersion(ctx, name, request.Version)
	if err != nil {
		return api.Pipeline{}, err
	}
	return s.SavePipeline(ctx, name, api.PipelineInput{Spec: spec, Revision: request.Revision})
}
