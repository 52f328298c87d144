package jobs

import (
	"context"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/server/schedule"
	"github.com/spile-hq/spile/server/store"
)

// StartDue queues one run of each pipeline that is due. Every sweep does this.
func (q *Queue) StartDue(ctx context.Context) error {
	pipelines, err := q.store.DuePipelines(ctx)
	for _, pipeline := range pipelines {
		failure := q.store.Advance(ctx, pipeline, func(tx *store.Store, rule schedule.Rule) error {
			if rule.Continuous {
				q.watch(ctx, pipeline)
				return nil
			}
			_, err := q.StartRun(ctx, tx, store.RunRequest{Pipeline: pipeline, StartedBy: store.Scheduler})
			return err
		})
		// A refusal means that it has just been paused or deleted.
		if failure != nil && !isRefusal(failure) {
			err = errors.Join(err, fmt.Errorf("schedule of %s: %w", pipeline, failure))
		}
	}
	return err
}
