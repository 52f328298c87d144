package chain_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sap/chain"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

const start, raise = "RSPC_API_CHAIN_START", "RSSM_EVENT_RAISE"

// eachWay runs a test over SOAP on BW 7.5, and over native RFC on BW/4HANA. ZTEST has run once before.
func eachWay(t *testing.T, test func(*testing.T, *sandboxtest.Sandbox, *chain.Client)) {
	for transport, profile := range map[string]sandbox.Profile{"soap": sandbox.BW75, "native": sandbox.BW4} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			s := sandboxtest.Start(t, sandbox.Options{Profile: profile})
			s.Chains().Define(chains.Chain{Name: "ZTEST", Text: "A test"})
			_, err := s.Chains().Start("ZTEST")
			require.NoError(t, err)
			system := sourcetest.OpenSAP(t, s, sourcetest.Transports[transport](s)).System.(*sapsystem.System)
			test(t, s, chain.New(system.RFC(), "E"))
		})
	}
}

func TestARedChainIsFollowedToItsError(t *testing.T) {
	t.Parallel()
	eachWay(t, func(t *testing.T, s *sandboxtest.Sandbox, client *chain.Client) {
		const cause = "the file of rates that was due at six this morning has not come & nobody knows why, &1"
		ctx, loading, fail := t.Context(), make(chan struct{}), make(chan struct{})
		s.Chains().Define(chains.Chain{Name: "/NS/LOAD", Processes: []chains.Process{
			{Type: "DTP_LOAD", Variant: "DTP_1", Run: func(_ context.Context, step *chains.Step) error {
				step.SetInstance("DTPR_7")
				close(loading)
				<-fail
				return errors.New(cause)
			}},
			chains.Pause("ABAP", "NEVER", 0),
		}})
		logID, err := client.Start(ctx, " /ns/load", new(engine.MemoryJournal))
		require.NoError(t, err)
		<-loading
		ended, err := client.Ended(ctx, "/NS/LOAD", logID)
		require.NoError(t, err)
		require.False(t, ended)

		close(fail)
		require.ErrorContains(t, client.Wait(ctx, "/NS/LOAD", logID, time.Millisecond), cause+"; Variant DTP_1 of process DTP_LOAD ended with errors")
		report, err := client.Report(ctx, "/NS/LOAD", logID)
		require.NoError(t, err)
		require.Equal(t, api.ChainRed, report.State)
		require.NotEmpty(t, report.Began)
		require.Equal(t, api.ChainMessage{Level: "info", Key: "ZRSPC 001", Text: "Chain /NS/LOAD started"}, report.Log[0])
		require.Equal(t, api.ChainProcess{Type: "ABAP", Variant: "NEVER", State: api.ChainWaiting}, report.Processes[2])
		require.Equal(t, "DTPR_7", report.Processes[1].Instance)
		require.WithinDuration(t, time.Now(), *report.Processes[1].EndedAt, time.Hour)

		_, err = client.Report(ctx, "/NS/LOAD", "NOSUCHRUN")
		require.True(t, connector.Explain(err, "").NotFound)
		s.DenyTable("*")
		report, err = client.Report(ctx, "/NS/LOAD", logID)
		require.NoError(t, err)
		require.Equal(t, "ZRSPC 001: /NS/LOAD", report.Log[0].Text)
	})
}

func TestChainsAndRunsAreListed(t *testing.T) {
	t.Parallel()
	eachWay(t, func(t *testing.T, s *sandboxtest.Sandbox, client *chain.Client) {
		s.SetClock(time.Date(2020, 2, 29, 23, 0, 1, 0, time.UTC))
		old, err := s.Chains().Start("ZTEST")
		require.NoError(t, err)
		require.NoError(t, old.Wait(t.Context()))
		runs, err := client.Runs(t.Context(), "ZTEST", 5)
		require.NoError(t, err)
		require.Equal(t, []api.ChainRun{{Chain: "ZTEST", LogID: old.LogID, State: api.ChainGreen, Began: "2020-02-29 23:00:01"}}, runs[1:])

		s.Chains().Define(chains.Chain{Name: "ZTEXTLESS"})
		for range 2 {
			listed, err := client.List(t.Context(), "zte*")
			require.NoError(t, err)
			require.Equal(t, []chain.Chain{{Name: "ZTEST", Text: "A test"}, {Name: "ZTEXTLESS"}}, listed)
			_, err = client.Find(t.Context(), "ZTES")
			require.True(t, connector.Explain(err, "").NotFound)
			s.DenyTable("*")
		}
	})
}

func TestAStartWhoseAnswerIsLostIsFoundAgain(t *testing.T) {
	t.Parallel()
	eachWay(t, func(t *testing.T, s *sandboxtest.Sandbox, client *chain.Client) {
		s.Inject(sandbox.Fault{Function: start, DropReply: true})
		journal := new(engine.MemoryJournal)
		for range 2 {
			logID, err := client.Start(t.Context(), "ZTEST", journal)
			require.NoError(t, err)
			require.Len(t, s.Chains().Runs("ZTEST"), 2)
			require.Equal(t, s.Chains().Runs("ZTEST")[1].LogID, logID)
		}
	})
}

func TestAStartThatCannotBeToldIsNeverRepeated(t *testing.T) {
	t.Parallel()
	eachWay(t, func(t *testing.T, s *sandboxtest.Sandbox, client *chain.Client) {
		s.Inject(sandbox.Fault{Function: start, Drop: true, Times: 1})
		journal := new(engine.MemoryJournal)
		refused := func(reason string) {
			t.Helper()
			_, err := client.Start(t.Context(), "ZTEST", journal)
			require.ErrorIs(t, err, chain.ErrUnknown)
			require.ErrorContains(t, err, reason)
			require.Equal(t, client.Patience > 0, errors.Is(err, connector.ErrUndecided))
			require.False(t, connector.Explain(err, "").Passing)
		}
		client.Patience = time.Hour
		refused("no new run")
		client.Patience = 0
		refused("no new run")
		for range 2 {
			_, err := s.Chains().Start("ZTEST")
			require.NoError(t, err)
		}
		refused("2 runs have begun")
		require.Equal(t, 1, s.Counters().Calls[start])

		s.DenyTable(chain.RunTable)
		s.Inject(sandbox.Fault{Function: start, DropReply: true})
		journal = new(engine.MemoryJournal)
		refused("may not read")
		refused("may not read")
		require.Equal(t, 2, s.Counters().Calls[start])
	})
}

func TestARefusedStartMayBeRepeated(t *testing.T) {
	t.Parallel()
	eachWay(t, func(t *testing.T, s *sandboxtest.Sandbox, client *chain.Client) {
		journal, restore := new(engine.MemoryJournal), s.DenyGroup("RSPC_API")
		_, err := client.Start(t.Context(), "ZNEW", journal)
		require.ErrorContains(t, err, "No RFC authorization")
		restore()
		_, err = client.Start(t.Context(), "ZNEW", journal)
		require.ErrorContains(t, err, "BW did not start process chain ZNEW")
		s.Chains().Define(chains.Chain{Name: "ZNEW"})
		_, err = client.Start(t.Context(), "ZNEW", journal)
		require.NoError(t, err)
		require.Len(t, s.Chains().Runs("ZNEW"), 1)
	})
}

func TestAnEventIsRaisedAtMostOnce(t *testing.T) {
	t.Parallel()
	eachWay(t, func(t *testing.T, s *sandboxtest.Sandbox, client *chain.Client) {
		event, journal := api.Event{Name: "z_go", Parameter: "Ärger"}, new(engine.MemoryJournal)
		require.ErrorContains(t, client.Raise(t.Context(), event, journal), "event Z_GO does not exist")
		s.Chains().Define(chains.Chain{Name: "ZMATCH", Event: "Z_GO", EventParameter: "Ärger"})
		s.Chains().Define(chains.Chain{Name: "ZOTHER", Event: "Z_GO", EventParameter: "else"})
		for range 2 {
			require.NoError(t, client.Raise(t.Context(), event, journal))
		}
		require.Len(t, s.Chains().Runs("ZMATCH"), 1)
		require.Empty(t, s.Chains().Runs("ZOTHER"))

		s.Inject(sandbox.Fault{Function: raise, DropReply: true, Times: 1})
		journal = new(engine.MemoryJournal)
		for range 2 {
			err := client.Raise(t.Context(), event, journal)
			require.ErrorIs(t, err, chain.ErrUnknown)
			require.False(t, connector.Explain(err, "").Passing)
		}
		require.Len(t, s.Chains().Raised(), 2)
	})
}
