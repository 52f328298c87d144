//go:build bench

package openhub_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	simulated "github.com/spile-hq/spile/server/sandbox/openhub"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/source/openhub"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

// packages is the size of the request that 8 connections read. One connection reads a tenth.
var packages = 10 * contest.Scaled(150)

const (
	latency     = 200 * time.Millisecond
	packageRows = 50
)

func addDestination(t *testing.T, sap *sandboxtest.Sandbox) *simulated.Destination {
	fields := ddic.Structure("ITEM", "DOC NUMC(10); TEXT CHAR(40); WAERS CUKY; AMOUNT CURR(15,2) @WAERS").Fields
	hub, err := sap.OpenHub().Add(simulated.Design{Name: "ZITEMS", Type: simulated.ThirdParty, Fields: fields})
	require.NoError(t, err)
	return hub
}

func load(t *testing.T, hub *simulated.Destination, packages int) *simulated.Request {
	rows := make([][]string, packages*packageRows)
	for i := range rows {
		rows[i] = []string{strconv.Itoa(i), "Item " + strconv.Itoa(i), "EUR", "12.50"}
	}
	request, err := hub.Load(rows, packageRows)
	require.NoError(t, err)
	return request
}

// rate returns the rows per second of a whole run, from its first call to SAP until BW has its status.
// One connection gets a smaller request, and so is not charged with the calls that every run makes:
// its rate is one that no request of any size would beat.
func rate(t *testing.T, route string, connections int) float64 {
	sap := sandboxtest.Start(t, sandbox.Options{})
	hub := addDestination(t, sap)
	link := sourcetest.OpenSAP(t, sap, fmt.Sprint(sap.NativeURL, "&max_calls=", connections), openhub.Kind)
	p := enginetest.New(link, api.PipelineSpec{From: api.From{Object: "openhub:ZITEMS", Options: api.Options{"read_with": route}}})
	// A first request fills the caches of interfaces, as on a server that has run before.
	load(t, hub, 1)
	_, err := p.Run(t.Context())
	require.NoError(t, err)

	sap.Inject(sandbox.Fault{Latency: latency})
	seconds := func(packages int) float64 {
		request, began := load(t, hub, packages), time.Now()
		changes, err := p.Run(t.Context())
		took := time.Since(began)
		require.NoError(t, err)
		require.Len(t, changes, packages*packageRows)
		require.Equal(t, "G", request.Answers()[0].Status)
		require.LessOrEqual(t, sap.Counters().PeakCalls, connections)
		return took.Seconds()
	}
	if connections > 1 {
		return float64(packages*packageRows) / seconds(packages)
	}
	count, fixed := packages/10, seconds(1)
	return float64(count*packageRows) / (seconds(1+count) - fixed)
}

// All four run side by side, since they mostly wait.
func TestEightConnectionsAgainstOne(t *testing.T) {
	var runs sync.WaitGroup
	rates := map[string]*[2]float64{"table": {}, "api": {}}
	for route, pair := range rates {
		for i, connections := range []int{1, 8} {
			runs.Go(func() {
				t.Run(fmt.Sprint(route, " with ", connections), func(t *testing.T) { pair[i] = rate(t, route, connections) })
			})
		}
	}
	runs.Wait()
	rows := packages * packageRows
	at := func(rate float64) time.Duration { return time.Duration(float64(rows) / rate * float64(time.Second)) }
	for _, route := range []string{"table", "api"} {
		require.Positive(t, min(rates[route][0], rates[route][1]))
		contest.Report(t, contest.Line{
			Part: contest.Source, Work: fmt.Sprintf("Open Hub by %s, 8 connections, %s a call", route, latency), Rows: rows, Simulator: contest.Included,
			Result: contest.Result{Wall: at(rates[route][1])}, Peer: contest.Peer{Name: "one connection's rate", Wall: at(rates[route][0]), Target: 7},
		})
	}
}

func TestFromNotificationToFirstRecord(t *testing.T) {
	registry := servertest.Registry()
	registry.Sources = append(registry.Sources, openhub.Kind)
	s := servertest.Start(t, servertest.Options{Config: server.Config{Registry: registry}})
	hub := addDestination(t, s.SAP)
	connection := api.ConnectionSpec{URL: s.SAP.NativeURL, Password: s.SAP.Password, Options: api.Options{"program_id": sandbox.HubProgram}}
	_, err := s.Client.SaveConnection(t.Context(), "bw", api.ConnectionInput{ConnectionSpec: connection})
	require.NoError(t, err)
	_, err = s.Client.SavePipeline(t.Context(), "items", api.PipelineInput{Spec: api.PipelineSpec{
		From: api.From{Connection: "bw", Object: "openhub:ZITEMS"}, To: api.To{Connection: "files", Object: "file:items.csv", Write: "append"}, Mode: api.DeltaMode,
	}})
	require.NoError(t, err)
	require.Eventually(t, func() bool { return s.SAP.Programs().Registered(sandbox.HubProgram) > 0 }, time.Minute, time.Millisecond)
	files := func() int {
		parts, _ := filepath.Glob(filepath.Join(s.FilesRoot(), "items.csv", "*.csv")) // The pattern is sound.
		return len(parts)
	}
	measure := func() time.Duration {
		request, before, began := load(t, hub, 1), files(), time.Now()
		require.NoError(t, s.SAP.Notify(t.Context(), sandbox.HubProgram, request))
		require.Eventually(t, func() bool { return files() > before }, time.Minute, time.Millisecond)
		took := time.Since(began)
		runs, err := s.Client.Runs(t.Context(), api.RunQuery{Pipeline: "items"})
		require.NoError(t, err)
		require.Equal(t, api.RunSucceeded, s.Finish(runs.Items[0], nil).Status)
		return took
	}
	measure()
	for _, delay := range []time.Duration{0, latency} {
		s.SAP.Inject(sandbox.Fault{Latency: delay})
		var times []time.Duration
		for range 3 {
			times = append(times, measure())
		}
		slices.Sort(times)
		contest.Report(t, contest.Line{
			Part: contest.Queue, Work: fmt.Sprintf("From an Open Hub notification to its file, %s a call (median)", delay),
			Result: contest.Result{Wall: times[len(times)/2]}, Simulator: contest.Included,
		})
	}
}
