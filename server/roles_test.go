package server_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/servertest"
)

func roleOn(role api.Role, connections ...string) (access api.Access) {
	for _, connection := range connections {
		access.Grant(role, connection)
	}
	return access
}

func clientAs(t *testing.T, s *servertest.Server, access api.Access) *api.Client {
	t.Helper()
	return s.ClientWith(must(s.Client.CreateToken(t.Context(), api.TokenInput{Name: "scoped", Days: 7, Access: access})).Secret)
}

// startWithTwoTeams adds the folder "other", and a second connection to SAP.
func startWithTwoTeams(t *testing.T) *servertest.Server {
	s := start(t)
	must(s.Client.Apply(t.Context(), api.Config{Connections: map[string]api.ConnectionSpec{
		"other": {URL: "file:///other"}, "bw": {URL: s.SAP.URL, Password: s.SAP.Password, Options: api.Options{"allow_write": "true"}},
	}}, false))
	return s
}

func paymentsTo(connection, file string) api.PipelineSpec {
	spec := payments(file)
	spec.To.Connection = connection
	return spec
}

func TestListsHoldOnlyWhatTheCallerMaySeeAndStillPage(t *testing.T) {
	s, ctx := startWithTwoTeams(t), t.Context()
	for _, p := range [][2]string{{"a", "other"}, {"b", "files"}, {"c", "other"}, {"d", "files"}, {"e", "other"}} {
		must(s.Client.SavePipeline(ctx, p[0], api.PipelineInput{Spec: paymentsTo(p[1], p[0]+".csv")}))
		s.Finish(s.Client.StartRun(ctx, p[0], ""))
	}
	must(s.Client.SavePipeline(ctx, "f", api.PipelineInput{Spec: payments("f.csv")}))
	query(t, s, `UPDATE pipelines SET spec = spec::jsonb || '{"after": [{"raise_event": "DONE", "connection": "bw"}]}' WHERE name = 'f'`)
	team := clientAs(t, s, roleOn(operator, "sap", "files"))

	first := must(team.Pipelines(ctx, api.PipelineQuery{Paging: api.Paging{Limit: 1}}))
	second := must(team.Pipelines(ctx, api.PipelineQuery{Paging: api.Paging{Limit: 1, Cursor: first.Next}}))
	require.Equal(t, []string{"b", "d", ""}, []string{first.Items[0].Name, second.Items[0].Name, second.Next})
	newer := must(team.Runs(ctx, api.RunQuery{Status: api.RunSucceeded, Paging: api.Paging{Limit: 1}}))
	older := must(team.Runs(ctx, api.RunQuery{Paging: api.Paging{Limit: 1, Cursor: newer.Next}}))
	require.Equal(t, []string{"d", "b", ""}, []string{newer.Items[0].Pipeline, older.Items[0].Pipeline, older.Next})

	overview := must(team.Overview(ctx))
	var rows, succeeded int64
	for _, day := range overview.Days {
		rows, succeeded = rows+day.Rows, succeeded+day.Succeeded
	}
	require.Equal(t, []int64{2, 6, 2}, []int64{overview.Pipelines, rows, succeeded})
	require.Len(t, overview.Systems, 2)
	exported := must(team.Export(ctx))
	require.Equal(t, []int{2, 2}, []int{len(exported.Connections), len(exported.Pipelines)})

	s.Indexed()
	require.NotEmpty(t, must(team.Search(ctx, api.CatalogQuery{})).Items)
	// The folder lists the files that the runs had written by the time it was indexed.
	for _, entry := range must(clientAs(t, s, roleOn(admin, "other")).Search(ctx, api.CatalogQuery{})).Items {
		require.Equal(t, "other", entry.Connection)
	}

	// A run stays with the connections that it used.
	must(s.Client.SavePipeline(ctx, "a", api.PipelineInput{Spec: payments("a.csv"), Revision: 1}))
	require.Nil(t, must(team.Pipeline(ctx, "a")).LastRun)
	require.Empty(t, must(team.Runs(ctx, api.RunQuery{Pipeline: "a"})).Items)
	requireProblem(t, errorOf(team.Run(ctx, 1)), 403, "every connection of the pipeline")
}

func TestAnAdminOfSomeConnectionsReachesNoFurther(t *testing.T) {
	s, ctx := startWithTwoTeams(t), t.Context()
	must(s.Client.SavePipeline(ctx, "theirs", api.PipelineInput{Spec: paymentsTo("other", "x.csv")}))
	team := clientAs(t, s, roleOn(admin, "sap", "files"))
	refused := func(err error) {
		t.Helper()
		requireProblem(t, err, 403, "your role does not allow")
	}

	for _, change := range []func(*api.PipelineSpec){
		func(spec *api.PipelineSpec) { spec.To.Connection = "other" },
		func(spec *api.PipelineSpec) { spec.Before = []api.Action{{StartChain: "Z", Connection: " bw "}} },
		func(spec *api.PipelineSpec) { spec.Schedule = "after theirs" },
		func(spec *api.PipelineSpec) { spec.StartableBy = "bw" },
	} {
		spec := payments("x.csv")
		change(&spec)
		refused(errorOf(team.SavePipeline(ctx, "mine", api.PipelineInput{Spec: spec})))
		refused(errorOf(team.Apply(ctx, api.Config{Pipelines: map[string]api.PipelineSpec{"mine": spec}}, true)))
	}
	refused(errorOf(team.SavePipeline(ctx, "theirs", api.PipelineInput{Spec: payments("x.csv"), Revision: 1})))

	save := func(name string, spec api.ConnectionSpec) error {
		return errorOf(team.Apply(ctx, api.Config{Connections: map[string]api.ConnectionSpec{name: spec}}, false))
	}
	refused(save("files", api.ConnectionSpec{URL: "file:///other"}))
	refused(save("other", api.ConnectionSpec{URL: "file:///other"}))
	refused(save("new", api.ConnectionSpec{URL: "file:///new"}))
	refused(save("sap", api.ConnectionSpec{URL: s.SAP.URL + "&load_group=PRD", Password: s.SAP.Password}))
	for option, value := range map[string]string{"load_group": "PRD", "max_calls": "64", "record": "other", "program_id": "THEIRS"} {
		refused(save("sap", api.ConnectionSpec{URL: s.SAP.URL, Options: api.Options{option: value}}))
	}
	require.NoError(t, save("sap", api.ConnectionSpec{URL: s.SAP.URL, Password: s.SAP.Password, Description: "Ours", Options: api.Options{"allow_write": "true"}}))

	for _, access := range []api.Access{{Role: viewer}, roleOn(viewer, "sap", "other")} {
		refused(errorOf(team.CreateToken(ctx, api.TokenInput{Name: "more", Access: access})))
	}
	requireProblem(t, errorOf(team.CreateToken(ctx, api.TokenInput{Name: "odd", Access: api.Access{Connections: map[string]api.Role{"sap": "root"}}})), 422, "viewer")
	child := must(team.CreateToken(ctx, api.TokenInput{Name: "child", Days: 365}))
	require.Equal(t, roleOn(admin, "sap", "files"), must(s.ClientWith(child.Secret).Caller(ctx)).Access)
	require.WithinDuration(t, time.Now().AddDate(0, 0, 7), *child.ExpiresAt, 2*time.Hour, "it ends with its maker")
	wider := must(s.Client.CreateToken(ctx, api.TokenInput{Name: "wider", Access: roleOn(viewer, "sap", "other")}))
	require.Len(t, must(team.Tokens(ctx, api.Paging{})).Items, 2)
	for _, id := range []int64{1, wider.ID} {
		requireProblem(t, team.RevokeToken(ctx, id), 404, "no token")
	}
	require.NoError(t, team.RevokeToken(ctx, child.ID))

	require.NoError(t, team.DeleteConnection(ctx, "files"))
	must(s.Client.SaveConnection(ctx, "files", api.ConnectionInput{ConnectionSpec: api.ConnectionSpec{URL: "file:///"}}))
	refused(errorOf(team.Connection(ctx, "files")))
}
