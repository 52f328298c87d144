package server_test

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/source/chain"
	"github.com/spile-hq/spile/server/source/openhub"
)

// chainServer has one worker, the connection "bw" that may write, and the chain ZHELD, which ends
// as the value that is sent to it says.
type chainServer struct {
	*servertest.Server
	t    *testing.T
	ends chan error
}

func withChains(t *testing.T) chainServer {
	t.Helper()
	registry := servertest.Registry()
	registry.Sources = append(registry.Sources, chain.Kind, openhub.Kind)
	config := server.Config{Registry: registry}
	config.Workers, config.RetryAfter = 1, 10*time.Millisecond
	s := chainServer{servertest.Start(t, servertest.Options{Config: config}), t, make(chan error, 1)}
	spec := api.ConnectionSpec{URL: s.SAP.NativeURL, Password: s.SAP.Password, Options: api.Options{"allow_write": "true"}}
	_, err := s.Client.SaveConnection(t.Context(), "bw", api.ConnectionInput{ConnectionSpec: spec})
	require.NoError(t, err)
	s.SAP.Chains().DefineEvent("Z_DONE")
	s.SAP.Chains().Define(chains.Chain{Name: "ZHELD", Processes: []chains.Process{{Type: "ABAP", Variant: "ZWORK", Run: func(ctx context.Context, _ *chains.Step) error {
		select {
		case err := <-s.ends:
			return err
		case <-ctx.Done():
			return ctx.Err()
		}
	}}}})
	return s
}

func aroundLoad(name string, before, after []api.Action) api.PipelineSpec {
	return api.PipelineSpec{
		From: api.From{Connection: "bw", Object: "table:T000"}, To: api.To{Connection: "files", Object: "file:" + name + "/clients.csv", Write: "append"},
		Before: before, After: after,
	}
}

func (s chainServer) start(name string, before, after []api.Action) (api.Run, error) {
	s.t.Helper()
	_, err := s.Client.SavePipeline(s.t.Context(), name, api.PipelineInput{Spec: aroundLoad(name, before, after)})
	require.NoError(s.t, err)
	return s.Client.StartRun(s.t.Context(), name, "")
}

func (s chainServer) waitsForChain(run api.Run, err error) api.Run {
	s.t.Helper()
	require.NoError(s.t, err)
	for run.Waiting != "process chain ZHELD" {
		require.False(s.t, run.Status.Ended(), "%+v", run.Failure)
		time.Sleep(20 * time.Millisecond)
		run, err = s.Client.Run(s.t.Context(), run.ID)
		require.NoError(s.t, err)
	}
	return run
}

var held, done = []api.Action{{StartChain: "zheld"}}, []api.Action{{RaiseEvent: "Z_DONE", Parameter: "sales"}}

func TestARunWaitsForItsChainWithoutAWorker(t *testing.T) {
	t.Parallel()
	s := withChains(t)
	s.SAP.Inject(sandbox.Fault{Function: "RSPC_API_CHAIN_START", DropReply: true})
	s.SAP.Inject(sandbox.Fault{Function: "RSPC_API_CHAIN_GET_STATUS", Drop: true, Times: 2})
	run := s.waitsForChain(s.start("flow", held, done))
	require.Equal(t, api.RunSucceeded, s.Finish(s.start("other", nil, nil)).Status)
	require.Nil(t, run.Receipt)
	require.Empty(t, s.SAP.Chains().Raised())

	s.ends <- nil
	run = s.Finish(run, nil)
	require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
	require.Positive(t, run.Receipt.Written)
	require.Equal(t, run.Receipt.Written, run.Progress.Written)
	require.Empty(t, run.Waiting)
	require.LessOrEqual(t, run.Attempt, 3, "a look at the chain is no attempt")
	started := s.SAP.Chains().Runs("ZHELD")
	require.Len(t, started, 1)
	require.Equal(t, []api.ChainRunRef{{ChainRef: api.ChainRef{Connection: "bw", Chain: "ZHELD"}, LogID: started[0].LogID}}, run.Chains)
	require.Equal(t, []chains.Event{{Name: "Z_DONE", Parameter: "sales"}}, s.SAP.Chains().Raised())
}

func TestAChainBeforeTheLoadCanStopTheRun(t *testing.T) {
	t.Parallel()
	s := withChains(t)
	s.ends <- errors.New("no rates today")
	red := s.Finish(s.start("red", held, done))
	require.Contains(t, red.Failure.Detail, "no rates today")
	late := s.Finish(s.start("late", []api.Action{{StartChain: "ZHELD", Timeout: "1ms"}}, done))
	require.Contains(t, late.Failure.Detail, "has not ended within 1ms")
	cancelled := s.Finish(s.Client.CancelRun(t.Context(), s.waitsForChain(s.start("cancelled", held, done)).ID))
	require.Equal(t, api.RunCancelled, cancelled.Status)
	for _, run := range []api.Run{red, late, cancelled} {
		require.Nil(t, run.Receipt)
		require.Empty(t, run.Waiting)
	}
	require.Empty(t, s.SAP.Chains().Raised())

	require.Equal(t, api.RunSucceeded, s.Finish(s.start("unheeding", []api.Action{{StartChain: "ZHELD", Wait: new(false)}}, nil)).Status)
	require.Len(t, s.SAP.Chains().Runs("ZHELD"), 4)
}

func TestALoadStandsWhateverComesAfterIt(t *testing.T) {
	t.Parallel()
	s := withChains(t)
	run := s.waitsForChain(s.start("flow", nil, append(held, done...)))
	require.True(t, run.Committed)
	s.SAP.DenyTable("T000")
	s.SAP.Inject(sandbox.Fault{Function: "RSSM_EVENT_RAISE", DropReply: true})
	s.ends <- nil
	ended := s.Finish(run, nil)
	require.Equal(t, api.RunFailed, ended.Status)
	require.Contains(t, ended.Failure.Detail, "the rows are committed, but a step after the load failed: it is unknown whether event Z_DONE was raised")
	require.True(t, ended.Committed)
	require.Equal(t, run.Receipt, ended.Receipt)
	require.Len(t, s.SAP.Chains().Raised(), 1)
}

func TestStepsAroundALoadLeaveADeltaAlone(t *testing.T) {
	t.Parallel()
	s := withChains(t)
	spec := aroundLoad("delta", nil, nil)
	spec.Mode, spec.Delta = api.DeltaMode, &api.Delta{Method: "compare"}
	var revision int64
	for _, after := range [][]api.Action{nil, done, nil} {
		spec.After = after
		saved, err := s.Client.SavePipeline(t.Context(), "delta", api.PipelineInput{Spec: spec, Revision: revision})
		require.NoError(t, err)
		run := s.Finish(s.Client.StartRun(t.Context(), "delta", ""))
		require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
		require.Equal(t, revision == 0, run.Receipt.Written > 0)
		revision = saved.Revision
	}
	require.Len(t, s.SAP.Chains().Raised(), 1)
}

func TestStepsAroundALoadAreChecked(t *testing.T) {
	t.Parallel()
	s := withChains(t)
	for want, action := range map[string]api.Action{
		"either a chain":                {StartChain: "A", RaiseEvent: "B"},
		"only an event has a parameter": {StartChain: "A", Parameter: "p"},
		"only a chain can be waited":    {RaiseEvent: "B", Wait: new(true)},
		"only a step that waits":        {StartChain: "A", Wait: new(false), Timeout: "1h"},
		"such as 90m":                   {StartChain: "A", Timeout: "-1h"},
		"names no process chain":        {StartChain: "Z*"},
		"does not allow writing":        {RaiseEvent: "B", Connection: servertest.SAPConnection},
		"have no process chains":        {RaiseEvent: "B", Connection: "files"},
		"there is no connection":        {RaiseEvent: "B", Connection: "gone"},
	} {
		_, err := s.Client.SavePipeline(t.Context(), "bad", api.PipelineInput{Spec: aroundLoad("bad", nil, []api.Action{done[0], action})})
		problem, ok := errors.AsType[*api.Problem](err)
		require.True(t, ok, want)
		require.Contains(t, problem.Detail, want)
		require.Equal(t, "after[1]", problem.Field)
	}

	spec := aroundLoad("other", nil, []api.Action{{RaiseEvent: "Z_DONE", Connection: "bw"}})
	spec.From.Connection = servertest.SAPConnection
	_, err := s.Client.SavePipeline(t.Context(), "other", api.PipelineInput{Spec: spec})
	require.NoError(t, err)
	require.ErrorContains(t, s.Client.DeleteConnection(t.Context(), "bw"), "such as other")
	readOnly := api.ConnectionInput{ConnectionSpec: api.ConnectionSpec{URL: s.SAP.NativeURL, Password: s.SAP.Password}, Revision: 1}
	_, err = s.Client.SaveConnection(t.Context(), "bw", readOnly)
	require.NoError(t, err)
	run := s.Finish(s.Client.StartRun(t.Context(), "other", ""))
	require.Contains(t, run.Failure.Detail, "does not allow writing")
	require.Nil(t, run.Receipt)
}

func TestChainsAndEventsThroughTheAPI(t *testing.T) {
	t.Parallel()
	s, ctx := withChains(t), t.Context()
	s.Indexed()
	found, err := s.Client.Search(ctx, api.CatalogQuery{Connection: servertest.SAPConnection, Kind: "chain", Text: "exchange rates"})
	require.NoError(t, err)
	require.Len(t, found.Items, 1)
	require.Equal(t, "chain:ZRATES", found.Items[0].Object)

	readOnly := api.ChainRef{Connection: servertest.SAPConnection, Chain: "ZHELD"}
	_, err = s.Client.StartChain(ctx, readOnly, "")
	require.ErrorContains(t, err, "does not allow writing")

	var starts sync.WaitGroup
	refs, errs := make([]api.ChainRunRef, 3), make([]error, 3)
	for i := range refs {
		starts.Go(func() {
			refs[i], errs[i] = s.Client.StartChain(ctx, api.ChainRef{Connection: "bw", Chain: "zheld"}, "once")
		})
	}
	starts.Wait()
	require.NoError(t, errors.Join(errs...))
	require.Equal(t, []api.ChainRunRef{refs[0], refs[0], refs[0]}, refs)
	s.ends <- nil
	require.NoError(t, s.SAP.Chains().Runs("ZHELD")[0].Wait(ctx))
	report, err := s.Client.ChainRun(ctx, refs[0])
	require.NoError(t, err)
	require.Equal(t, api.ChainGreen, report.State)
	described, err := s.Client.Chain(ctx, readOnly)
	require.NoError(t, err)
	require.Equal(t, []api.ChainRun{report.ChainRun}, described.Runs)
	require.NotNil(t, described.NoStart)

	event := api.EventRequest{Connection: "bw", Event: api.Event{Name: "z_done"}}
	for _, key := range []string{"a", "a", "b", ""} {
		_, err = s.Client.RaiseEvent(ctx, event, key)
		require.NoError(t, err)
	}
	require.Len(t, s.SAP.Chains().Raised(), 3)
	s.SAP.Inject(sandbox.Fault{Function: "RSSM_EVENT_RAISE", DropReply: true})
	_, err = s.Client.RaiseEvent(ctx, event, "")
	problem, _ := errors.AsType[*api.Problem](err)
	require.Equal(t, http.StatusUnprocessableEntity, problem.Status, "a status that proxies repeat")
}
