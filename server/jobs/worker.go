package jobs

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/store"
)

type runArgs struct {
	Run int64 `json:"run"`
}

func (runArgs) Kind() string { return "run" }

type runWorker struct {
	river.WorkerDefaults[runArgs]
	queue *Queue
}

// Timeout is none: a run is watched for stalls instead.
func (*runWorker) Timeout(*river.Job[runArgs]) time.Duration { return -1 }

// Work makes one attempt. If it fails, the sweep finds the run without a job or with an expired lease.
func (w *runWorker) Work(ctx context.Context, job *river.Job[runArgs]) error {
	q := w.queue
	killpoint.Reach("run.fetched")
	defer killpoint.Reach("run.ended")
	// The outcome is recorded even while the process stops.
	lasting := context.WithoutCancel(ctx)
	claim, err := q.store.ClaimRun(lasting, job.Args.Run, job.ID, q.worker, q.config.Lease)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	killpoint.Reach("run.claimed")

	a := &attempt{Queue: q, claim: claim, started: time.Now()}
	a.log = slog.New(logHandler{lines: &a.lines})
	if claim.Run.Waiting == "" {
		a.log.Info("Started", "attempt", claim.Run.Attempt, "worker", q.worker)
		q.config.Log.Info("Run started", "run", claim.Run.ID, "pipeline", claim.Run.Pipeline, "attempt", claim.Run.Attempt)
	}
	a.settling.Store(claim.InDoubt)
	end := a.supervise(lasting, ctx.Done())
	a.reportFailure(lasting, end)
	end.progress, end.log = new(a.progress()), a.lines.take()

	killpoint.Reach("run.ending")
	if err := a.record(lasting, end); errors.Is(err, store.ErrLeaseLost) {
		q.config.Log.Warn("Stopped a run that another worker has taken over", "run", claim.Run.ID, "pipeline", claim.Run.Pipeline)
	} else if err != nil {
		return err
	}
	return nil
}
