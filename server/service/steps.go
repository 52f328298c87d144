package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/engine/steps"
	"github.com/spile-hq/spile/server/format/schema"
)

// PreviewPipeline returns the first rows that a pipeline, saved or not, would write in a full load.
func (s *Service) PreviewPipeline(ctx context.Context, request api.PipelinePreviewRequest) (api.Preview, error) {
	preview, err := s.preview(ctx, request.Spec, request.Limit)
	return preview, atStep(err)
}

// PipelineSchema renders the schema that a pipeline writes in one format.
func (s *Service) PipelineSchema(ctx context.Context, name, formatName string) (api.SchemaFile, error) {
	if err := describeObject.somewhere(ctx); err != nil {
		return api.SchemaFile{}, err
	}
	format, err := schema.Find(formatName)
	if err != nil {
		return api.SchemaFile{}, at("format", err)
	}
	pipeline, err := describeObject.onPipeline(ctx, s.store, name)
	if err != nil {
		return api.SchemaFile{}, err
	}
	d, err := s.describe(ctx, subjectOf(pipeline.Spec))
	if err != nil {
		return api.SchemaFile{}, err
	}
	output, err := engine.Output(d.Schema, pipeline.Spec, s.store.HashKey)
	if err != nil && !seesData(ctx, pipeline.Spec) {
		return api.SchemaFile{}, withoutText(err) // It quotes the step.
	}
	if err != nil {
		return api.SchemaFile{}, err
	}
	content, err := schema.Render(format.Name, output)
	return api.SchemaFile{Name: name + format.Ending, ContentType: format.MediaType, Content: content}, err
}

func subjectOf(spec api.PipelineSpec) api.Subject {
	return api.Subject{From: spec.From, Amounts: spec.Amounts}
}

// stepCheckPatience is how long saving waits for a system to describe its objects.
const stepCheckPatience = 15 * time.Second

// checkSteps checks steps against the object's fields. What the system cannot tell now is left to
// the run. It must not be called in a transaction, which a slow system would hold open.
func (s *Service) checkSteps(ctx context.Context, spec api.PipelineSpec) error {
	if len(spec.Steps) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, stepCheckPatience)
	defer cancel()
	if d, err := s.describe(ctx, subjectOf(spec)); err == nil {
		_, err = engine.Output(d.Schema, spec, s.store.HashKey)
		return atStep(err)
	}
	return nil
}

// checkStepsOf checks the pipelines that a configuration changes, unless it also adds or moves their source.
func (s *Service) checkStepsOf(ctx context.Context, config api.Config) error {
	ctx, cancel := context.WithTimeout(ctx, 2*stepCheckPatience)
	defer cancel()
	for _, name := range slices.Sorted(maps.Keys(config.Pipelines)) {
		spec := tidy(config.Pipelines[name])
		if len(spec.Steps) == 0 {
			continue
		}
		if stored, err := s.store.Pipeline(ctx, name); err == nil && len(differences(stored.Spec, spec)) == 0 {
			continue
		}
		stored, err := s.store.SealedConnection(ctx, spec.From.Connection)
		if given, listed := config.Connections[spec.From.Connection]; err != nil || listed && given.URL != stored.URL {
			continue
		}
		if err := s.checkSteps(ctx, spec); err != nil {
			return fmt.Errorf("pipeline %q: %w", name, err)
		}
	}
	return nil
}

// atStep names the step that an error is about as the input at fault.
func atStep(err error) error {
	if fault, ok := errors.AsType[*steps.Error](err); ok {
		return at(fmt.Sprintf("steps[%d]", fault.Index), err)
	}
	return err
}
