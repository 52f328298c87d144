package openhub_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sandbox"
	simulated "github.com/spile-hq/spile/server/sandbox/openhub"
)

func TestF20HoldsHoweverBWListsAnUnansweredRequest(t *testing.T) {
	t.Parallel()
	for _, listing := range []simulated.Listing{simulated.OverallRunning, simulated.BothRunning, simulated.BothGreen} {
		w := newWorld(t, thirdParty)
		w.hub.Behave(simulated.Quirks{Unanswered: listing})
		if listing == simulated.BothRunning {
			w.Spec.From.Options["trust_end_time"] = "true"
		}
		request, want := w.begin()
		w.delivers()
		w.reportFailure("failed while it is written")
		request.Finish()
		w.reportFailure("failed")
		w.delivers(want...)
		w.delivers()
		require.Equal(t, "RG", statuses(request))
	}
}

func TestAnEndTimeAloneIsNotTrustedButNobodyWaitsUnnoticed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thirdParty)
	w.hub.Behave(simulated.Quirks{Unanswered: simulated.BothRunning})
	w.sap.SetClock(time.Now())
	request, want := w.load(5)
	w.delivers()
	w.sap.Advance(-time.Hour)
	request.Finish()
	w.choose(w.fails("it may be waiting for its status"))
	w.delivers(want...)
	require.Equal(t, "G", statuses(request))
}

func TestF20HoldsIfAnEndTimeIsTrustedWrongly(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thirdParty)
	w.hub.Behave(simulated.Quirks{Unanswered: simulated.BothRunning, StampsEachPackage: true})
	w.delivers()
	w.Spec.From.Options["trust_end_time"] = "true"
	request, want := w.begin()
	w.fails("BW still refuses request")

	// Now BW hands it out, though more is to come.
	request.Finish()
	rows, more := w.items(2)
	write := sync.OnceFunc(func() { require.NoError(t, request.Write(rows...)) })
	w.sap.BeforeCall(func(call sandbox.Call) {
		if call.Function == readData {
			write()
		}
	})
	w.fails("changed after its end time")
	w.delivers(append(want, more...)...)
	rows, _ = w.items(1)
	require.NoError(t, request.Write(rows...))
	require.True(t, w.fails("was loaded with 5 rows since it had an end time, but BW now counts 6").Pause)
}

func TestAMissingGreenIsNotTakenForHeard(t *testing.T) {
	t.Parallel()
	for _, quirks := range []simulated.Quirks{{Unanswered: simulated.BothGreen}, {ListsBlocked: true}} {
		w := newWorld(t, thirdParty)
		w.hub.Behave(quirks)
		request, _ := w.load(2)
		unlock := request.Lock()
		for range 2 {
			_, err := w.Pipeline.Run(t.Context())
			require.ErrorContains(t, err, "BW could not be told")
			_, err = w.hub.Begin()
			require.ErrorContains(t, err, "is not green")
		}
		unlock()
		w.delivers()
		require.Equal(t, "G", statuses(request))
	}
}

func TestARequestThatIsStillRunningAtItsNotificationIsWaitedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thirdParty)
	w.delivers()
	request, want := w.begin()
	w.Spec.From.Options["lock_wait"] = "1m"
	var reads atomic.Int32
	w.sap.BeforeCall(func(call sandbox.Call) {
		if call.Table == "RSBKREQUEST" && reads.Add(1) == 3 {
			request.Finish()
		}
	})
	w.delivers(want...)
}

func TestOnlyAFinishedRequestMakesAContinuousPipelineReady(t *testing.T) {
	t.Parallel()
	w := newWorld(t, appended)
	ready := func() bool {
		source, subject, err := w.From.Subject(w.Spec.From, "")
		require.NoError(t, err)
		is, err := source.(connector.Watcher).Ready(t.Context(), subject, w.Feed.Last.Position, 0)
		require.NoError(t, err)
		return is
	}
	w.delivers()
	_, want := w.load(2)
	require.True(t, ready())
	w.delivers(want...)
	w.begin()
	require.False(t, ready())
	before := w.sap.Counters().Calls["RSB_API_OHS_DEST_GETDETAIL"]
	for range 20 {
		require.False(t, ready())
	}
	require.Less(t, w.sap.Counters().Calls["RSB_API_OHS_DEST_GETDETAIL"], before+5)
}
