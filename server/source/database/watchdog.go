package database

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spile-hq/spile/server/connector"
)

// watchdog ends work on which the database stays silent for too long.
type watchdog struct {
	heard, paused atomic.Bool
}

// hear notes a sign of life. It is cheap enough for every row.
func (w *watchdog) hear() {
	if !w.heard.Load() {
		w.heard.Store(true)
	}
}

// excuse does work whose time is not the database's.
func (w *watchdog) excuse(work func() error) error {
	w.paused.Store(true)
	defer w.paused.Store(false)
	return work()
}

func (w *watchdog) watch(ctx context.Context, patience time.Duration, end context.CancelCauseFunc) {
	ticker := time.NewTicker(min(max(patience/8, time.Millisecond), time.Second))
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		paused := w.paused.Load()
		if w.heard.Swap(false) || paused {
			last = time.Now()
		}
		if time.Since(last) > patience {
			end(&connector.Error{
				Origin: connector.InSource, Passing: true, Err: fmt.Errorf("the read stalled: the database sent nothing for %s", patience),
				Advice: "Look in the database for a lock that the session waits for. If the statement is only slow, raise the source's option timeout.",
			})
			return
		}
		if !paused {
			// This limit replaces the run's own, which may be shorter.
			connector.Pulse(ctx)
		}
	}
}

// within does work in a session of its own, under a watchdog.
func (s *source) within(ctx context.Context, patience time.Duration, snapshot bool, work func(context.Context, Session, *watchdog) error) (err error) {
	ctx, end := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		end(nil)
		watching.Wait()
	}()
	dog := new(watchdog)
	watching.Go(func() { dog.watch(ctx, patience, end) })
	session, err := s.Connect(ctx, snapshot)
	if err != nil {
		return err
	}
	defer session.Close()
	dog.hear()
	return work(ctx, session, dog)
}
