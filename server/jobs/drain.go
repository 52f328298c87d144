package jobs

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

// startWorkers outlasts a restart of the database, and a process that was frozen while it started.
// The workers do not end with ctx.
func (q *Queue) startWorkers(ctx context.Context, client *river.Client[pgx.Tx]) error {
	for waited := time.Duration(0); ; waited += q.beat() {
		err := client.Start(context.WithoutCancel(ctx))
		switch {
		case err == nil:
			return nil
		case waited == 0:
			q.config.Log.Warn("The workers cannot start yet", "error", err)
		case waited > startPatience:
			return fmt.Errorf("start the workers: %w", err)
		}
		if !sleep(ctx, q.beat()) {
			return nil
		}
	}
}

const startPatience = 5 * time.Minute

// drain takes no more runs, gives those under way their time, and hands the rest back.
func (q *Queue) drain(ctx context.Context, client *river.Client[pgx.Tx]) error {
	if q.config.Drain > 0 {
		q.config.Log.Info("Taking no more runs; those under way may finish", "within", q.config.Drain)
		patient, cancel := context.WithTimeout(ctx, q.config.Drain)
		defer cancel()
		if client.Stop(patient) == nil {
			return nil
		}
	}
	return client.StopAndCancel(ctx)
}
