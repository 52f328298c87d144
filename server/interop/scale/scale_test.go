//go:build interop

// Package scale runs several real processes on one Postgres.
package scale

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
	"github.com/spile-hq/spile/server/store/storetest"
)

func TestMain(m *testing.M) { spiletest.Main(m) }

const (
	callLimit = 4
	// roomyLease outlasts a restart of Postgres on a busy machine.
	roomyLease = "SPILE_LEASE=10s"
)

// bank is a sandbox whose table ZTn has n+1 rows of n+1 euros and a cent, and which can hold their reads up.
type bank struct {
	*sandboxtest.Sandbox
	t      *testing.T
	tables int
	held   sync.RWMutex
}

func newBank(t *testing.T, tables int) *bank {
	b := &bank{Sandbox: sandboxtest.Start(t, sandbox.Options{Catalogue: 1}), t: t, tables: tables}
	for n := range tables {
		var rows [][]string
		for id := range n + 1 {
			rows = append(rows, []string{fmt.Sprint("K", id), "EUR", fmt.Sprint(n+1, ".01")})
		}
		b.AddTable(fmt.Sprint("ZT", n), "*ID CHAR(10); WAERS CUKY; AMOUNT CURR(15,2) @WAERS", rows...)
	}
	// Like a work process in SAP, a call that is held goes on when its caller dies.
	b.BeforeCall(func(call sandbox.Call) {
		if strings.HasPrefix(call.Table, "ZT") {
			b.held.RLock()
			defer b.held.RUnlock()
		}
	})
	return b
}

// hold keeps reads from ending until release is called.
func (b *bank) hold() (release func()) {
	b.held.Lock()
	release = sync.OnceFunc(b.held.Unlock)
	b.t.Cleanup(release)
	return release
}

// awaitCalls waits until so many calls have been under way for a while, as only held ones are.
func (b *bank) awaitCalls(calls int) {
	b.t.Helper()
	steady := 0
	eventually(b.t, func() bool {
		if steady++; b.Counters().ActiveCalls < calls {
			steady = 0
		}
		return steady > 10
	})
}

func (b *bank) config(pipelines int) api.Config {
	config := api.Config{
		Connections: map[string]api.ConnectionSpec{"sap": {URL: b.URL, Password: b.Password}},
		Pipelines:   map[string]api.PipelineSpec{},
	}
	for n := range pipelines {
		config.Pipelines[fmt.Sprint("p", n)] = api.PipelineSpec{
			From: api.From{Connection: "sap", Object: fmt.Sprint("table:ZT", n%b.tables)},
			To:   api.To{Connection: "files", Object: fmt.Sprintf("file:p%d.csv", n), Write: "append"},
		}
	}
	return config
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, spiletest.Patience, 25*time.Millisecond)
}

func TestThreeWorkersRun200PipelinesThroughAKillAndARestartOfPostgres(t *testing.T) {
	t.Parallel()
	const pipelines = 200
	sap, postgres := newBank(t, 20), postgrestest.StartDurable(t)
	spile := spiletest.Install(t, "SPILE_DATABASE_URL="+postgres.URL(), roomyLease, "SPILE_RETRY_AFTER=500ms")
	spile.MustApply(sap.config(pipelines))
	runs := make([]int64, pipelines)
	for n := range runs {
		runs[n] = spile.Start(fmt.Sprint("p", n))
	}
	sap.ResetCounters()

	// The victim starts first, so that it dies with every place taken.
	release := sap.hold()
	victim := spile.Worker()
	sap.awaitCalls(callLimit)
	survivors := spile.Workers(2)
	for _, survivor := range survivors {
		survivor.AwaitStep("engine.opened")
	}
	victim.Kill()
	time.Sleep(time.Second)
	release()
	survivors = append(survivors, spile.Worker())

	spile.Ends(runs[pipelines/3], api.RunSucceeded)
	release = sap.hold()
	sap.awaitCalls(callLimit)
	require.NoError(t, postgres.Restart(t.Context()))
	time.Sleep(time.Second)
	release()

	workers, takenOver := map[string]bool{}, 0
	for n, id := range runs {
		var run api.Run
		eventually(t, func() bool {
			// The API may fail for a moment after the restart.
			run, _ = spile.Run(t.Context(), id)
			return run.Status.Ended()
		})
		require.Equal(t, api.RunSucceeded, run.Status, "%s: %+v", run.Pipeline, run.Failure)
		rows := n%sap.tables + 1
		require.EqualValues(t, rows, run.Receipt.Written, run.Pipeline)
		require.Len(t, run.Receipt.Totals, 1)
		require.Regexp(t, fmt.Sprintf(`^%d\.%02d0*$`, rows*rows, rows), run.Receipt.Totals[0].Sum, run.Pipeline)
		require.Equal(t, run.Receipt.Totals, run.Receipt.ReadBack.Totals, run.Pipeline)
		parts, err := filepath.Glob(filepath.Join(spile.Files, run.Pipeline+".csv", "*.csv"))
		require.NoError(t, err)
		require.Len(t, parts, 1, run.Pipeline)
		text, err := os.ReadFile(parts[0])
		require.NoError(t, err)
		require.Equal(t, rows, strings.Count(string(text), fmt.Sprintf(",EUR,%d.01", rows)), run.Pipeline)
		if workers[run.Worker] = true; run.Attempt > 1 {
			takenOver++
		}
	}
	require.Equal(t, callLimit, sap.Counters().PeakCalls)
	require.GreaterOrEqual(t, takenOver, callLimit)
	require.Len(t, workers, len(survivors))
	for _, survivor := range survivors {
		survivor.Stop()
	}
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

func status(t *testing.T, url string) int {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Close = true
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

func TestSIGTERMLetsRunsFinishAndTakesNoMore(t *testing.T) {
	t.Parallel()
	sap, spile, address := newBank(t, 1), spiletest.Install(t, roomyLease), freeAddress(t)
	spile.MustApply(sap.config(2))
	release := sap.hold()
	worker := spile.Worker("SPILE_DRAIN=5m", "SPILE_LISTEN="+address)
	underWay := spile.Start("p0")
	worker.AwaitStep("engine.opened")
	require.Equal(t, http.StatusOK, status(t, "http://"+address+"/readyz"))

	worker.Terminate()
	worker.Await("Taking no more runs")
	require.Equal(t, http.StatusServiceUnavailable, status(t, "http://"+address+"/readyz"))
	require.Equal(t, http.StatusOK, status(t, "http://"+address+"/healthz"))
	late := spile.Start("p1")
	time.Sleep(time.Second)
	release()
	require.Zero(t, worker.Wait())
	require.Equal(t, 1, spile.Ends(underWay, api.RunSucceeded).Attempt)
	run, err := spile.Run(t.Context(), late)
	require.NoError(t, err)
	require.Equal(t, api.RunQueued, run.Status)
	require.Zero(t, run.Attempt)
}

func TestProcessesStartTogetherOnAnEmptyDatabaseAndShareTheirFiles(t *testing.T) {
	t.Parallel()
	sap, home := newBank(t, 1), t.TempDir()
	env := []string{"SPILE_DATABASE_URL=" + storetest.EmptyURL(t), "SPILE_LISTEN=127.0.0.1:0", spiletest.TokenSetting}
	serve := func(dir string, args ...string) *spiletest.Process {
		return spiletest.Start(t, spiletest.Command{Args: append([]string{"serve", "--data-dir", dir}, args...), Env: env})
	}
	processes := []*spiletest.Process{serve(home, "--role=web"), serve(home, "--role=web"), serve(home, "--role=worker"), serve(home, "--role=worker")}
	one, other := processes[0].Client(), processes[1].Client()
	one.MustApply(sap.config(1))
	run := one.Ends(one.Start("p0"), api.RunSucceeded)
	file, err := other.Download(t.Context(), run.ID, run.Receipt.Files[0].Path)
	require.NoError(t, err)
	defer file.Close()
	text, err := io.ReadAll(file)
	require.NoError(t, err)
	require.Contains(t, string(text), "K0,EUR,1.01")

	elsewhere := t.TempDir()
	stranger := serve(elsewhere, "--role=worker")
	require.Equal(t, 1, stranger.Wait())
	require.Contains(t, stranger.Output(), "master key")
	key, err := os.ReadFile(filepath.Join(home, "master.key"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(elsewhere, "master.key"), key, 0o600))
	stranger = serve(elsewhere, "--role=worker")
	require.Equal(t, 1, stranger.Wait())
	require.Contains(t, stranger.Output(), "is not the work folder")
	require.Contains(t, stranger.Output(), "is not the files folder")
	for _, process := range processes {
		process.Await("Spile is running")
		process.Stop()
	}
	require.Zero(t, serve(elsewhere, "--adopt").Wait())
	serve(elsewhere).Client()
}
