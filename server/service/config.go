package service

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

// Export returns the caller's connections and pipelines, without secrets. Applying it changes nothing.
func (s *Service) Export(ctx context.Context) (api.Config, error) {
	if err := exportConfig.somewhere(ctx); err != nil {
		return api.Config{}, err
	}
	pipelines, err := allPipelines(ctx, s.within(ctx, exportConfig))
	if err != nil {
		return api.Config{}, err
	}
	connections, err := allConnections(ctx, s.within(ctx, exportConfig))
	if err != nil {
		return api.Config{}, err
	}
	config := api.Config{Connections: map[string]api.ConnectionSpec{}, Pipelines: map[string]api.PipelineSpec{}}
	for _, connection := range connections {
		config.Connections[connection.Name] = specOf(connection)
	}
	for _, pipeline := range pipelines {
		config.Pipelines[pipeline.Name] = pipeline.Spec
	}
	return config, exportConfig.audit(ctx, s.store, "", store.Details{})
}

var errDryRun = errors.New("dry run")

// Apply adds and changes connections and pipelines, all or none, and deletes nothing. A dry run
// does exactly the same and then rolls back, so what it shows is what would happen.
func (s *Service) Apply(ctx context.Context, config api.Config, dryRun bool) (api.Applied, error) {
	if err := applyConfig.somewhere(ctx); err != nil {
		return api.Applied{}, err
	}
	if err := s.checkStepsOf(ctx, config); err != nil {
		return api.Applied{}, err
	}
	applied := api.Applied{DryRun: dryRun, Changes: []api.Change{}}
	err := s.store.InTx(ctx, func(tx *store.Store) error {
		if err := applyEach(ctx, tx, &applied, "connection", config.Connections, s.applyConnection); err != nil {
			return err
		}
		if err := applyEach(ctx, tx, &applied, "pipeline", config.Pipelines, s.applyPipeline); err != nil {
			return err
		}
		if err := s.checkTogether(ctx, tx); err != nil {
			return err
		}
		if dryRun {
			return errDryRun
		}
		return nil
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return api.Applied{}, err
	}
	return applied, nil
}

// applier saves one spec if it differs from what is stored. It returns the revision that it found.
type applier[Spec any] func(ctx context.Context, tx *store.Store, name string, spec Spec) (int64, []api.Difference, error)

func applyEach[Spec any](ctx context.Context, tx *store.Store, applied *api.Applied, kind string, specs map[string]Spec, apply applier[Spec]) error {
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		revision, found, err := apply(ctx, tx, name, specs[name])
		if err != nil {
			return fmt.Errorf("%s %q: %w", kind, name, err)
		}
		effect := api.Updated
		if revision == 0 {
			effect = api.Created
		} else if len(found) == 0 {
			effect = api.Unchanged
		}
		applied.Changes = append(applied.Changes, api.Change{Kind: kind, Name: name, Effect: effect, Differences: found})
	}
	return nil
}

func (s *Service) applyConnection(ctx context.Context, tx *store.Store, name string, spec api.ConnectionSpec) (int64, []api.Difference, error) {
	if err := checkName(name); err != nil {
		return 0, nil, err
	}
	d, err := s.draftConnection(ctx, tx, name, api.ConnectionInput{ConnectionSpec: spec})
	if err != nil {
		return 0, nil, err
	}
	if len(d.differences) > 0 {
		_, err = d.save(ctx, tx)
	}
	return d.Revision, d.differences, err
}

func (s *Service) applyPipeline(ctx context.Context, tx *store.Store, name string, spec api.PipelineSpec) (int64, []api.Difference, error) {
	d, err := s.draftPipeline(ctx, tx, name, spec)
	if err != nil {
		return 0, nil, err
	}
	if len(d.differences) > 0 {
		_, err = d.save(ctx, tx)
	}
	return d.Revision, d.differences, err
}
