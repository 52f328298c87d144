package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/store"
)

// stopGrace is how long a stopped attempt gets to return. After that it is left behind, which is
// safe: without the lease it cannot begin a commit.
const stopGrace = time.Second

// attempt is one worker's try at a run.
type attempt struct {
	*Queue
	claim   store.Claim
	started time.Time
	meter   engine.Meter
	lines   logBuffer
	log     *slog.Logger
	// settling is set while the destination is asked about an earlier commit, which a cancel waits for.
	settling atomic.Bool
	// renewed is nil until the first heartbeat.
	renewed atomic.Pointer[time.Time]
}

// supervise executes the attempt while keeping its lease, and stops it when there is a reason to.
func (a *attempt) supervise(ctx context.Context, stopping <-chan struct{}) ending {
	work, stop := context.WithCancelCause(connector.WithLease(ctx, a.checkLease))
	defer stop(nil)
	done := make(chan ending, 1)
	go func() {
		var end ending
		end.err = a.contain(func() (err error) {
			end.checkpoint, err = a.execute(work)
			end.expiresAt = a.expiry(ctx, end.checkpoint)
			return err
		})
		done <- end
	}()

	ticker := time.NewTicker(a.beat())
	defer ticker.Stop()
	for work.Err() == nil {
		select {
		case end := <-done:
			return end
		case <-stopping:
			stop(errHandedBack)
		case <-ticker.C:
			if reason := a.heartbeat(ctx); reason != nil {
				stop(reason)
			}
		}
	}
	select {
	case end := <-done:
		// A cut-short call fails in its own way, but a refusal or a pause must not be lost.
		if end.err == nil || end.checkpoint != nil || needsPerson(end.err) {
			return end
		}
	case <-time.After(stopGrace):
	}
	return ending{err: context.Cause(work)}
}

// progress stays as the load left it during the steps after it.
func (a *attempt) progress() api.Progress {
	if a.claim.Run.Committed {
		return a.claim.Run.Progress
	}
	return a.meter.Progress()
}

func (a *attempt) sinceRenewal() time.Duration {
	return time.Since(*cmp.Or(a.renewed.Load(), &a.started))
}

// checkLease asks the database only when heartbeats have been missed.
func (a *attempt) checkLease(ctx context.Context) error {
	if a.sinceRenewal() < a.config.Lease/2 {
		return nil
	}
	_, err := a.store.Heartbeat(ctx, a.claim.Writer, a.config.Lease, a.progress())
	return databaseFault(err)
}

// heartbeat renews the lease and saves progress and log. It returns a reason to stop, if there is one.
func (a *attempt) heartbeat(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, a.config.Lease)
	defer cancel()
	now, progress := time.Now(), a.progress()
	cancelling, err := a.store.Heartbeat(ctx, a.claim.Writer, a.config.Lease, progress)
	switch {
	case errors.Is(err, store.ErrLeaseLost):
		return err
	case err != nil && a.sinceRenewal() > a.config.Lease:
		return databaseFault(err)
	case err == nil:
		a.renewed.Store(&now)
		if lines := a.lines.take(); a.store.AppendLog(ctx, a.claim.Run.ID, lines) != nil {
			a.lines.putBack(lines)
		}
	}
	if cancelling && !a.settling.Load() {
		return store.ErrCancelled
	}
	if min(time.Since(a.started), time.Since(a.meter.LastAdvance())) > a.config.StallAfter {
		return stalled(progress.Step, a.config.StallAfter)
	}
	return nil
}

func (a *attempt) execute(ctx context.Context) (checkpoint *connector.Checkpoint, err error) {
	if a.claim.Run.Committed {
		return nil, a.after(ctx)
	}
	spec := a.claim.Run.Spec
	err = a.Use(ctx, spec.To.Connection, func(to *connector.Link) error {
		task, err := a.task(to)
		if err != nil {
			return err
		}
		if a.claim.InDoubt {
			if checkpoint, err = a.settle(ctx, task); checkpoint != nil || err != nil {
				return err
			}
		}
		switch {
		case a.claim.Run.Cancelling:
			return store.ErrCancelled
		case a.claim.GivenUp:
			return errGivenUp
		case a.claim.Paused != "":
			return store.Paused("pipeline", a.claim.Run.Pipeline, a.claim.Paused)
		}
		if err := a.before(ctx); err != nil {
			return err
		}
		position, err := a.position(ctx)
		if err != nil {
			return err
		}
		return a.Use(ctx, spec.From.Connection, func(from *connector.Link) error {
			task.From, task.Loaded = from, len(position) > 0
			checkpoint, err = engine.Run(ctx, task)
			return err
		})
	})
	return checkpoint, err
}

func (a *attempt) task(to *connector.Link) (engine.Task, error) {
	writer := a.claim.Writer
	sink, target, err := to.Target(a.claim.Run.Spec.To)
	return engine.Task{
		Spec: a.claim.Run.Spec, Options: a.claim.Run.Options, Sink: sink, Target: target, Writer: writer, Log: a.log, Meter: &a.meter,
		HashKeys:      a.store.HashKey,
		Journal:       journal{a.store, writer, store.SinkJournal},
		SourceJournal: journal{a.store, writer, store.SourceJournal},
		BeforeCommit: func(ctx context.Context) error {
			if err := a.store.BeginCommit(ctx, writer); err != nil {
				return databaseFault(err)
			}
			killpoint.Reach("run.committing")
			return nil
		},
		Record: a.recordPart, Rejects: rejects{a.store, a.claim},
	}, err
}

func (a *attempt) recordPart(ctx context.Context, checkpoint *connector.Checkpoint) error {
	return databaseFault(a.store.RecordPart(ctx, a.claim.Writer, store.Commit{Checkpoint: checkpoint, ExpiresAt: a.expiry(ctx, checkpoint)}))
}

// expiry returns from when the source may delete the changes after a checkpoint, if it can tell.
func (a *attempt) expiry(ctx context.Context, checkpoint *connector.Checkpoint) (at *time.Time) {
	spec := a.claim.Run.Spec
	if checkpoint == nil || !spec.OwnDeltas() || a.claim.Run.Options.DryRun {
		return nil
	}
	// The commit stands whether or not its source can still be opened.
	_ = a.Use(ctx, spec.From.Connection, func(from *connector.Link) error {
		source, subject, err := from.Subject(spec.From, spec.Amounts)
		if expirer, ok := connector.Ability[connector.Expirer](source); ok && err == nil {
			at = expirer.ExpiresAt(subject, checkpoint.Position)
		}
		return err
	})
	return at
}

// settle asks the destination about an earlier attempt's commit. The new epoch fences that attempt
// out, so the answer is final.
func (a *attempt) settle(ctx context.Context, task engine.Task) (*connector.Checkpoint, error) {
	defer a.settling.Store(false)
	checkpoint, err := engine.Committed(ctx, task)
	if err != nil {
		return nil, err
	}
	if checkpoint != nil {
		a.log.Info("The destination holds the commit of an earlier attempt")
		return checkpoint, nil
	}
	part, err := engine.CommittedPart(ctx, task)
	if err != nil {
		return nil, err
	}
	if part != nil {
		a.log.Info("The destination holds a part of this run", "rows", part.Receipt.Written)
		return nil, a.recordPart(ctx, part)
	}
	a.log.Info("The commit of an earlier attempt did not go through")
	return nil, databaseFault(a.store.ClearDoubt(ctx, task.Writer))
}

// record stores the ending, waiting out a restart of the database for as long as the lease lasts.
func (a *attempt) record(ctx context.Context, end ending) error {
	ctx, cancel := context.WithTimeout(ctx, max(a.config.Lease, 5*time.Second))
	defer cancel()
	for {
		err := a.release(ctx, a.store, a.claim.Writer, end)
		if err == nil || errors.Is(err, store.ErrLeaseLost) || !sleep(ctx, a.beat()) {
			return err
		}
	}
}

// release frees a lease and gives the pipeline's next attempt or run its job, in one transaction.
func (q *Queue) release(ctx context.Context, db *store.Store, writer connector.Writer, end ending) error {
	var run api.Run
	var outcome store.Outcome
	err := db.InTx(ctx, func(tx *store.Store) error {
		if err := tx.Release(ctx, writer, func(claim store.Claim) store.Outcome {
			run, outcome = claim.Run, q.config.decide(claim, end)
			return outcome
		}); err != nil {
			return err
		}
		return q.dispatch(ctx, tx, writer.Pipeline)
	})
	if err == nil {
		q.logOutcome(ctx, run, outcome)
	}
	return err
}

// contain turns a panic into an error, so that one connector's bug does not end every run.
func (q *Queue) contain(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			q.config.Log.Error("A job panicked", "panic", cause, "stack", string(debug.Stack()))
			err = &connector.Error{Origin: connector.InSpile, Err: fmt.Errorf("internal error: %v", cause), Advice: "Report it with the server's log."}
		}
	}()
	return do()
}
