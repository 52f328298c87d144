package store_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
	"github.com/spile-hq/spile/server/store/storetest"
)

func withPipelines(t *testing.T, names ...string) *store.Store {
	t.Helper()
	s := storetest.New(t)
	addConnection(t, s, "bw", nil)
	for _, name := range names {
		addPipeline(t, s, name)
	}
	return s
}

func addRun(t *testing.T, s *store.Store, pipeline string) api.Run {
	t.Helper()
	run, err := s.AddRun(t.Context(), store.RunRequest{Pipeline: pipeline})
	require.NoError(t, err)
	return run
}

func claimNext(t *testing.T, s *store.Store, pipeline string) store.Claim {
	t.Helper()
	var next int64
	require.NoError(t, s.Dispatch(t.Context(), pipeline, time.Minute, func(_ *store.Store, run int64) (int64, error) {
		next = run
		return 1, nil
	}))
	claim, err := s.ClaimRun(t.Context(), next, 1, "test", time.Minute)
	require.NoError(t, err)
	return claim
}

func release(t *testing.T, s *store.Store, claim store.Claim, outcome store.Outcome) {
	t.Helper()
	require.NoError(t, s.Release(t.Context(), claim.Writer, func(store.Claim) store.Outcome { return outcome }))
}

// runIDs goes through a list in pages of two.
func runIDs(t *testing.T, s *store.Store, query api.RunQuery) (ids []int64) {
	t.Helper()
	for query.Limit = 2; ; {
		page, err := s.Runs(t.Context(), query)
		require.NoError(t, err)
		for _, run := range page.Items {
			ids = append(ids, run.ID)
		}
		if query.Cursor = page.Next; page.Next == "" {
			return ids
		}
	}
}

func sumOf(days []api.Day) (sum api.Day) {
	for _, day := range days {
		sum.Rows, sum.Succeeded, sum.Failed = sum.Rows+day.Rows, sum.Succeeded+day.Succeeded, sum.Failed+day.Failed
	}
	return sum
}

func TestAReplacedWorkerIsRefusedEverything(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), withPipelines(t, "a")
	addRun(t, s, "a")
	old := claimNext(t, s, "a")
	require.NoError(t, s.RecordJournal(ctx, old.Writer, store.SinkJournal, json.RawMessage(`{"by": "old"}`)))
	release(t, s, old, store.Outcome{Status: api.RunQueued})
	current := claimNext(t, s, "a")
	require.Greater(t, current.Writer.Epoch, old.Writer.Epoch)
	require.Equal(t, old.Writer.Run, current.Writer.Run)

	_, err := s.Heartbeat(ctx, old.Writer, time.Minute, api.Progress{})
	require.ErrorIs(t, err, store.ErrLeaseLost)
	require.ErrorIs(t, s.BeginCommit(ctx, old.Writer), store.ErrLeaseLost)
	require.ErrorIs(t, s.RecordJournal(ctx, old.Writer, store.SinkJournal, json.RawMessage(`1`)), store.ErrLeaseLost)
	require.ErrorIs(t, s.Release(ctx, old.Writer, nil), store.ErrLeaseLost)

	entry, err := s.ReadJournal(ctx, current.Writer, store.SinkJournal)
	require.NoError(t, err)
	require.JSONEq(t, `{"by": "old"}`, string(entry))
	entry, err = s.ReadJournal(ctx, current.Writer, store.SourceJournal)
	require.NoError(t, err)
	require.Nil(t, entry)
}

func TestACancelThatComesFirstPreventsTheCommit(t *testing.T) {
	t.Parallel()
	s := withPipelines(t, "a")
	run := addRun(t, s, "a")
	claim := claimNext(t, s, "a")
	run, err := s.CancelRun(t.Context(), run.ID)
	require.NoError(t, err)
	require.True(t, run.Cancelling)
	require.ErrorIs(t, s.BeginCommit(t.Context(), claim.Writer), store.ErrCancelled)
}

func TestAnIdempotencyKeyGivesTheSameRun(t *testing.T) {
	t.Parallel()
	s := withPipelines(t, "a")
	request := store.RunRequest{Pipeline: "a", IdempotencyKey: "k"}
	first, err := s.AddRun(t.Context(), request)
	require.NoError(t, err)
	require.NoError(t, s.PausePipeline(t.Context(), "a", "look"))
	second, err := s.AddRun(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, first, second)
	_, err = s.AddRun(t.Context(), store.RunRequest{Pipeline: "a"})
	require.ErrorIs(t, err, store.ErrConflict)
	require.ErrorIs(t, s.DeletePipeline(t.Context(), "a"), store.ErrConflict)
}

func TestListsAndOverviewFollowTheRuns(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), withPipelines(t, "a", "b", "idle")
	succeeded := store.Outcome{Status: api.RunSucceeded, Commit: &store.Commit{Checkpoint: &connector.Checkpoint{Receipt: api.Receipt{Written: 7}}}}
	failed := store.Outcome{Status: api.RunFailed, Failure: &api.Failure{Detail: "bad \x00 value"}}
	for i, outcome := range []store.Outcome{failed, succeeded, succeeded, failed} {
		pipeline := []string{"a", "b"}[i%2]
		addRun(t, s, pipeline)
		release(t, s, claimNext(t, s, pipeline), outcome)
	}
	addRun(t, s, "a")

	ids := func(query api.RunQuery) []int64 { return runIDs(t, s, query) }
	require.Equal(t, []int64{5, 4, 3, 2, 1}, ids(api.RunQuery{}))
	require.Equal(t, []int64{5, 3, 1}, ids(api.RunQuery{Pipeline: "a"}))
	require.Equal(t, []int64{4, 1}, ids(api.RunQuery{Status: api.RunFailed}))
	require.Equal(t, []int64{2}, ids(api.RunQuery{Pipeline: "b", Status: api.RunSucceeded}))
	require.Empty(t, ids(api.RunQuery{Pipeline: "idle"}))

	pipelines, err := s.Pipelines(ctx, api.PipelineQuery{})
	require.NoError(t, err)
	require.EqualValues(t, 5, pipelines.Items[0].LastRun.ID)
	require.Equal(t, failed.Failure, pipelines.Items[1].LastRun.Failure)
	require.Nil(t, pipelines.Items[2].LastRun)

	overview, err := s.Activity(ctx)
	require.NoError(t, err)
	require.Len(t, overview.Active, 1)
	require.Len(t, overview.Failed, 1)
	require.EqualValues(t, 4, overview.Failed[0].ID)
	require.Len(t, overview.Days, 14)
	require.Equal(t, api.Day{Rows: 14, Succeeded: 2, Failed: 2}, sumOf(overview.Days))
}
