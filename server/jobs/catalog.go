package jobs

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

const (
	refreshEvery      = 24 * time.Hour
	refreshAfterFault = 15 * time.Minute
	listTimeout       = 30 * time.Minute
)

type refreshArgs struct{ store.Refresh }

func (refreshArgs) Kind() string { return "refresh_catalog" }

func (q *Queue) dispatchRefreshes(ctx context.Context, db *store.Store) error {
	return db.InTx(ctx, func(tx *store.Store) error {
		due, err := tx.TakeDueRefreshes(ctx, q.config.Lease)
		for _, refresh := range due {
			if _, err := q.inserter.InsertTx(ctx, tx.Tx(), refreshArgs{refresh}, &river.InsertOpts{Queue: catalogQueue}); err != nil {
				return err
			}
		}
		return err
	})
}

type refreshWorker struct {
	river.WorkerDefaults[refreshArgs]
	queue *Queue
	// stopping ends a refresh without a drain, since it loses nothing by starting over.
	stopping <-chan struct{}
}

// Timeout is also when River clears away the job of a killed worker.
func (*refreshWorker) Timeout(*river.Job[refreshArgs]) time.Duration { return refreshEvery }

// Work refreshes one connection. If it is cut short, the catalogue stays due and the sweep queues it again.
func (w *refreshWorker) Work(ctx context.Context, job *river.Job[refreshArgs]) error {
	q, refresh := w.queue, job.Args.Refresh
	superseded := func() bool {
		return errors.Is(q.store.ExtendRefresh(ctx, refresh, q.config.Lease), store.ErrSuperseded)
	}
	if superseded() {
		return nil
	}
	work, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		for sleep(work, q.beat()) {
			if superseded() {
				stop()
			}
		}
	}()
	done := make(chan error, 1)
	go func() { done <- q.refresh(work, refresh) }()
	select {
	case err := <-done:
		if work.Err() == nil && !errors.Is(err, store.ErrSuperseded) {
			return err
		}
	case <-work.Done():
	case <-w.stopping:
	}
	return nil
}

func (q *Queue) refresh(ctx context.Context, refresh store.Refresh) error {
	nextIn := refreshEvery
	var failure *api.Failure
	err := q.Use(ctx, refresh.Connection, func(link *connector.Link) error {
		listings := link.Listings()
		kinds := make([]api.KindCount, len(listings))
		for i, listing := range listings {
			kinds[i] = api.KindCount{Kind: listing.Kind, Title: listing.Title}
		}
		if err := q.store.SetKinds(ctx, refresh, kinds); err != nil {
			return databaseFault(err)
		}
		for _, listing := range listings {
			err := q.refreshKind(ctx, refresh, listing)
			if err == nil {
				continue
			}
			cause := connector.Explain(fmt.Errorf("listing %s: %w", listing.Title, err), connector.InSource)
			if cause.RefusedLogon != "" || cause.Origin == connector.InNetwork || errors.Is(err, store.ErrSuperseded) {
				// The other kinds would fare no better.
				return cause
			}
			if cause.Passing {
				nextIn = refreshAfterFault
			}
			if err := q.store.FailKind(ctx, refresh, listing.Kind, Failure(cause)); err != nil {
				return databaseFault(err)
			}
		}
		return nil
	})
	if err != nil {
		failure, nextIn = new(Failure(err)), refreshAfterFault
	}
	return q.store.EndRefresh(ctx, refresh, failure, nextIn)
}

func (q *Queue) refreshKind(ctx context.Context, refresh store.Refresh, listing connector.Listing) error {
	ctx, cancel := context.WithTimeoutCause(ctx, listTimeout, fmt.Errorf("the list was not complete after %s", listTimeout))
	defer cancel()
	return q.store.ReplaceEntries(ctx, refresh, listing.Kind, func(yield func(connector.Entry) error) error {
		return q.contain(func() error { return listing.List(ctx, "", yield) })
	})
}
