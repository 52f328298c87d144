package jobs

import (
	"context"
	"errors"

	"github.com/spile-hq/spile/server/store"
)

// Wake makes a pipeline run because its source has new data; see [store.Store.Wake]. It returns the
// run that it has queued, or 0.
func (q *Queue) Wake(ctx context.Context, db *store.Store, pipeline string) (run int64, err error) {
	err = db.Wake(ctx, pipeline, func(tx *store.Store) (err error) {
		run, err = q.startWoken(ctx, tx, pipeline)
		return err
	})
	return run, err
}

func (q *Queue) startWoken(ctx context.Context, tx *store.Store, pipeline string) (int64, error) {
	run, err := q.StartRun(ctx, tx, store.RunRequest{Pipeline: pipeline, StartedBy: store.Notification})
	return run.ID, err
}

// wakeResumed runs the pipelines whose notification came while they were paused or switched off.
func (q *Queue) wakeResumed(ctx context.Context) error {
	pipelines, err := q.store.WokenPipelines(ctx)
	for _, pipeline := range pipelines {
		failure := q.store.WakeAgain(ctx, pipeline, func(tx *store.Store) error {
			_, err := q.startWoken(ctx, tx, pipeline)
			return err
		})
		if !isRefusal(failure) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Process returns the name by which runs know this process.
func (q *Queue) Process() string { return q.worker }
