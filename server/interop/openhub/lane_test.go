//go:build interop

package openhub

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/kafka/broker"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/openhub"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sink/kafka/kafkatest"
)

const pipeline = "sales"

// columns end with the amount.
var columns = []string{"OHREQUID", "DATAPAKID", "RECORD", "BILL_NUM", "DOC_CURRCY", "NET_VALUE"}

// route is a kind of system, and a way to read it.
type route struct {
	name    string
	profile sandbox.Profile
	options api.Options
}

var routes = []route{
	{"bw75", sandbox.BW75, nil},
	{"bw75-api", sandbox.BW75, api.Options{"read_with": "api", "sends_stored_amounts": "true"}},
	{"bw4", sandbox.BW4, nil},
}

// lane is one route and one destination, with an SAP system and an installation of their own.
type lane struct {
	*testing.T
	*spiletest.Installation
	// index is the route's place in routes.
	index int
	sap   *sandboxtest.Sandbox
	hub   *openhub.Destination
	spec  api.PipelineSpec
	// read returns what an outside reader finds in the destination, and want is what BW has written.
	read func() []string
	want []string
}

// eachLane runs all lanes at once, whatever -parallel says, since they mostly wait for leases.
func eachLane(t *testing.T, test func(*lane)) {
	var lanes sync.WaitGroup
	shared := sync.OnceValue(func() *broker.Broker { return broker.Start(t, broker.QuickStart) })
	for _, destination := range []string{"files", "kafka"} {
		for i, r := range routes {
			lanes.Go(func() {
				t.Run(destination+"/"+r.name, func(t *testing.T) {
					l := newLane(t, i, sandbox.HubProgram)
					if destination == "kafka" {
						outside.Installed(t, "kafka")
						l.aimAtKafka(shared().Address, r.name)
					}
					l.apply()
					test(l)
				})
			})
		}
	}
	lanes.Wait()
}

// newLane writes to files. Without a program id it is never notified.
func newLane(t *testing.T, index int, program string) *lane {
	r := routes[index]
	l := &lane{T: t, index: index, sap: sandboxtest.Start(t, sandbox.Options{Profile: r.profile})}
	l.Installation, l.hub = spiletest.Install(t, "SPILE_RETRY_AFTER=100ms"), l.sap.OpenHub().Destination(sandbox.SalesHub)
	l.MustApply(api.Config{Connections: map[string]api.ConnectionSpec{
		"bw": {URL: l.sap.NativeURL, Password: l.sap.Password, Options: api.Options{"program_id": program}},
	}})
	l.spec = api.PipelineSpec{
		From: api.From{Connection: "bw", Object: "openhub:" + sandbox.SalesHub, Options: r.options},
		To:   api.To{Connection: "files", Object: "file:sales.csv", Write: "append"}, Mode: api.DeltaMode, Columns: columns,
	}
	l.read = func() (rows []string) {
		parts, err := filepath.Glob(filepath.Join(l.Files, "sales.csv", "*.csv"))
		require.NoError(l, err)
		for _, part := range parts {
			text, err := os.ReadFile(part)
			require.NoError(l, err)
			records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
			require.NoError(l, err)
			for _, record := range records[1:] {
				rows = append(rows, l.line(func(name string) string { return record[slices.Index(records[0], name)] }))
			}
		}
		return rows
	}
	return l
}

func (l *lane) aimAtKafka(address, topic string) {
	l.MustApply(api.Config{Connections: map[string]api.ConnectionSpec{"kafka": {URL: "kafka://" + address}}})
	l.spec.To = api.To{Connection: "kafka", Object: "topic:" + topic, Write: "append"}
	l.read = func() (rows []string) {
		for _, record := range kafkatest.Committed(l, address, topic) {
			var value map[string]json.RawMessage
			require.NoError(l, json.Unmarshal(record.Value, &value))
			rows = append(rows, l.line(func(name string) string { return strings.Trim(string(value[name]), `"`) }))
		}
		return rows
	}
}

func (l *lane) apply() {
	l.MustApply(api.Config{Pipelines: map[string]api.PipelineSpec{pipeline: l.spec}})
}

func (l *lane) line(cell func(name string) string) string {
	cells := make([]string, len(columns))
	for i, name := range columns {
		cells[i] = cell(name)
	}
	amount, ok := new(big.Rat).SetString(cells[len(cells)-1])
	require.True(l, ok, cells)
	cells[len(cells)-1] = amount.RatString()
	return strings.Join(cells, "|")
}

func (l *lane) await(what string, done func() bool) {
	l.Helper()
	for giveUp := time.Now().Add(spiletest.Patience); !done(); time.Sleep(20 * time.Millisecond) {
		require.True(l, time.Now().Before(giveUp), "gave up waiting for "+what)
	}
}

// startChain has BW's chain make a request, and returns once that is written.
func (l *lane) startChain() (*chains.Run, *openhub.Request) {
	before := len(l.hub.Requests())
	run, err := l.sap.Chains().Start(sandbox.SalesHubChain)
	require.NoError(l, err)
	l.await("the request", func() bool { return len(l.hub.Requests()) > before && l.hub.Requests()[before].Finished() })
	rows, err := l.sap.BusinessValues(l.hub.Table.Name)
	require.NoError(l, err)
	for _, row := range rows {
		l.want = append(l.want, l.line(func(name string) string { return row[l.hub.Table.Type.FieldIndex(name)] }))
	}
	return run, l.hub.Requests()[before]
}

func (l *lane) chainEnd(run *chains.Run) error {
	ctx, cancel := context.WithTimeout(l.Context(), spiletest.Patience)
	defer cancel()
	return run.Wait(ctx)
}

// settle waits until a run has begun and none is left, and returns them all, the newest first.
func (l *lane) settle() (runs []api.Run) {
	l.await("the runs to end", func() bool {
		page, err := l.Runs(l.Context(), api.RunQuery{Pipeline: pipeline})
		require.NoError(l, err)
		runs = page.Items
		return len(runs) > 0 && !slices.ContainsFunc(runs, func(run api.Run) bool { return !run.Status.Ended() })
	})
	return runs
}

// requireDelivered requires every row so far exactly once, and only green for the request.
func (l *lane) requireDelivered(chain *chains.Run, request *openhub.Request) {
	l.Helper()
	require.NoError(l, l.chainEnd(chain))
	for _, run := range l.settle() {
		require.Equal(l, api.RunSucceeded, run.Status, "run %d: %+v", run.ID, run.Failure)
	}
	require.Equal(l, slices.Sorted(slices.Values(l.want)), slices.Sorted(slices.Values(l.read())))
	require.Equal(l, l.hub.Type == openhub.ThirdParty, len(request.Answers()) > 0)
	for _, answer := range request.Answers() {
		require.Equal(l, "G", answer.Status)
	}
}
