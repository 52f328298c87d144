package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
)

func TestApplyShowsThenMakesItsChanges(t *testing.T) {
	s := start(t)
	ctx, spec := t.Context(), payments("pay.csv")
	spec.From.Connection = "bw"
	config := api.Config{
		Connections: map[string]api.ConnectionSpec{
			"bw":  {URL: s.SAP.URL, Password: s.SAP.Password},
			"sap": {URL: s.SAP.URL, Description: "${HOME}"},
		},
		Pipelines: map[string]api.PipelineSpec{"pay": spec},
	}
	want := []api.Change{
		{Kind: "connection", Name: "bw", Effect: api.Created, Differences: []api.Difference{
			{Field: "url", After: s.SAP.URL}, {Field: "password", After: "(new secret)"},
		}},
		{Kind: "connection", Name: "sap", Effect: api.Updated, Differences: []api.Difference{{Field: "description", After: "${HOME}"}}},
		{Kind: "pipeline", Name: "pay", Effect: api.Created, Differences: []api.Difference{
			{Field: "from.connection", After: "bw"}, {Field: "from.object", After: "table:ZPAY"},
			{Field: "to.connection", After: "files"}, {Field: "to.object", After: "file:pay.csv"},
		}},
	}
	before := must(s.Client.Export(ctx))
	plan := must(s.Client.Apply(ctx, config, true))
	want[1].Replaces = plan.Changes[1].Replaces
	require.Equal(t, "admin", want[1].Replaces.By)
	require.Equal(t, api.Applied{DryRun: true, Changes: want}, plan)
	require.Equal(t, before, must(s.Client.Export(ctx)))
	require.Equal(t, api.Applied{Changes: want}, must(s.Client.Apply(ctx, config, false)))

	for _, again := range []api.Config{config, must(s.Client.Export(ctx))} {
		for _, change := range must(s.Client.Apply(ctx, again, false)).Changes {
			require.Equal(t, api.Unchanged, change.Effect, change.Name)
		}
	}
	require.EqualValues(t, 1, must(s.Client.Connection(ctx, "bw")).Revision)
	require.Equal(t, api.RunSucceeded, s.Finish(s.Client.StartRun(ctx, "pay", "")).Status, "the export has kept the password")
}

func TestApplyMakesAllChangesOrNone(t *testing.T) {
	s := start(t)
	before := must(s.Client.Export(t.Context()))
	for detail, spoil := range map[string]func(*api.PipelineSpec){
		`there is no connection "dwh"`:   func(p *api.PipelineSpec) { p.To.Connection = "dwh" },
		`cannot be written with "merge"`: func(p *api.PipelineSpec) { p.To.Write = "merge" },
		`"ZPAY" is not an object`:        func(p *api.PipelineSpec) { p.From.Object = "ZPAY" },
		`there is no option "speed"`:     func(p *api.PipelineSpec) { p.From.Options = api.Options{"speed": "high"} },
		`where:`:                         func(p *api.PipelineSpec) { p.Where = "ID ==" },
	} {
		bad := payments("z.csv")
		spoil(&bad)
		_, err := s.Client.Apply(t.Context(), api.Config{
			Connections: map[string]api.ConnectionSpec{"more": {URL: "file:///more"}},
			Pipelines:   map[string]api.PipelineSpec{"a": payments("a.csv"), "z": bad},
		}, false)
		require.Contains(t, requireProblem(t, err, 422, detail).Detail, `pipeline "z": `)
		require.Equal(t, before, must(s.Client.Export(t.Context())))
	}
}
