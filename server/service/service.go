// Package service holds every action that a person can take, once. Each one authorises the caller
// in its context, validates its input, does the work and writes the audit log. The console, the
// REST API and through it the command line add nothing but their own form.
package service

import (
	"context"
	"errors"
	"mime"
	"path"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/jobs"
	"github.com/spile-hq/spile/server/store"
)

// Service is safe for concurrent use. [Problem] explains any error of its methods.
type Service struct {
	store    *store.Store
	queue    *jobs.Queue
	registry *connector.Registry

	liveReads atomic.Int32
}

// New returns the actions on a store and its queue.
func New(st *store.Store, queue *jobs.Queue, registry *connector.Registry) *Service {
	return &Service{store: st, queue: queue, registry: registry}
}

// patience is the longest that a person is kept waiting for a system.
const patience = 2 * time.Minute

func forPerson(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(connector.Interactive(ctx), patience)
}

// ask puts a question to a connection's system for a person who is waiting.
func ask[T any](ctx context.Context, s *Service, connection string, question func(context.Context, *connector.Link) (T, error)) (answer T, err error) {
	// Each action has checked its own rule. This keeps a slip in one from reaching a stranger's system.
	if err := readConnections.on(ctx, connection); err != nil {
		return answer, err
	}
	ctx, cancel := forPerson(withQueriesOn(ctx, connection))
	defer cancel()
	err = s.queue.Use(ctx, connection, func(link *connector.Link) error {
		answer, err = question(ctx, link)
		return err
	})
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = timedOut(connection)
	}
	return answer, shownError(ctx, connection, err)
}

// inTx runs do in one transaction and returns its result.
func inTx[T any](ctx context.Context, st *store.Store, do func(tx *store.Store) (T, error)) (result T, err error) {
	err = st.InTx(ctx, func(tx *store.Store) error {
		result, err = do(tx)
		return err
	})
	return result, err
}

// changeConnection does an action that needs nothing but a connection's name, and records it.
func (s *Service) changeConnection(ctx context.Context, r rule, name string, do func(tx *store.Store) error) error {
	if err := r.on(ctx, name); err != nil {
		return err
	}
	return s.recorded(ctx, r, name, store.Details{}, do)
}

// changePipeline is the same for a pipeline.
func (s *Service) changePipeline(ctx context.Context, r rule, name string, do func(tx *store.Store) error) error {
	if _, err := r.onPipeline(ctx, s.store, name); err != nil {
		return err
	}
	return s.recorded(ctx, r, name, store.Details{}, do)
}

// recorded does and records an action that has been authorised.
func (s *Service) recorded(ctx context.Context, r rule, subject string, details store.Details, do func(tx *store.Store) error) error {
	return s.store.InTx(ctx, func(tx *store.Store) error {
		if err := do(tx); err != nil {
			return err
		}
		return r.audit(ctx, tx, subject, details)
	})
}

const maxNameLength = 63

var legalName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]*$`)

// checkName keeps the names of connections and pipelines fit for URLs, files and commands.
func checkName(name string) error {
	if len(name) > maxNameLength || !legalName.MatchString(name) {
		return invalid("name", "a name has up to %d letters, digits, dots, dashes and underscores, and starts with a letter or digit", maxNameLength)
	}
	return nil
}

func allConnections(ctx context.Context, st *store.Store) ([]api.Connection, error) {
	return api.All(func(paging api.Paging) (api.Page[api.Connection], error) { return st.Connections(ctx, paging) })
}

func allPipelines(ctx context.Context, st *store.Store) ([]api.Pipeline, error) {
	return api.All(func(paging api.Paging) (api.Page[api.Pipeline], error) {
		return st.Pipelines(ctx, api.PipelineQuery{Paging: paging})
	})
}

// Attachment returns the Content-Disposition that saves a download under the last part of its path.
func Attachment(file string) string {
	return mime.FormatMediaType("attachment", map[string]string{"filename": path.Base(file)})
}
