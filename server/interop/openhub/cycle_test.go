//go:build interop

// Package openhub runs BW's whole Open Hub cycle against real processes: chain, request,
// notification, read, commit and status, with a kill at each step.
package openhub

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/openhub"
)

func TestMain(m *testing.M) { spiletest.Main(m) }

// begin starts the chain. A table destination notifies nobody, so there a run is asked for.
func (l *lane) begin() (*chains.Run, *openhub.Request) {
	if l.hub.Type == openhub.ThirdParty {
		l.awaitRegistration()
	}
	chain, request := l.startChain()
	if l.hub.Type != openhub.ThirdParty {
		l.Start(pipeline)
	}
	return chain, request
}

func (l *lane) awaitRegistration() {
	l.await("the registration", func() bool { return l.sap.Programs().Registered(sandbox.HubProgram) > 0 })
}

// steps goes through the cycle without harm, and returns its kill points.
func (l *lane) steps() []string {
	worker := l.Worker()
	l.requireDelivered(l.begin())
	worker.Stop()
	steps := worker.Steps()
	require.Subset(l, steps, []string{"engine.wrote", "openhub.read", "engine.committed", "engine.recorded"})
	require.Equal(l, l.hub.Type == openhub.ThirdParty, slices.Contains(steps, "openhub.reported"))
	return steps
}

func (l *lane) kill(step string) {
	l.Log("kill at", step)
	victim := l.Worker(spiletest.KillAt(step))
	chain, request := l.begin()
	require.Equal(l, -1, victim.Wait(), "the worker was not killed")
	if len(request.Answers()) > 0 {
		require.Len(l, l.read(), len(l.want), "BW was told before the commit")
	}
	successor := l.Worker()
	l.requireDelivered(chain, request)
	successor.Stop()
}

// The routes take turns at the steps, so that each destination meets each once.
func TestEveryKillPointOnce(t *testing.T) {
	eachLane(t, func(l *lane) {
		shared := 0
		for _, step := range l.steps() {
			if strings.HasPrefix(step, "openhub.report") {
				if (step == "openhub.reported") == (l.index == 1) {
					l.kill(step)
				}
			} else if shared++; shared%len(routes) == l.index {
				l.kill(step)
			}
		}
	})
}

func TestARepeatedNotificationLoadsNothingTwice(t *testing.T) {
	t.Parallel()
	l := newLane(t, 0, sandbox.HubProgram)
	l.apply()
	l.Worker()
	chain, request := l.begin()
	for range 3 {
		require.NoError(t, l.sap.Notify(t.Context(), sandbox.HubProgram, request))
	}
	l.requireDelivered(chain, request)
	before := len(l.settle())
	require.NoError(t, l.sap.Notify(t.Context(), sandbox.HubProgram, request))
	l.await("one more run", func() bool { return len(l.settle()) > before })
	l.requireDelivered(chain, request)
	require.Len(t, request.Answers(), 1)
}

func TestAMissedNotificationIsMadeUpForByPolling(t *testing.T) {
	t.Parallel()
	l := newLane(t, 0, "")
	l.apply()
	l.Worker()
	for range 2 {
		chain, request := l.startChain()
		require.Error(t, l.sap.Notify(t.Context(), sandbox.HubProgram, request))
		l.Start(pipeline)
		l.requireDelivered(chain, request)
	}
}

func TestARequestStillLockedAtItsNotificationIsTriedAgainAndNeverRed(t *testing.T) {
	t.Parallel()
	l := newLane(t, 1, sandbox.HubProgram)
	l.spec.From.Options = api.Options{"read_with": "api", "sends_stored_amounts": "true", "lock_wait": "0s"}
	l.apply()
	chain, request := l.startChain()
	unlock := request.Lock()
	l.sap.BeforeCall(func(sandbox.Call) {
		if l.sap.Counters().Calls["RSB_API_OHS_DEST_READ_DATA_RAW"] == 2 {
			unlock()
		}
	})
	l.Worker()
	l.awaitRegistration()
	require.NoError(t, l.sap.Notify(t.Context(), sandbox.HubProgram, request))
	l.requireDelivered(chain, request)
	require.True(t, slices.ContainsFunc(l.settle(), func(run api.Run) bool { return run.Attempt == 2 }))
}

func TestAFailedRunTurnsTheRequestRedAndTheNextOneGreen(t *testing.T) {
	t.Parallel()
	l := newLane(t, 0, sandbox.HubProgram)
	l.spec.Where = "NO_SUCH_FIELD = 1"
	l.apply()
	l.Worker()
	chain, request := l.begin()
	require.ErrorContains(t, l.chainEnd(chain), "NO_SUCH_FIELD")
	require.Equal(t, api.RunFailed, l.settle()[0].Status)

	l.spec.Where = ""
	l.apply()
	l.Ends(l.Start(pipeline), api.RunSucceeded)
	require.ElementsMatch(t, l.want, l.read())
	answers := request.Answers()
	require.Len(t, answers, 2)
	require.Equal(t, "RG", answers[0].Status+answers[1].Status)
}

func TestTheProposedPipelineAppendsEachRequestOnce(t *testing.T) {
	t.Parallel()
	l := newLane(t, 0, "")
	proposals, err := l.ProposeMany(t.Context(), api.ProposalRequest{Sources: []api.From{{Connection: "bw", Object: "openhub:" + sandbox.LedgerHub}}})
	require.NoError(t, err)
	l.spec = proposals.Items[0].Spec
	require.Equal(t, "delta append", l.spec.Mode+" "+l.spec.To.Write)
	l.apply()
	l.Worker()
	require.EqualValues(t, l.sap.OpenHub().Destination(sandbox.LedgerHub).Table.Len(), l.Ends(l.Start(pipeline), api.RunSucceeded).Receipt.Written)
	again := l.Ends(l.Start(pipeline), api.RunSucceeded).Receipt
	require.Zero(t, again.Written)
	require.Empty(t, again.Files)
}
