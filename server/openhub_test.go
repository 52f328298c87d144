package server_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/openhub"
)

var fillSales = api.Action{StartChain: sandbox.SalesHubChain}

// saveSales saves the pipeline "sales", which reads the third-party destination.
func (s chainServer) saveSales(edit func(*api.PipelineSpec)) error {
	spec := aroundLoad("sales", nil, nil)
	spec.From.Object, spec.Mode = "openhub:"+sandbox.SalesHub, api.DeltaMode
	edit(&spec)
	stored, _ := s.Client.Pipeline(s.t.Context(), "sales") // A new one has revision 0.
	return errorOf(s.Client.SavePipeline(s.t.Context(), "sales", api.PipelineInput{Spec: spec, Revision: stored.Revision}))
}

func (s chainServer) runSales(edit func(*api.PipelineSpec)) api.Run {
	require.NoError(s.t, s.saveSales(edit))
	return s.Finish(s.Client.StartRun(s.t.Context(), "sales", ""))
}

func (s chainServer) salesHub() *openhub.Destination {
	return s.SAP.OpenHub().Destination(sandbox.SalesHub)
}

// statuses returns what each request has been told.
func (s chainServer) statuses() (all []string) {
	for i, request := range s.salesHub().Requests() {
		all = append(all, "")
		for _, answer := range request.Answers() {
			all[i] += answer.Status
		}
	}
	return all
}

func TestAChainThatWaitsForThePipelineGetsItsLoadAndOneEvent(t *testing.T) {
	t.Parallel()
	s := withChains(t)
	bw := must(s.Client.Connection(t.Context(), "bw"))
	spec := api.ConnectionSpec{URL: s.SAP.NativeURL, Password: s.SAP.Password, Options: api.Options{"allow_write": "true", "program_id": sandbox.HubProgram}}
	must(s.Client.SaveConnection(t.Context(), "bw", api.ConnectionInput{ConnectionSpec: spec, Revision: bw.Revision}))
	eventually(t, func() bool { return s.SAP.Programs().Registered(sandbox.HubProgram) > 0 })

	run := s.runSales(func(spec *api.PipelineSpec) { spec.Before, spec.After = []api.Action{fillSales}, done })
	require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
	require.EqualValues(t, 120, run.Receipt.Written)
	require.Equal(t, chains.Green, s.SAP.Chains().Runs(sandbox.SalesHubChain)[0].Status())
	require.Equal(t, []string{"G"}, s.statuses())
	woken := s.Finish(runsOf(t, s.Server, "sales")[0], nil)
	require.Equal(t, "notification", woken.StartedBy)
	require.Equal(t, api.RunSucceeded, woken.Status)
	require.Len(t, s.SAP.Chains().Raised(), 1)

	// A request without rows is still news.
	require.NoError(t, s.SAP.Notify(t.Context(), sandbox.HubProgram, must(s.salesHub().Load(nil, 1))))
	require.Equal(t, api.RunSucceeded, s.Finish(runsOf(t, s.Server, "sales")[0], nil).Status)
	require.Len(t, s.SAP.Chains().Raised(), 2)
}

func TestARequestLeftRedIsLoadedBeforeItsChainStartsAgain(t *testing.T) {
	t.Parallel()
	s := withChains(t)
	flow := func(spec *api.PipelineSpec) { spec.Before = []api.Action{fillSales} }
	mend := s.SAP.Inject(sandbox.Fault{Table: s.salesHub().Table.Name, Exception: "DATA_BUFFER_EXCEEDED"})
	require.Equal(t, api.RunFailed, s.runSales(flow).Status)
	mend()
	for _, want := range [][]string{{"RG"}, {"RG", "G"}} {
		run := s.runSales(flow)
		require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
		require.EqualValues(t, 120, run.Receipt.Written)
		require.Equal(t, want, s.statuses())
	}
}

func TestWhatFailsAfterTheLoadLeavesTheRequestGreen(t *testing.T) {
	t.Parallel()
	s := withChains(t)
	// Each chain makes one request, waits for its status, and then does something else.
	define := func(then func(context.Context) error) {
		s.SAP.Chains().Define(chains.Chain{Name: "ZMORE", Processes: []chains.Process{{Type: "DTP_LOAD", Run: func(ctx context.Context, _ *chains.Step) error {
			select {
			case <-must(s.salesHub().Load(nil, 1)).Answered():
			case <-ctx.Done():
			}
			return then(ctx)
		}}}})
	}
	before := func(spec *api.PipelineSpec) { spec.Before, spec.After = []api.Action{{StartChain: "ZMORE"}}, done }
	define(func(context.Context) error { return errors.New("no archive") })
	require.Contains(t, s.runSales(before).Failure.Detail, "no archive")

	define(func(ctx context.Context) error {
		<-ctx.Done()
		return ctx.Err()
	})
	require.NoError(t, s.saveSales(before))
	run := must(s.Client.StartRun(t.Context(), "sales", ""))
	eventually(t, func() bool { return must(s.Client.Run(t.Context(), run.ID)).Committed })
	must(s.salesHub().Load(nil, 1))
	require.Contains(t, s.Finish(run, nil).Failure.Detail, "a second request waits")
	require.Equal(t, []string{"G", "G", ""}, s.statuses())
	require.Empty(t, s.SAP.Chains().Raised())

	run = s.runSales(func(spec *api.PipelineSpec) { spec.After = []api.Action{{RaiseEvent: "Z_NONE"}} })
	require.Contains(t, run.Failure.Detail, "the rows are committed")
	require.Equal(t, []string{"G", "G", "G"}, s.statuses())
}

func TestAContinuousPipelineTakesARequestWithoutANotification(t *testing.T) {
	t.Parallel()
	s := withChains(t)
	requireProblem(t, s.saveSales(func(spec *api.PipelineSpec) { spec.Schedule, spec.Before = "continuous", held }), 422, "too late for steps before the load")
	chain := must(s.SAP.Chains().Start(sandbox.SalesHubChain))
	require.NoError(t, s.saveSales(func(spec *api.PipelineSpec) { spec.Schedule = "continuous" }))
	eventually(t, func() bool { return chain.Status() == chains.Green })
	runs := runsOf(t, s.Server, "sales")
	require.Len(t, runs, 1)
	require.EqualValues(t, 120, s.Finish(runs[0], nil).Receipt.Written)
}
