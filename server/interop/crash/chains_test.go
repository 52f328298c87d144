//go:build interop

package crash

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

// flow has a pipeline that waits for a chain, appends a file and raises an event, and one that only does the last two.
type flow struct {
	*testing.T
	*spiletest.Installation
	sap *sandboxtest.Sandbox
}

func newFlow(t *testing.T) flow {
	sap := sandboxtest.Start(t, sandbox.Options{})
	sap.AddTable("ZSMALL", "*ID CHAR(2)", []string{"A"}, []string{"B"})
	sap.Chains().Define(chains.Chain{Name: "ZFILL", Processes: []chains.Process{chains.Pause("ABAP", "ZFILL", 100*time.Millisecond)}})
	sap.Chains().DefineEvent("Z_DONE")
	short := api.PipelineSpec{
		From: api.From{Connection: "sap", Object: "table:ZSMALL"}, To: api.To{Connection: "files", Object: "file:out/small.csv", Write: "append"},
		After: []api.Action{{RaiseEvent: "Z_DONE"}},
	}
	whole := short
	short.To.Object, whole.Before = "file:short/small.csv", []api.Action{{StartChain: "ZFILL"}}
	spile := spiletest.Install(t)
	spile.MustApply(api.Config{
		Connections: map[string]api.ConnectionSpec{"sap": {URL: sap.NativeURL, Password: sap.Password, Options: api.Options{"allow_write": "true"}}},
		Pipelines:   map[string]api.PipelineSpec{"whole": whole, "short": short},
	})
	return flow{t, spile, sap}
}

func (f flow) counts(folder string, starts, loads, events int, step string) {
	f.Helper()
	files, err := filepath.Glob(filepath.Join(f.Files, folder, "small.csv", "[^._]*.csv"))
	require.NoError(f, err)
	require.Equal(f, []int{starts, loads, events}, []int{len(f.sap.Chains().Runs("ZFILL")), len(files), len(f.sap.Chains().Raised())}, "starts, loads and events at %s", step)
}

func TestAKillRepeatsNoStartAndLosesNoEvent(t *testing.T) {
	t.Parallel()
	f := newFlow(t)
	rounds := 1
	for _, step := range f.Steps("whole") {
		if step == "chain.sent" || step == "engine.committed" || step == "run.ending" || strings.HasPrefix(step, "action.") {
			rounds++
			f.Crash("whole", step, func() {})
			f.counts("out", rounds, rounds, rounds, step)
		}
	}
	require.Equal(t, 8, rounds)
	f.Replace("whole", "chain.sent", func() {})
	f.counts("out", rounds+1, rounds+1, rounds+1, "a replaced worker")
}

func TestAKillAroundAnEventRepeatsNothing(t *testing.T) {
	t.Parallel()
	f := newFlow(t)
	f.Crash("short", "run.ended", func() { f.counts("short", 0, 1, 0, "the end of the load") })
	f.Crash("short", "action.done", func() {})
	f.counts("short", 0, 2, 2, "action.done")
	for i, step := range []string{"chain.intended", "chain.sent"} {
		victim, id := f.Worker(spiletest.KillAt(step)), f.Start("short")
		victim.Wait()
		successor := f.Worker()
		run := f.Ends(id, api.RunFailed)
		successor.Stop()
		require.True(t, run.Committed)
		require.Contains(t, run.Failure.Detail, "it is unknown whether event Z_DONE was raised")
		f.counts("short", 0, 3+i, 2+i, step)
	}
}

func TestAWorkerThatSleptBeforeItsStartIsNotDoubled(t *testing.T) {
	t.Parallel()
	f := newFlow(t)
	sleeper, id := f.Worker(spiletest.PauseAt("chain.intended")), f.Start("whole")
	sleeper.AwaitStep("chain.intended")
	f.Worker()
	require.Eventually(t, func() bool {
		run, err := f.Client.Run(t.Context(), id)
		return err == nil && run.Waiting != ""
	}, spiletest.Patience, 20*time.Millisecond)
	f.counts("out", 0, 0, 0, "while it sleeps")
	sleeper.Wake()
	f.Ends(id, api.RunSucceeded)
	f.counts("out", 1, 1, 1, "after it woke")
}
