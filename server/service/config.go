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
	config := api.Config{Connections: map[string]api.ConnectionSpec{}, Pipelines: map[string]api.PipelineSpec{}, BasedOn: map[string]string{}}
	for _, connection := range connections {
		config.Connections[connection.Name] = specOf(connection)
		state := saved{connectionKind, connection.Name, connection.Revision, connection.CreatedAt}
		config.BasedOn[state.key()] = state.mark()
	}
	for _, pipeline := range pipelines {
		config.Pipelines[pipeline.Name] = pipeline.Spec
		state := saved{pipelineKind, pipeline.Name, pipeline.Revision, pipeline.CreatedAt}
		config.BasedOn[state.key()] = state.mark()
	}
	return config, exportConfig.audit(ctx, s.store, "", store.Details{})
}

var errDryRun = errors.New("dry run")

// Apply adds and changes connections and pipelines, all or none, and deletes nothing. A dry run
// does exactly the same and then rolls back, so what it shows is what would happen.
func (s *Service) Apply(ctx context.Context, config api.Config, dryRun bool) (api.Applied, error) {
	return s.apply(ctx, config, dryRun, false)
}

// ForceApply also replaces what others have saved since the file was exported.
func (s *Service) ForceApply(ctx context.Context, config api.Config, dryRun bool) (api.Applied, error) {
	return s.apply(ctx, config, dryRun, true)
}

func (s *Service) apply(ctx context.Context, config api.Config, dryRun, force bool) (api.Applied, error) {
	if err := applyConfig.somewhere(ctx); err != nil {
		return api.Applied{}, err
	}
	if err := s.checkStepsOf(ctx, config); err != nil {
		return api.Applied{}, err
	}
	a := application{api.Applied{DryRun: dryRun, Changes: []api.Change{}}, config.BasedOn, force}
	err := s.store.InTx(ctx, func(tx *store.Store) error {
		if err := applyEach(ctx, tx, &a, connectionKind, config.Connections, s.applyConnection); err != nil {
			return err
		}
		if err := applyEach(ctx, tx, &a, pipelineKind, config.Pipelines, s.applyPipeline); err != nil {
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
	return a.Applied, nil
}

// application is the applying of one file.
type application struct {
	api.Applied
	basedOn map[string]string
	force   bool
}

// pending is a checked spec of a file. It has the stored one's revision, or 0 if there is none.
type pending struct {
	revision    int64
	differences []api.Difference
	save        func() error
}

type applier[Spec any] func(ctx context.Context, tx *store.Store, name string, spec Spec, file *store.AppliedFile) (pending, error)

func applyEach[Spec any](ctx context.Context, tx *store.Store, a *application, kind string, specs map[string]Spec, draft applier[Spec]) error {
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		file := store.AppliedFile{BasedOn: a.basedOn[saved{kind: kind, name: name}.key()]}
		p, err := draft(ctx, tx, name, specs[name], &file)
		if err == nil {
			err = a.make(ctx, tx, api.Change{Kind: kind, Name: name, Effect: api.Unchanged, Differences: p.differences}, p, file)
		}
		if err != nil {
			return fmt.Errorf("%s %q: %w", kind, name, err)
		}
	}
	return nil
}

// make looks at the stored state after the draft has, so that saving fails if that has moved since.
func (a *application) make(ctx context.Context, tx *store.Store, change api.Change, p pending, file store.AppliedFile) error {
	if len(p.differences) > 0 {
		state, err := savedState(ctx, tx, change.Kind, change.Name)
		if err != nil {
			return err
		}
		if change.Replaces, err = state.checkBasis(ctx, tx, file, a.force); err != nil {
			return err
		}
		if err := p.save(); err != nil {
			return err
		}
		if change.Effect = api.Updated; p.revision == 0 {
			change.Effect = api.Created
		}
	}
	a.Changes = append(a.Changes, change)
	return nil
}

func (s *Service) applyConnection(ctx context.Context, tx *store.Store, name string, spec api.ConnectionSpec, file *store.AppliedFile) (pending, error) {
	if err := checkName(name); err != nil {
		return pending{}, err
	}
	d, err := s.draftConnection(ctx, tx, name, api.ConnectionInput{ConnectionSpec: spec})
	if err != nil {
		return pending{}, err
	}
	d.file = file
	return pending{d.Revision, d.differences, func() error { _, err := d.save(ctx, tx); return err }}, nil
}

func (s *Service) applyPipeline(ctx context.Context, tx *store.Store, name string, spec api.PipelineSpec, file *store.AppliedFile) (pending, error) {
	d, err := s.draftPipeline(ctx, tx, name, spec)
	if err != nil {
		return pending{}, err
	}
	d.file = file
	return pending{d.Revision, d.differences, func() error { _, err := d.save(ctx, tx); return err }}, nil
}
