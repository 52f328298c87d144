package service

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/store"
)

// Pipelines lists pipelines by name, each with its last run.
func (s *Service) Pipelines(ctx context.Context, query api.PipelineQuery) (api.Page[api.Pipeline], error) {
	if err := readPipelines.narrowedTo(ctx, query.Connection); err != nil {
		return api.Page[api.Pipeline]{}, err
	}
	page, err := s.within(ctx, readPipelines).Pipelines(ctx, query)
	page.Items = shownEach(ctx, page.Items, shownPipeline)
	return page, err
}

// Pipeline returns one pipeline with its last run.
func (s *Service) Pipeline(ctx context.Context, name string) (api.Pipeline, error) {
	pipeline, err := readPipelines.onPipeline(ctx, s.store, name)
	if err != nil {
		return api.Pipeline{}, err
	}
	pipeline.Subscriber = s.subscriber(ctx, pipeline.Spec)
	return shownPipeline(ctx, pipeline), nil
}

// SavePipeline adds a pipeline, or changes the revision that the input names. It needs no system,
// so a pipeline can be put right while its system is down.
func (s *Service) SavePipeline(ctx context.Context, name string, input api.PipelineInput) (api.Pipeline, error) {
	if err := savePipeline.onSpec(ctx, tidy(input.Spec)); err != nil {
		return api.Pipeline{}, err
	}
	if err := s.checkSteps(ctx, input.Spec); err != nil {
		return api.Pipeline{}, err
	}
	return inTx(ctx, s.store, func(tx *store.Store) (api.Pipeline, error) {
		d, err := s.draftPipeline(ctx, tx, name, input.Spec)
		if err != nil {
			return api.Pipeline{}, err
		}
		d.Revision = input.Revision
		saved, err := d.save(ctx, tx)
		if err != nil {
			return api.Pipeline{}, withEdits(ctx, tx, pipelineKind, name, input.Revision, err)
		}
		return shownPipeline(ctx, saved), s.checkTogether(ctx, tx)
	})
}

// DeletePipeline removes a pipeline and its runs. What they wrote stays, and so does its
// subscription unless terminate is set.
func (s *Service) DeletePipeline(ctx context.Context, name string, terminate bool) error {
	pipeline, err := deletePipeline.onPipeline(ctx, s.store, name)
	if err != nil {
		return err
	}
	lost := store.Details{Differences: differences(pipeline.Spec, api.PipelineSpec{})}
	var id string
	remove := func(outcome error) error {
		return s.recorded(ctx, deletePipeline, name, lost, func(tx *store.Store) (err error) {
			if id, err = tx.PipelineID(ctx, name); err != nil {
				return err
			}
			if err := tx.DeletePipeline(ctx, name); err != nil {
				return err
			}
			return cmp.Or(s.checkTogether(ctx, tx), outcome)
		})
	}
	if terminate {
		// A deletion that would be refused must not cost the subscription.
		if err := remove(errDryRun); !errors.Is(err, errDryRun) {
			return err
		}
		if err := s.TerminateSubscription(ctx, name); err != nil {
			return err
		}
	}
	if err := remove(nil); err != nil {
		return err
	}
	return connector.ForgetState(s.queue.Host().WorkDir, id)
}

// ResumePipeline allows a paused pipeline to run again.
func (s *Service) ResumePipeline(ctx context.Context, name string) error {
	return s.changePipeline(ctx, resumePipeline, name, func(tx *store.Store) error { return tx.ResumePipeline(ctx, name) })
}

// pipelineDraft is a checked pipeline. It has the stored one's revision, or 0 if there is none.
type pipelineDraft struct {
	api.PipelineInput
	name        string
	differences []api.Difference
	// file is nil unless the change comes from one.
	file *store.AppliedFile
}

func (s *Service) draftPipeline(ctx context.Context, tx *store.Store, name string, spec api.PipelineSpec) (*pipelineDraft, error) {
	spec = tidy(spec)
	if err := savePipeline.onSpec(ctx, spec); err != nil {
		return nil, err
	}
	if err := checkName(name); err != nil {
		return nil, err
	}
	if err := s.checkPipeline(ctx, tx, spec); err != nil {
		return nil, err
	}
	stored, err := savePipeline.onPipeline(ctx, tx, name)
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	if err := checkTies(ctx, tx, stored.Spec, spec); err != nil {
		return nil, err
	}
	return &pipelineDraft{api.PipelineInput{Spec: spec, Revision: stored.Revision}, name, differences(stored.Spec, spec), nil}, nil
}

func (d *pipelineDraft) save(ctx context.Context, tx *store.Store) (api.Pipeline, error) {
	saved, err := tx.SavePipeline(ctx, d.name, d.PipelineInput)
	if err != nil {
		return api.Pipeline{}, err
	}
	if err := tx.KeepVersion(ctx, d.name, caller(ctx)); err != nil {
		return api.Pipeline{}, err
	}
	return saved, savePipeline.audit(ctx, tx, d.name, store.Details{Differences: d.differences, Applied: d.file})
}

// tidy removes what typing and forms add without meaning.
func tidy(spec api.PipelineSpec) api.PipelineSpec {
	for _, text := range []*string{&spec.From.Object, &spec.To.Object} {
		if object, err := connector.ParseObject(*text); err == nil {
			*text = object.String()
		}
	}
	spec.From.Options, spec.To.Options = withoutEmpty(spec.From.Options), withoutEmpty(spec.To.Options)
	spec.Before, spec.After = tidyActions(spec.Before), tidyActions(spec.After)
	spec.Where, spec.TimeZone = strings.TrimSpace(spec.Where), strings.TrimSpace(spec.TimeZone)
	spec.Schedule = strings.Join(strings.Fields(spec.Schedule), " ")
	return spec
}

func (s *Service) checkPipeline(ctx context.Context, st *store.Store, spec api.PipelineSpec) error {
	if err := checkSchedule(spec); err != nil {
		return err
	}
	from, err := s.openToCheck(ctx, st, spec.From.Connection)
	if err != nil {
		return at("from.connection", err)
	}
	defer from.Close()
	to, err := s.openToCheck(ctx, st, spec.To.Connection)
	if err != nil {
		return at("to.connection", err)
	}
	defer to.Close()
	if err := s.checkActions(ctx, st, spec, from); err != nil {
		return err
	}
	if err := engine.Check(spec, from, to); err != nil {
		return atStep(err)
	}
	return checkContinuous(spec, from)
}

// openToCheck does not use the queue's links, which know neither a paused connection nor one that
// this transaction has added.
func (s *Service) openToCheck(ctx context.Context, st *store.Store, name string) (*connector.Link, error) {
	if name == "" {
		return nil, connector.Invalid("a pipeline needs a connection in both from and to")
	}
	stored, err := st.SealedConnection(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return nil, connector.Invalid("there is no connection %q", name)
	} else if err != nil {
		return nil, err
	}
	secrets, err := stored.Open()
	if err != nil {
		return nil, err
	}
	return s.registry.Open(secrets.Settings(stored.Connection), s.queue.Host())
}
