//go:build interop

package restore

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
	"github.com/spile-hq/spile/server/store/storetest"
)

// lane is a delta pipeline. Its source only gains rows, so one column shows any that is lost or doubled.
type lane struct {
	name   string
	table  *database.Table
	column string
	// arrived returns that column of the destination.
	arrived func() []string
}

// site is an installation with a lane for each method and destination.
type site struct {
	*testing.T
	api      spiletest.Client
	web      *spiletest.Process
	database string
	home     string
	sap      *sandboxtest.Sandbox
	lake     *postgrestest.Database
	lanes    []lane
	growing  []*database.Table
	rounds   int
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s := &site{T: t, database: storetest.URL(t), home: t.TempDir(), lake: postgrestest.New(t)}
	s.sap = sandboxtest.Start(t, sandbox.Options{Catalogue: 1, Rows: map[string]int{"ZBACKLOG": 10}})
	config := api.Config{Pipelines: map[string]api.PipelineSpec{}, Connections: map[string]api.ConnectionSpec{
		"sap":  {URL: s.sap.NativeURL, Password: s.sap.Password, Options: api.Options{"allow_write": "true", "http_url": s.sap.BaseURL}},
		"lake": {URL: s.lake.URL, Password: postgrestest.Password},
	}}
	for _, name := range []string{
		"odp_files", "odp_postgres", "odp_sap", "compare_files", "compare_postgres", "compare_sap",
		"changelog_files", "changelog_postgres", "openhub_files", "openhub_postgres",
	} {
		method, destination, _ := strings.Cut(name, "_")
		l, spec := lane{name: name}, api.PipelineSpec{From: api.From{Connection: "sap"}, Mode: api.DeltaMode}
		s.readFrom(&l, &spec, method)
		s.writeTo(&l, &spec, destination)
		s.lanes, config.Pipelines[name] = append(s.lanes, l), spec
	}
	s.change()
	s.startWeb()
	s.api.MustApply(config)
	return s
}

func (s *site) readFrom(l *lane, spec *api.PipelineSpec, method string) {
	switch method {
	case "changelog":
		l.table, l.column, spec.From.Object = s.backlog(), "DOC_NUMBER", "dso:ZBACKLOG"
	case "openhub":
		l.table, l.column, spec.From.Object = s.sap.OpenHub().Destination(sandbox.LedgerHub).Table, "OHREQUID", "openhub:"+sandbox.LedgerHub
	default:
		l.table, l.column = s.sap.AddTable("Z"+strings.ToUpper(l.name[:min(len(l.name), 15)]), "*EVENT_ID CHAR(10); KIND CHAR(10)"), "EVENT_ID"
		s.growing = append(s.growing, l.table)
		if method == "odp" {
			spec.From.Object, spec.Key = "odp:"+s.sap.AddODP(l.table, hub.ODPOptions{}).Path, []string{l.column}
		} else {
			spec.From.Object, spec.Delta = "table:"+l.table.Name, &api.Delta{Method: "compare"}
		}
	}
}

func (s *site) backlog() *database.Table { return s.sap.Table(s.sap.Company().DSO("ZBACKLOG").Content) }

func (s *site) writeTo(l *lane, spec *api.PipelineSpec, destination string) {
	switch destination {
	case "files":
		spec.To = api.To{Connection: "files", Object: "file:" + l.name + ".csv", Write: "append"}
		l.arrived = func() []string { return s.columnOfFiles(l.name+".csv", l.column) }
	case "postgres":
		spec.To = api.To{Connection: "lake", Object: "table:" + l.name, Write: "append"}
		l.arrived = func() []string {
			return s.lake.Rows(fmt.Sprintf(`SELECT value FROM %s t, json_each_text(to_json(t)) WHERE upper(key) = '%s'`, l.name, l.column))
		}
	default:
		spec.To = api.To{Connection: "sap", Object: "datasource:" + sandbox.EventDataSource}
		l.arrived = func() []string {
			// The lanes share the DataSource, and no two tables have a key in common.
			own := s.column(l.table, l.column)
			return slices.DeleteFunc(s.column(s.sap.Events().PSA, l.column), func(id string) bool { return !slices.Contains(own, id) })
		}
	}
}

func (s *site) column(table *database.Table, name string) (values []string) {
	for row := range table.All() {
		values = append(values, row[table.Type.FieldIndex(name)])
	}
	return values
}

func (s *site) columnOfFiles(folder, name string) (values []string) {
	parts, err := filepath.Glob(filepath.Join(s.home, "files", folder, "*.csv"))
	require.NoError(s, err)
	for _, part := range parts {
		text, err := os.ReadFile(part)
		require.NoError(s, err)
		records, err := csv.NewReader(strings.NewReader(string(text))).ReadAll()
		require.NoError(s, err)
		for _, record := range records[1:] {
			values = append(values, record[slices.Index(records[0], name)])
		}
	}
	return values
}

// change adds rows to every source.
func (s *site) change() {
	s.rounds++
	for n, table := range s.growing {
		require.NoError(s, table.Put([]string{fmt.Sprintf("T%dR%d", n, s.rounds), "NEW"}))
	}
	order := s.backlog().Row(0)
	order[s.backlog().Type.FieldIndex("DOC_NUMBER")] = fmt.Sprint(9000000000 + s.rounds)
	require.NoError(s, s.backlog().Put(order))
	chain, err := s.sap.Chains().Start(sandbox.LedgerHubChain)
	require.NoError(s, err)
	require.NoError(s, chain.Wait(s.Context()))
}

func (s *site) serve(role string, env ...string) *spiletest.Process {
	env = append(env, "SPILE_DATABASE_URL="+s.database, "SPILE_DATA_DIR="+s.home, "SPILE_LISTEN=127.0.0.1:0",
		"SPILE_RETRY_AFTER=100ms", "SPILE_LEASE=4s", spiletest.TokenSetting)
	return spiletest.Start(s, spiletest.Command{Args: []string{"serve", "--role", role}, Env: env})
}

func (s *site) startWeb() {
	s.web = s.serve("web")
	s.api = s.web.Client()
}

func (s *site) startAll() (runs []int64) {
	for _, l := range s.lanes {
		runs = append(runs, s.api.Start(l.name))
	}
	return runs
}

func (s *site) finish(runs []int64) {
	for _, id := range runs {
		s.api.Ends(id, api.RunSucceeded)
	}
}

// stopReason runs a pipeline, and returns why it is paused if it does not succeed.
func (s *site) stopReason(name string) string {
	if run, err := s.api.StartRun(s.Context(), name, ""); err == nil {
		ctx, cancel := context.WithTimeout(s.Context(), spiletest.Patience)
		defer cancel()
		run, err = s.api.Wait(ctx, run.ID, nil)
		require.NoError(s, err)
		if run.Status == api.RunSucceeded {
			return ""
		}
		s.Logf("%s: %+v", name, run.Failure)
	}
	pipeline, err := s.api.Pipeline(s.Context(), name)
	require.NoError(s, err)
	require.NotEmpty(s, pipeline.Paused, "%s neither ran nor paused", name)
	return pipeline.Paused
}
