package openhub_test

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/sandbox"
)

const slowCall = 20 * time.Millisecond

func appends(s setup) bool { return s.appends }

func TestF20AHalfWrittenRequestWaitsAndThenComesWhole(t *testing.T) {
	each(t, appends, func(w *world) {
		_, first := w.load(7)
		request, second := w.begin()
		w.delivers(first...)
		rows, rest := w.items(2)
		require.NoError(w, request.Write(rows...))
		request.Finish()
		w.delivers(append(second, rest...)...)
		w.delivers()
	})
}

func TestEachRequestComesOnce(t *testing.T) {
	each(t, nil, func(w *world) {
		w.delivers()
		for _, count := range []int{10, 0, 1} {
			request, want := w.load(count)
			w.delivers(want...)
			w.delivers()
			if w.thirdParty {
				require.Equal(w, "G", statuses(request))
			}
		}
		require.Empty(w, w.warnings())
	})
}

// The numbers pass 9999 here, after which their order as text is wrong.
func TestRequestsComeInOrderWithOneCommitEach(t *testing.T) {
	each(t, appends, func(w *world) {
		var want []string
		for range 9 {
			_, rows := w.load(4)
			want = append(want, rows...)
		}
		var committed []int
		w.Record = func(context.Context, *connector.Checkpoint) error {
			committed = append(committed, len(w.Feed.Rows))
			return nil
		}
		w.delivers(want...)
		require.Equal(w, []int{4, 8, 12, 16, 20, 24, 28, 32, 36}, committed)
		require.EqualValues(w, 36, *w.Feed.Last.Receipt.SourceCount)
	})
}

func TestAFailureAtAnyStepLosesAndRepeatsNothing(t *testing.T) {
	each(t, nil, func(w *world) {
		var want []string
		for step := 1; ; step++ {
			request, rows := w.load(5)
			want = append(want, rows...)
			w.FailAt(step)
			_, err := w.Pipeline.Run(w.Context())
			if len(w.Feed.Rows) < len(want) {
				require.Empty(w, request.Answers(), "green before the commit")
			}
			w.FailAt(0)
			_, again := w.Pipeline.Run(w.Context())
			require.NoError(w, again)
			require.ElementsMatch(w, want, w.plain(w.Changes()))
			if w.thirdParty {
				require.Regexp(w, "^G+$", statuses(request))
			}
			if err == nil {
				require.Greater(w, step, 4)
				return
			}
			require.ErrorIs(w, err, enginetest.ErrCrash)
		}
	})
}

func TestARedRequestHoldsUpLaterOnesUntilItIsRepaired(t *testing.T) {
	each(t, appends, func(w *world) {
		_, first := w.load(2)
		red, second := w.begin()
		red.Fail()
		w.delivers(first...)
		require.Contains(w, w.warnings(), "Request "+red.ID+" is red")
		_, third := w.load(2)
		require.False(w, w.fails("is red, and 1 finished").Pause)
		red.Finish()
		w.delivers(append(second, third...)...)
	})
}

func TestADeletedRequestIsPassedOverWithAWarning(t *testing.T) {
	each(t, nil, func(w *world) {
		w.delivers()
		red, _ := w.begin()
		red.Fail()
		w.delivers()
		red.Delete()
		_, want := w.load(4)
		w.delivers(want...)
		require.Contains(w, w.warnings(), "Request "+red.ID+" was deleted")
	})
}

func TestARequestDeletedAfterItsLoadPausesThePipeline(t *testing.T) {
	each(t, nil, func(w *world) {
		request, want := w.load(4)
		w.delivers(want...)
		request.Delete()
		_, want = w.load(4)
		require.True(w, w.fails("deleted in BW after its rows were loaded").Pause)
		request.Unlist()
		w.choose(w.fails("deleted in BW after its rows were loaded"))
		w.delivers(want...)
	})
}

func TestAnOverwrittenRequestIsNeverSkippedSilently(t *testing.T) {
	t.Parallel()
	for _, s := range []setup{emptied, {semantic: true}, {api: true}, {profile: sandbox.BW4}} {
		w := newWorld(t, s)
		w.delivers()
		lost, _ := w.load(4)
		_, want := w.load(4)
		failure := w.fails("overwritten")
		require.True(t, failure.Pause)
		w.choose(failure)
		w.delivers(want...)
		require.Contains(t, w.warnings(), "Request "+lost.ID+" with 4 rows was left out")
	}
}

func TestARequestOverwrittenDuringItsReadCommitsNothing(t *testing.T) {
	t.Parallel()
	for _, s := range []setup{emptied, {semantic: true}} {
		w := newWorld(t, s)
		w.delivers()
		w.load(6)
		// As many new rows, so that a count alone would not notice.
		rows, _ := w.items(6)
		var once sync.Once
		w.sap.BeforeCall(func(call sandbox.Call) {
			if call.Table == w.hub.Table.Name && len(call.Input.Rows("FIELDS")) > 2 && call.Input.Text("NO_DATA") == "" {
				once.Do(func() {
					_, err := w.hub.Load(rows, 3)
					assert.NoError(t, err)
				})
			}
		})
		require.True(t, w.fails("overwritten").Pause)
	}
}

func TestRowsOfARequestThatBWNoLongerListsStopThePipeline(t *testing.T) {
	t.Parallel()
	w := newWorld(t, appended)
	w.delivers()
	vanished, _ := w.load(4)
	vanished.Unlist()
	w.fails("request " + vanished.ID + " of ZITEMS has rows in the table, but BW does not list it")
	_, want := w.load(2)
	w.choose(w.fails("does not list it"))
	w.delivers(want...)
}

func TestAFirstLoadStartsWithWhatTheTableHoldsAndSaysSo(t *testing.T) {
	each(t, func(s setup) bool { return !s.thirdParty }, func(w *world) {
		var want []string
		for range 4 {
			_, rows := w.load(2)
			if want = append(want, rows...); !w.appends {
				want = rows
			}
		}
		w.delivers(want...)
		if !w.appends {
			require.Contains(w, w.warnings(), "no longer holds the 3 before it")
		}
	})
}

func TestASemanticKeyThatKeepsOldRowsIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, setup{semantic: true, appends: true})
	w.load(2)
	w.load(2)
	require.Contains(t, w.fails("does not say which are whose").Advice, "technical key")
}

func TestMissingRowsAndMissingFirstRecords(t *testing.T) {
	t.Parallel()
	w := newWorld(t, appended)
	_, want := w.load(9)
	first := w.hub.Table.Row(3)
	require.NoError(t, w.hub.Table.Delete(first))
	w.fails("had 9 rows, but only 8 are left")
	first[2] = "0"
	require.NoError(t, w.hub.Table.Put(first))
	w.delivers(want...)
}

func TestAFilterNeitherSpoilsTheCountNorInventsDeletes(t *testing.T) {
	each(t, func(s setup) bool { return !s.semantic }, func(w *world) {
		w.Spec.Where = `WAERS = "EUR"`
		for range 2 {
			_, want := w.load(2)
			w.delivers(want[0])
		}
	})
}

func TestRecordModesAreAppliedInOrder(t *testing.T) {
	t.Parallel()
	for _, api := range []bool{false, true} {
		w := newWorld(t, setup{appends: true, api: api, fields: "DOC CHAR; RECORDMODE CHAR; LEVEL INT4"})
		load := func(rows ...[]string) {
			_, err := w.hub.Load(rows, 2)
			require.NoError(t, err)
		}
		load([]string{"A", "N", "1"}, []string{"B", "N", "1"}, []string{"C", "N", "1"})
		load([]string{"A", "X", "-1"}, []string{"A", "", "2"}, []string{"A", "", "3"}, []string{"B", "R", "-1"}, []string{"C", "", "99"})
		w.Target.Write = connector.Merge
		w.fails("merged by its technical key")
		// The second request is read by the first run too, and must still take back the row that leaves the filter.
		w.Spec.Key, w.Spec.Columns, w.Spec.Where = []string{"DOC"}, []string{"DOC", "LEVEL"}, "LEVEL < 10"
		_, err := w.Pipeline.Run(t.Context())
		require.NoError(t, err)
		require.Equal(t, []string{"A|3"}, w.Merged())
		load([]string{"A", "A", "1"})
		w.fails("additive change")
	}
}

func TestPackagesAreReadInParallelWithinTheLimit(t *testing.T) {
	each(t, func(s setup) bool { return s.thirdParty }, func(w *world) {
		w.delivers()
		_, want := w.load(60)
		w.sap.Inject(sandbox.Fault{Table: w.hub.Table.Name, Latency: slowCall})
		w.sap.Inject(sandbox.Fault{Function: readData, Latency: slowCall})
		w.sap.ResetCounters()
		w.delivers(want...)
		require.True(w, slices.Contains([]int{2, 3, 4}, w.sap.Counters().PeakCalls), "peak %d", w.sap.Counters().PeakCalls)
	})
}
