// Package jobs executes runs and refreshes catalogues, in any number of processes on one database.
//
// River delivers work to workers. What is true of a run is in the store: a job is only a ticket for
// one attempt, and a run that needs another is given a new one.
package jobs

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/masking"
	"github.com/spile-hq/spile/server/store"
)

// Config sets up a queue. A zero duration or number means its default.
type Config struct {
	Store    *store.Store
	Registry *connector.Registry
	// Host is lent to every system. The queue fills in its Gate and Logon.
	Host connector.Host
	// Log is the process's log, not that of any run. Default: slog.Default.
	Log *slog.Logger

	// Workers is how many runs this process executes at a time. Default: 8.
	Workers int
	// Lease is how long a worker may be silent before its run is taken over. If it is shorter than a
	// restart of the database, runs start over after one. Default: 15 s.
	Lease time.Duration
	// StallAfter ends a run that shows no life for this long. It must exceed the slowest single call
	// to a system. Default: 30 min.
	StallAfter time.Duration
	// Attempts is how often a run may meet a passing fault or lose its worker before it fails. Default: 5.
	Attempts int
	// RetryAfter is the first wait after a passing fault. Each later one is three times as long, up
	// to 15 min. Default: 5 s.
	RetryAfter time.Duration
	// Drain is how long runs may go on once the process is told to stop. Default: not at all.
	Drain time.Duration
}

const (
	runQueue     = "runs"
	catalogQueue = "catalogs"
	// Refreshes mostly wait for their system, and dead systems must leave places for the others.
	catalogWorkers = 32
	minLease       = 100 * time.Millisecond
)

// Queue starts and cancels work, and does it while [Queue.Work] runs. It is safe for concurrent use.
type Queue struct {
	config   Config
	store    *store.Store
	worker   string
	inserter *river.Client[pgx.Tx]
	gate     *gate
	links    links
	watches  watches
}

// New checks the settings and returns a queue that does no work yet.
func New(config Config) (*Queue, error) {
	config.Log = cmp.Or(config.Log, slog.Default())
	config.Workers = cmp.Or(config.Workers, 8)
	config.Lease = cmp.Or(config.Lease, 15*time.Second)
	config.StallAfter = cmp.Or(config.StallAfter, 30*time.Minute)
	config.Attempts = cmp.Or(config.Attempts, 5)
	config.RetryAfter = cmp.Or(config.RetryAfter, 5*time.Second)
	if config.Lease < minLease {
		return nil, fmt.Errorf("the lease must last at least %s, not %s", minLease, config.Lease)
	}
	if config.Workers < 0 || config.Attempts < 0 || config.StallAfter < 0 || config.RetryAfter < 0 {
		return nil, fmt.Errorf("workers (%d), attempts (%d), the stall limit (%s) and the retry wait (%s) cannot be negative",
			config.Workers, config.Attempts, config.StallAfter, config.RetryAfter)
	}
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	q := &Queue{config: config, store: config.Store, worker: fmt.Sprintf("%s:%d", host, os.Getpid()), gate: newGate(config.Store, config.Lease)}
	q.config.Host.Gate = q.gate
	q.config.Host.Masking = masking.With(q.store.HashKey)
	q.inserter, err = river.NewClient(riverpgxv5.New(q.store.Pool()), q.riverConfig())
	return q, err
}

func (q *Queue) riverConfig() *river.Config {
	return &river.Config{
		Logger:      slog.New(warningsOnly{q.config.Log.Handler()}),
		MaxAttempts: 1,
		// River announces at most one new job per cooldown, and any other waits for the next poll.
		FetchCooldown:     river.FetchCooldownMin,
		FetchPollInterval: 500 * time.Millisecond,
	}
}

// Host returns what to lend to a system that is opened without a saved connection.
func (q *Queue) Host() connector.Host { return q.config.Host }

// Work executes runs and refreshes until ctx ends, and returns once they have ended or were handed back.
func (q *Queue) Work(ctx context.Context) error {
	config := q.riverConfig()
	config.Queues = map[string]river.QueueConfig{runQueue: {MaxWorkers: q.config.Workers}, catalogQueue: {MaxWorkers: catalogWorkers}}
	config.Workers = river.NewWorkers()
	river.AddWorker(config.Workers, &runWorker{queue: q})
	river.AddWorker(config.Workers, &refreshWorker{queue: q, stopping: ctx.Done()})
	client, err := river.NewClient(riverpgxv5.New(q.store.Pool()), config)
	if err != nil {
		return err
	}
	if err := q.startWorkers(ctx, client); err != nil {
		return err
	}
	q.sweepUntilDone(ctx)
	defer q.watches.Wait()
	return q.drain(context.WithoutCancel(ctx), client)
}

// Close closes the open systems. Call it after Work has returned, and before closing the store.
func (q *Queue) Close() {
	q.links.retire(func(store.Version) bool { return true })
	q.gate.close()
}

// StartRun queues a run and its job in one transaction, which is part of db's if db is one.
func (q *Queue) StartRun(ctx context.Context, db *store.Store, request store.RunRequest) (run api.Run, err error) {
	err = db.InTx(ctx, func(tx *store.Store) error {
		if run, err = tx.AddRun(ctx, request); err != nil {
			return err
		}
		return q.dispatch(ctx, tx, run.Pipeline)
	})
	return run, err
}

// CancelRun ends a run, whichever process has it. One that is under way stays running, marked as
// cancelling, until its worker has stopped; if its commit came first, it succeeds.
func (q *Queue) CancelRun(ctx context.Context, db *store.Store, id int64) (run api.Run, err error) {
	err = db.InTx(ctx, func(tx *store.Store) error {
		if run, err = tx.CancelRun(ctx, id); err != nil {
			return err
		}
		return q.dispatch(ctx, tx, run.Pipeline)
	})
	return run, err
}

// RefreshCatalog queues a refresh of a connection's catalogue, unless one is under way.
func (q *Queue) RefreshCatalog(ctx context.Context, db *store.Store, connection string) error {
	if err := db.RequestRefresh(ctx, connection); err != nil {
		return err
	}
	return q.dispatchRefreshes(ctx, db)
}

func (q *Queue) dispatch(ctx context.Context, db *store.Store, pipeline string) error {
	return db.Dispatch(ctx, pipeline, q.config.Lease, func(tx *store.Store, run int64) (int64, error) {
		inserted, err := q.inserter.InsertTx(ctx, tx.Tx(), runArgs{Run: run}, &river.InsertOpts{Queue: runQueue})
		if err != nil {
			return 0, err
		}
		return inserted.Job.ID, nil
	})
}

// warningsOnly keeps River's running commentary out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
