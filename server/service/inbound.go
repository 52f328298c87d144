package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/store"
)

var (
	notifyReaders = rule{"run.notify", auth.Operator}
	startInbound  = rule{"run.start-inbound", auth.Operator}
	readInbound   = rule{"run.read-inbound", auth.Operator}
)

// Registration says whether a connection's program id is registered at its gateway, and why not.
func (s *Service) Registration(ctx context.Context, connection string) (api.Registration, error) {
	if err := readConnections.on(ctx, connection); err != nil {
		return api.Registration{}, err
	}
	if _, err := s.store.Connection(ctx, connection); err != nil {
		return api.Registration{}, err
	}
	processes, err := s.store.Registrations(ctx, connection)
	registration := api.Registration{
		Processes:  processes,
		Registered: slices.ContainsFunc(processes, func(p api.RegisteredProcess) bool { return p.Problem == "" }),
	}
	// If the connection cannot be opened, the processes say why.
	if link, failure := s.openToCheck(ctx, s.store, connection); failure == nil {
		defer link.Close()
		if system, ok := link.System.(*sapsystem.System); ok {
			registration.ProgramID, registration.Gateway = system.Registration().ProgramID, system.Registration().Gateway
		}
	}
	return registration, err
}

// Notify wakes the pipelines that read an object, which then ask its system what is new.
func (s *Service) Notify(ctx context.Context, connection string, object connector.Object) error {
	if err := notifyReaders.on(ctx, connection); err != nil {
		return err
	}
	readers, err := s.store.Readers(ctx, connection, object.String())
	for _, pipeline := range readers {
		err = errors.Join(err, s.store.InTx(ctx, func(tx *store.Store) error {
			if _, err := notifyReaders.onPipeline(ctx, tx, pipeline); err != nil {
				return err
			}
			run, err := s.queue.Wake(ctx, tx, pipeline)
			if err != nil || run == 0 {
				return err
			}
			return notifyReaders.audit(ctx, tx, pipeline, store.Details{Run: run})
		}))
	}
	return err
}

// StartInbound queues a run for a connection's system, if the pipeline is marked for that. A repeat
// with the same key returns the first run.
func (s *Service) StartInbound(ctx context.Context, connection, pipeline, key string) (api.Run, error) {
	if err := startInbound.on(ctx, connection); err != nil {
		return api.Run{}, err
	}
	if strings.TrimSpace(key) == "" {
		return api.Run{}, invalid("key", "a start needs a caller key, so that repeating it starts nothing twice")
	}
	run, err := s.startMarked(ctx, connection, pipeline, key)
	if refusal, ok := errors.AsType[*api.Problem](err); ok && (refusal.Status == http.StatusNotFound || refusal.Status == http.StatusForbidden) {
		return run, cmp.Or(denyAccess.audit(ctx, s.store, pipeline, store.Details{Reason: refusal.Detail}), err)
	}
	return run, err
}

func (s *Service) startMarked(ctx context.Context, connection, pipeline, key string) (api.Run, error) {
	return inTx(ctx, s.store, func(tx *store.Store) (api.Run, error) {
		if err := checkMarked(ctx, tx, connection, pipeline); err != nil {
			return api.Run{}, err
		}
		run, err := s.queue.StartRun(ctx, tx, store.RunRequest{Pipeline: pipeline, StartedBy: caller(ctx), IdempotencyKey: "inbound:" + connection + ":" + key})
		if err == nil {
			err = startInbound.onSpec(ctx, run.Spec)
		}
		if err != nil {
			return api.Run{}, err
		}
		return run, startInbound.audit(ctx, tx, pipeline, store.Details{Run: run.ID, CallerKey: key})
	})
}

// InboundRun returns a run of a pipeline that a connection's system may start.
func (s *Service) InboundRun(ctx context.Context, connection, pipeline string, id int64) (api.Run, error) {
	if err := readInbound.on(ctx, connection); err != nil {
		return api.Run{}, err
	}
	if err := checkMarked(ctx, s.store, connection, pipeline); err != nil {
		return api.Run{}, err
	}
	run, err := readInbound.onRun(ctx, s.store, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && run.Pipeline != pipeline {
		return api.Run{}, NewProblem(http.StatusNotFound, fmt.Sprintf("pipeline %s has no run %d", pipeline, id), "")
	}
	return run, err
}

// checkMarked does not tell a pipeline that is not marked from one that does not exist.
func checkMarked(ctx context.Context, st *store.Store, connection, name string) error {
	pipeline, err := st.Pipeline(ctx, name)
	if errors.Is(err, store.ErrNotFound) || err == nil && (connection == "" || pipeline.Spec.StartableBy != connection) {
		return NewProblem(http.StatusNotFound, fmt.Sprintf("there is no pipeline %q with startable_by: %s", name, connection), "")
	}
	if err != nil {
		return err
	}
	return startInbound.onSpec(ctx, pipeline.Spec)
}

// checkStarters keeps a mark from outliving its connection, and so from passing to a later one of that name.
func checkStarters(ctx context.Context, tx *store.Store, specs map[string]api.PipelineSpec) error {
	systems, err := tx.VersionsOf(ctx, sapsystem.Name)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		starter := specs[name].StartableBy
		if starter != "" && !slices.ContainsFunc(systems, func(c store.NamedVersion) bool { return c.Name == starter }) {
			return invalid("startable_by", "pipeline %s is startable by %q, so an SAP connection of that name must exist", name, starter)
		}
	}
	return nil
}
