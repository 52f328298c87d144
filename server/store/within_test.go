package store_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

func TestRunsAndDaysAreNarrowedToTheConnectionsThatEachRunUsed(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), withPipelines(t)
	addConnection(t, s, "erp", nil)
	addConnection(t, s, "lake", nil)
	var revision int64
	commit := store.Commit{Checkpoint: &connector.Checkpoint{Receipt: api.Receipt{Written: 7}}}
	for _, spec := range []api.PipelineSpec{
		{From: api.From{Connection: "bw"}, To: api.To{Connection: "bw"}, Where: "A = \"\x00\" or B = \"\\u0000\""},
		{From: api.From{Connection: "lake"}, To: api.To{Connection: "bw"}},
		{From: api.From{Connection: "bw"}, To: api.To{Connection: "lake"}, After: []api.Action{{RaiseEvent: "DONE", Connection: "erp"}}},
		{From: api.From{Connection: "bw"}, To: api.To{Connection: "lake"}},
	} {
		saved, err := s.SavePipeline(ctx, "moving", api.PipelineInput{Spec: spec, Revision: revision})
		require.NoError(t, err)
		revision = saved.Revision
		for _, outcome := range []store.Outcome{{Status: api.RunSucceeded, Commit: &commit}, {Status: api.RunFailed}} {
			addRun(t, s, "moving")
			release(t, s, claimNext(t, s, "moving"), outcome)
		}
	}
	for _, c := range []struct {
		connections  []string
		runs, failed []int64
		failing      int
	}{
		{[]string{}, nil, nil, 0},
		{[]string{"lake"}, nil, nil, 0},
		{[]string{"bw"}, []int64{2, 1}, []int64{2}, 0},
		{[]string{"bw", "lake"}, []int64{8, 7, 4, 3, 2, 1}, []int64{8, 4, 2}, 1},
		{nil, []int64{8, 7, 6, 5, 4, 3, 2, 1}, []int64{8, 6, 4, 2}, 1},
	} {
		narrowed := s.Within(c.connections)
		require.Equal(t, c.runs, runIDs(t, narrowed, api.RunQuery{}), c.connections)
		require.Equal(t, c.runs, runIDs(t, narrowed, api.RunQuery{Pipeline: "moving"}), c.connections)
		require.Equal(t, c.failed, runIDs(t, narrowed, api.RunQuery{Status: api.RunFailed}), c.connections)
		overview, err := narrowed.Activity(ctx)
		require.NoError(t, err)
		require.Len(t, overview.Failed, c.failing, c.connections)
		each := int64(len(c.failed))
		require.Equal(t, api.Day{Rows: 7 * each, Succeeded: each, Failed: each}, sumOf(overview.Days), c.connections)
	}
}

func TestTheEndOfALogCountsTheLinesBeforeIt(t *testing.T) {
	t.Parallel()
	ctx, s := t.Context(), withPipelines(t, "a")
	run, other := addRun(t, s, "a"), addRun(t, s, "a")
	for i := range 5 {
		require.NoError(t, s.AppendLog(ctx, run.ID, []api.LogLine{{Message: fmt.Sprint(i)}}))
		require.NoError(t, s.AppendLog(ctx, other.ID, []api.LogLine{{Message: "other"}}))
	}
	for count, want := range map[int]string{2: "34 after 3", 5: "01234 after 0", 9: "01234 after 0"} {
		lines, earlier, err := s.EndOfRunLog(ctx, run.ID, count)
		require.NoError(t, err)
		text := ""
		for _, line := range lines {
			text += line.Message
		}
		require.Equal(t, want, fmt.Sprint(text, " after ", earlier))
	}
}
