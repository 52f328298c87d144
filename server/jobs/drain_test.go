package jobs_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/jobs"
)

func TestADrainHandsBackWhatDoesNotFinishInTime(t *testing.T) {
	w := newWorld(t)
	w.read = func(ctx context.Context, _ *system) error { return hang(ctx) }
	stop := w.worker(jobs.Config{Drain: 50 * time.Millisecond})
	id := w.start("p")
	w.until(func() bool { return w.reads.Load() == 1 })
	stop()
	run, err := w.store.Run(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, api.RunQueued, run.Status)
	require.Contains(t, w.log(id), "Queued again: the worker is shutting down")
}

func TestADrainDoesNotWaitForCatalogues(t *testing.T) {
	w := newWorld(t)
	listing := make(chan struct{}, 2)
	w.list = func(ctx context.Context, _ *system) error {
		listing <- struct{}{}
		return hang(ctx)
	}
	stop, stopped := w.worker(jobs.Config{Drain: 2 * patience}), make(chan struct{})
	<-listing
	go func() {
		stop()
		close(stopped)
	}()
	select {
	case <-stopped:
	case <-time.After(patience):
		t.Fatal("the drain waits for a refresh")
	}
}
