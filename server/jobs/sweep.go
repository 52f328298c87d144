package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/store"
)

// beat is how often workers show life, and how often every process looks for what is due.
func (q *Queue) beat() time.Duration { return min(500*time.Millisecond, q.config.Lease/5) }

// sweepUntilDone needs no leader: every step of a sweep takes the locks that make it safe to repeat.
func (q *Queue) sweepUntilDone(ctx context.Context) {
	failing := false
	for {
		err := q.sweep(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			q.config.Log.Warn("The queue cannot look for due work; it keeps trying", "error", err)
		}
		failing = err != nil
		if !sleep(ctx, q.beat()) {
			return
		}
	}
}

func (q *Queue) sweep(ctx context.Context) error {
	return errors.Join(q.takeOverExpired(ctx), q.StartDue(ctx), q.wakeResumed(ctx), q.dispatchDue(ctx), q.dispatchRefreshes(ctx, q.store), q.closeStaleLinks(ctx))
}

func (q *Queue) takeOverExpired(ctx context.Context) error {
	for {
		err := q.store.InTx(ctx, func(tx *store.Store) error {
			claim, err := tx.ExpiredClaim(ctx)
			if err != nil {
				return err
			}
			return q.release(ctx, tx, claim.Writer, ending{err: workerLost(claim.Run.Worker)})
		})
		if errors.Is(err, store.ErrNotFound) {
			return nil
		}
		if err != nil {
			return err
		}
		killpoint.Reach("run.taken-over")
	}
}

func (q *Queue) dispatchDue(ctx context.Context) error {
	pipelines, err := q.store.PipelinesNeedingJobs(ctx, q.config.Lease)
	for _, pipeline := range pipelines {
		err = errors.Join(err, q.dispatch(ctx, q.store, pipeline))
	}
	return err
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool { return connector.Sleep(ctx, d) == nil }
