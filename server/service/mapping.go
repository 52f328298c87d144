package service

import (
	"context"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/jobs"
)

// ReviewMapping shows how the columns of a pipeline, saved or not, would reach its destination's
// fields, with proposals for the open ones and the first rows as they would be sent.
func (s *Service) ReviewMapping(ctx context.Context, request api.PipelinePreviewRequest) (api.MappingReview, error) {
	spec := tidy(request.Spec)
	if err := previewObject.on(ctx, spec.To.Connection); err != nil {
		return api.MappingReview{}, err
	}
	limit, err := s.allowPreview(ctx, spec, request.Limit)
	if err != nil {
		return api.MappingReview{}, err
	}
	review, err := ask(ctx, s, spec.From.Connection, func(ctx context.Context, from *connector.Link) (review api.MappingReview, err error) {
		err = s.queue.Use(ctx, spec.To.Connection, func(to *connector.Link) (err error) {
			var problem error
			if review, problem, err = engine.ReviewMapping(ctx, from, to, spec, limit, s.store.HashKey); problem != nil {
				review.Failure = new(jobs.Failure(problem))
			}
			return err
		})
		return review, err
	})
	return review, atStep(err)
}

// HasFixedFields reports whether a destination has fields of its own, and so takes a mapping. It asks no system.
func (s *Service) HasFixedFields(ctx context.Context, to api.To) (bool, error) {
	if err := readPipelines.on(ctx, to.Connection); err != nil {
		return false, err
	}
	object, err := connector.ParseObject(to.Object)
	if err != nil {
		return false, err
	}
	link, err := s.openToCheck(ctx, s.store, to.Connection)
	if err != nil {
		return false, err
	}
	defer link.Close()
	kind, err := link.Sink(object.Kind)
	if err != nil {
		return false, err
	}
	_, fixed := kind.Sink().(connector.Fixed)
	return fixed, nil
}
