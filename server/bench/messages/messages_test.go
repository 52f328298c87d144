//go:build bench

// Package messages_test moves header and item tables from Postgres to the plain adapter, and compares
// the rendering with lxml's.
package messages_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sandbox/plain"
	"github.com/spile-hq/spile/server/sap/message"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
	"github.com/spile-hq/spile/server/sink/xi"
	"github.com/spile-hq/spile/server/source/database/postgresdb"
)

const (
	repeats   = 3
	timesLXML = 10
	// linear is the least share of its speed that a load of ten times the size must keep.
	linear = 0.67
)

var (
	messages, items = contest.Scaled(403), contest.Scaled(125_254)

	headerFields = []string{"id", "customer", "name", "ordered", "currency"}
	itemFields   = []string{"pos", "material", "description", "quantity", "unit", "amount", "plant", "delivery"}
)

// shop is a database of orders and a pipeline that sends them.
type shop struct {
	registry *connector.Registry
	database *postgrestest.Database
	spec     api.PipelineSpec
}

func newShop(t *testing.T, scale int) shop {
	s := shop{registry: servertest.Registry(), database: postgrestest.New(t)}
	s.registry.Systems = append(s.registry.Systems, postgres.System)
	s.registry.Sources, s.registry.Sinks = append(s.registry.Sources, postgresdb.Tables), append(s.registry.Sinks, xi.Kind)
	s.database.Exec(fmt.Sprintf(`
		create table orders as select n as id, lpad((n * 7)::text, 10, '0') as customer, 'Müller & Söhne ' || n as name,
			date '2026-01-01' + n %% 365 as ordered, 'EUR'::text as currency from generate_series(1, %[1]d) n;
		create table lines as select (n::bigint * %[1]d / %[2]d)::int + 1 as id, n as pos, 'M-' || lpad((n %% 9973)::text, 8, '0') as material,
			case when n %% 20 = 0 then 'Schraube <M8> für Träger ' else 'Hexagon bolt, zinc plated ' end || n %% 500 as description,
			(n %% 900 / 8.0)::numeric(13, 3) as quantity, 'PCE'::text as unit, (n %% 99991 / 100.0 - 5)::numeric(15, 2) as amount,
			(1000 + n %% 7)::text as plant, date '2026-02-01' + n %% 300 as delivery from generate_series(0, %[2]d - 1) n;
		alter table orders add primary key (id);
		alter table lines add primary key (id, pos);
		analyze orders, lines`, messages*scale, items*scale))
	types, err := message.ParseTypes(fmt.Sprintf("SalesOrder|%s|%s|%s", plain.Namespace, strings.Join(headerFields, " "), strings.Join(itemFields, " ")))
	require.NoError(t, err)
	s.spec = api.PipelineSpec{
		From: api.From{Connection: "shop", Object: "table:orders", Items: &api.Items{Object: "table:lines"}},
		To: api.To{Connection: "pi", Object: "xi:SalesOrder_Out",
			Options: api.Options{"namespace": plain.Namespace, "service": plain.Service, "template": types[0].Template()}},
	}
	return s
}

// send runs the pipeline in a server, and returns the cost of that and of the sandbox.
func (s shop) send(t *testing.T, scale int) contest.Result {
	spile := servertest.Start(t, servertest.Options{Config: server.Config{Registry: s.registry}})
	defer spile.Stop()
	spile.Indexed()
	received, receivedItems := 0, 0
	spile.SAP.PlainAdapter().Define(plain.Interface{Namespace: plain.Namespace, Name: "SalesOrder_Out", Service: plain.Service, Receive: func(m plain.Message) error {
		received, receivedItems = received+1, receivedItems+bytes.Count(m.Body, []byte("<Item>"))
		return nil
	}})
	_, err := spile.Client.Apply(t.Context(), api.Config{Pipelines: map[string]api.PipelineSpec{"orders": s.spec}, Connections: map[string]api.ConnectionSpec{
		"shop": {URL: s.database.URL, Password: postgrestest.Password},
		"pi":   {URL: spile.SAP.URL, Password: spile.SAP.Password, Options: api.Options{"allow_write": "true"}},
	}}, false)
	require.NoError(t, err)
	var run api.Run
	spent := contest.InProcess(t, func() { run = spile.Finish(spile.Client.StartRun(t.Context(), "orders", "")) })
	require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
	require.Len(t, spile.SAP.PlainAdapter().Messages(), messages*scale)
	require.Equal(t, [2]int{messages * scale, items * scale}, [2]int{received, receivedItems})
	return spent
}

func TestFromPostgresToTheAdapterInLinearTime(t *testing.T) {
	once, tenfold := newShop(t, 1).send(t, 1), newShop(t, 10).send(t, 10)
	contest.Report(t, contest.Line{Part: contest.Destination, Work: "XI messages of 310 items, from Postgres", Rows: items, Result: once, Simulator: contest.Included})
	contest.Report(t, contest.Line{
		Part: contest.Destination, Work: "XI messages, ten times as many", Rows: 10 * items, Result: tenfold, Simulator: contest.Included,
		Peer: contest.Peer{Name: "the line above ten times", Wall: 10 * once.Wall, Target: linear},
	})
}

func TestRenderingAgainstLXML(t *testing.T) {
	s := newShop(t, 1)
	link, err := s.registry.Open(connector.Settings{URL: s.database.URL, Password: postgrestest.Password}, connector.Host{})
	require.NoError(t, err)
	defer link.Close()
	kept := new(keeper)
	_, err = engine.Run(t.Context(), engine.Task{Spec: s.spec, From: link, Sink: kept, Target: connector.Target{Write: connector.Append}, Writer: connector.Writer{Run: "1"}})
	require.NoError(t, err)

	layout, err := message.LayoutOf(s.spec.To.Options)
	require.NoError(t, err)
	render := func(emit func(message.Message) error) {
		builder, err := message.NewBuilder(layout, kept.batches[0].Schema, "", emit)
		require.NoError(t, err)
		defer builder.Close()
		for _, b := range kept.batches {
			require.NoError(t, builder.Write(b))
		}
		require.NoError(t, builder.Finish(t.Context()))
	}
	var times []time.Duration
	for range repeats {
		times = append(times, contest.InProcess(t, func() { render(func(message.Message) error { return nil }) }).CPU)
	}
	var ours []byte
	render(func(m message.Message) error { ours = append(ours, m.XML...); return nil })

	theirs, seconds := lxml(t, kept.batches)
	require.Equal(t, sha256.Sum256(theirs), sha256.Sum256(ours), "the messages differ:\n%.600s\n%.600s", theirs, ours)
	contest.Report(t, contest.Line{
		Part: contest.Component, Work: "Grouping and rendering XI messages (CPU time)", Rows: items, Result: contest.Result{Wall: slices.Min(times)},
		Peer: contest.Peer{Name: "lxml", Wall: time.Duration(seconds * float64(time.Second)), Target: timesLXML},
	})
}

func lxml(t *testing.T, batches []*batch.Batch) (xml []byte, seconds float64) {
	names := slices.Concat(headerFields, itemFields)
	rows := [][]string{names}
	for _, b := range batches {
		for row := range b.Len() {
			cells := make([]string, len(names))
			for i, name := range names {
				cells[i] = b.Columns[b.Schema.Index(name)].Text(row)
			}
			rows = append(rows, cells)
		}
	}
	text, err := json.Marshal(rows)
	require.NoError(t, err)
	in, out := filepath.Join(t.TempDir(), "rows.json"), filepath.Join(t.TempDir(), "messages.xml")
	require.NoError(t, os.WriteFile(in, text, 0o600))
	printed := outside.Python(t, "render.py", in, out, strconv.Itoa(len(headerFields)), strconv.Itoa(repeats))
	seconds, err = strconv.ParseFloat(strings.TrimSpace(string(printed)), 64)
	require.NoError(t, err)
	xml, err = os.ReadFile(out)
	require.NoError(t, err)
	return xml, seconds
}
