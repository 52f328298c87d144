package jobs

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

const (
	watchPatience = 30 * time.Second
	// restAfterFailure keeps a continuous pipeline that fails from doing so every second.
	restAfterFailure = time.Minute
)

// watches are the questions that continuous pipelines have put to their sources. They take no worker.
type watches struct {
	sync.WaitGroup
	// open holds the names of the pipelines that wait for an answer.
	open sync.Map
}

// watch starts a run if the source has enough for one. It returns at once, so that a slow source holds up no sweep.
func (q *Queue) watch(ctx context.Context, pipeline string) {
	if _, asking := q.watches.open.LoadOrStore(pipeline, true); asking {
		return
	}
	q.watches.Go(func() {
		defer q.watches.open.Delete(pipeline)
		err := q.contain(func() error { return q.startIfReady(ctx, pipeline) })
		if err != nil && !isRefusal(err) && ctx.Err() == nil {
			q.config.Log.Warn("A continuous pipeline could not be looked at", "pipeline", pipeline, "error", err)
		}
	})
}

func (q *Queue) startIfReady(ctx context.Context, name string) error {
	pipeline, err := q.store.Pipeline(ctx, name)
	if err != nil {
		return err
	}
	idle, failed := restAfterFailure, false
	if last := pipeline.LastRun; last != nil {
		if last.EndedAt == nil {
			return nil
		}
		idle, failed = time.Since(*last.EndedAt), last.Status != api.RunSucceeded
	}
	if failed && idle < restAfterFailure {
		return nil
	}
	position, _, err := q.store.SourceState(ctx, name)
	if err != nil {
		return err
	}
	// A source that does not answer gets a run too, which shows the failure to people, or its end.
	if ready, err := q.isReady(ctx, pipeline.Spec, position, idle); !ready && !failed && err == nil {
		return nil
	}
	return q.store.Wake(ctx, name, func(tx *store.Store) error {
		_, err := q.StartRun(ctx, tx, store.RunRequest{Pipeline: name, StartedBy: store.Scheduler})
		return err
	})
}

func (q *Queue) isReady(ctx context.Context, spec api.PipelineSpec, position connector.Position, idle time.Duration) (ready bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, watchPatience)
	defer cancel()
	err = q.Use(ctx, spec.From.Connection, func(from *connector.Link) error {
		source, subject, err := from.Subject(spec.From, spec.Amounts)
		if watcher, ok := connector.Ability[connector.Watcher](source); ok && err == nil {
			ready, err = watcher.Ready(ctx, subject, position, idle)
			return err
		}
		return errors.Join(err, errors.ErrUnsupported)
	})
	return ready, err
}
