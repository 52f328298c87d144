//go:build bench

package queue

import (
	"fmt"
	"net/url"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/store"
)

const (
	startLimit   = 100 * time.Millisecond
	previewLimit = 50 * time.Millisecond
	// live is the connection to the sandbox, and the pipeline that reads from it.
	live = "live"
)

// installation is a server with console, API and workers, and an admin's client of it.
type installation struct {
	spiletest.Client
	process *spiletest.Process
}

func serve(t *testing.T, database string, args ...string) installation {
	process := spiletest.Start(t, spiletest.Command{
		Program: contest.Build(t), Env: []string{spiletest.TokenSetting},
		Args: append([]string{"serve", "--listen", "127.0.0.1:0", "--data-dir", t.TempDir(), "--database-url", database}, args...),
	})
	return installation{process.Client(), process}
}

func TestALargeInstallation(t *testing.T) {
	database, sap := databaseURL(t), sandboxtest.Start(t, sandbox.Options{})
	s := fill(t, database, sap.URL)
	t.Run("places", func(t *testing.T) { measurePlaces(t, s) })
	// The server is to be the only process on the database.
	s.Close()
	server := serve(t, database)
	t.Run("pages", func(t *testing.T) { measurePages(t, server) })
	t.Run("alone", func(t *testing.T) { measureAlone(t, server) })

	_, err := server.Apply(t.Context(), api.Config{
		Connections: map[string]api.ConnectionSpec{live: {URL: sap.URL, Password: sap.Password}},
		Pipelines:   map[string]api.PipelineSpec{live: {From: api.From{Connection: live, Object: "table:T001"}, To: api.To{Connection: "lake0", Object: "file:live.parquet"}}},
	}, false)
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		catalog, err := server.Catalog(t.Context(), live)
		return err == nil && catalog.RefreshedAt != nil && !catalog.Refreshing
	}, 2*time.Minute, 50*time.Millisecond)
	t.Run("starts", func(t *testing.T) { measureStarts(t, server, sap) })
	t.Run("previews", func(t *testing.T) { measurePreviews(t, server) })
}

func measurePlaces(t *testing.T, s *store.Store) {
	places := s.Places(15 * time.Second)
	defer places.Close()
	reportP95(t, "Taking and freeing a place at SAP", repeat(t, 500, timed(func() error {
		place, err := places.Take("sap", 4, false)
		places.Free(place)
		return err
	})), 0, contest.NoSimulator)
}

func measureStarts(t *testing.T, server installation, sap *sandboxtest.Sandbox) {
	var firstCall atomic.Pointer[time.Time]
	sap.BeforeCall(func(sandbox.Call) { firstCall.CompareAndSwap(nil, new(time.Now())) })
	reportP95(t, "Start of a run through the API to its first SAP call", repeat(t, 40, func() (time.Duration, error) {
		firstCall.Store(nil)
		start := time.Now()
		run, err := server.StartRun(t.Context(), live, "")
		for err == nil && !run.Status.Ended() {
			time.Sleep(50 * time.Millisecond)
			run, err = server.Run(t.Context(), run.ID)
		}
		require.NoError(t, err)
		require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
		return firstCall.Load().Sub(start), nil
	}), startLimit, contest.Excluded)
}

// measurePreviews counts the sandbox's time too, so Spile's own share is less.
func measurePreviews(t *testing.T, server installation) {
	b := signIn(t, server, "previewer", api.Access{Role: api.Operator})
	for _, object := range []string{"table:ZBENCH", "dso:ZSALES"} {
		throughAPI := timed(func() error {
			preview, err := server.Preview(t.Context(), api.PreviewRequest{Subject: api.Subject{From: api.From{Connection: live, Object: object}}})
			require.NoError(t, err)
			require.Len(t, preview.Rows, api.DefaultPreviewRows)
			return nil
		})
		repeat(t, 1, throughAPI) // The first reads the metadata.
		reportP95(t, fmt.Sprintf("Preview of %s through the API", object), repeat(t, 40, throughAPI), previewLimit, contest.Included)
		reportP95(t, fmt.Sprintf("Preview of %s in the console", object), repeat(t, 40, func() (time.Duration, error) {
			took, _, err := b.open(page{path: "/object/preview?" + url.Values{"connection": {live}, "object": {object}}.Encode(), shows: "<td"})
			return took, err
		}), previewLimit, contest.Included)
	}
}

func timed(do func() error) func() (time.Duration, error) {
	return func() (time.Duration, error) {
		start := time.Now()
		err := do()
		return time.Since(start), err
	}
}

func repeat(t *testing.T, count int, measure func() (time.Duration, error)) (times []time.Duration) {
	for range contest.Scaled(count) {
		took, err := measure()
		require.NoError(t, err)
		times = append(times, took)
	}
	return times
}

func reportP95(t *testing.T, work string, times []time.Duration, within time.Duration, simulator contest.Simulator) {
	t.Helper()
	slices.Sort(times)
	p95 := times[(len(times)*95+99)/100-1]
	t.Logf("%d times, the best %s and the median %s", len(times), times[0], times[len(times)/2])
	contest.Report(t, contest.Line{Part: contest.Queue, Work: work + ", p95", Result: contest.Result{Wall: p95}, Within: within, Simulator: simulator})
}
