package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/servertest"
)

func filtered(where string) api.PipelineSpec {
	spec := payments("pay.csv")
	spec.Where = where
	return spec
}

func colleague(t *testing.T, s *servertest.Server) *api.Client {
	t.Helper()
	return s.ClientWith(must(s.Client.CreateToken(t.Context(), api.TokenInput{Name: "bob", Days: 1, Access: api.Access{Role: api.Admin}})).Secret)
}

func TestAPipelineKeepsItsVersions(t *testing.T) {
	s := start(t)
	ctx := t.Context()
	must(s.Client.SavePipeline(ctx, "pay", api.PipelineInput{Spec: filtered(`ID > "1"`)}))
	must(colleague(t, s).SavePipeline(ctx, "pay", api.PipelineInput{Spec: filtered(`ID > "2"`), Revision: 1}))
	bobs := []api.Difference{{Field: "where", Before: `ID > "1"`, After: `ID > "2"`}}

	stale := requireProblem(t, errorOf(s.Client.RestorePipeline(ctx, "pay", api.Restoration{Version: 1, Revision: 1})), 409, "has changed since")
	require.Equal(t, &api.Conflict{Revision: 2, Edits: []api.Edit{{By: "bob", At: stale.Conflict.Edits[0].At, Differences: bobs}}}, stale.Conflict)
	requireProblem(t, errorOf(s.Client.RestorePipeline(ctx, "pay", api.Restoration{Version: 9, Revision: 2})), 404, "no version 9")
	require.Equal(t, filtered(`ID > "1"`), must(s.Client.RestorePipeline(ctx, "pay", api.Restoration{Version: 1, Revision: 2})).Spec)

	page := must(s.Client.PipelineVersions(ctx, "pay", api.Paging{Limit: 2}))
	require.Equal(t, api.PipelineVersion{Revision: 2, SavedBy: "bob", SavedAt: page.Items[1].SavedAt, Spec: new(filtered(`ID > "2"`)), Differences: bobs}, page.Items[1])
	rest := must(s.Client.PipelineVersions(ctx, "pay", api.Paging{Cursor: page.Next}))
	require.Len(t, rest.Items, 1)
	require.Contains(t, rest.Items[0].Differences, api.Difference{Field: "from.object", After: "table:ZPAY"})
}

func TestAnExportedFileUndoesNobodysChange(t *testing.T) {
	s := start(t)
	ctx, bob := t.Context(), colleague(t, s)
	must(s.Client.SavePipeline(ctx, "pay", api.PipelineInput{Spec: filtered("")}))
	mine, bobs := must(s.Client.Export(ctx)), must(bob.Export(ctx))
	apply := func(by *api.Client, file api.Config, where string) (*api.Edit, error) {
		file.Pipelines["pay"] = filtered(where)
		applied, err := by.Apply(ctx, file, false)
		if err != nil {
			return nil, err
		}
		return applied.Changes[len(applied.Changes)-1].Replaces, nil
	}
	require.Nil(t, must(apply(s.Client, mine, `ID > "1"`)))
	require.Nil(t, must(apply(s.Client, mine, `ID > "2"`)), "a file can be edited and applied again")

	refused := requireProblem(t, errorOf(apply(bob, bobs, `ID > "3"`)), 409, `pipeline "pay": the file was exported at revision 1, and admin at`)
	require.Len(t, refused.Conflict.Edits, 2)
	requireProblem(t, errorOf(bob.Apply(ctx, bobs, true)), 409, "saved revision 3")
	require.Equal(t, "admin", must(bob.ForceApply(ctx, bobs, false)).Changes[2].Replaces.By)
	requireProblem(t, errorOf(apply(s.Client, mine, `ID > "2"`)), 409, "bob at")
	require.Nil(t, must(apply(s.Client, mine, `ID > "3"`)), "a file that changes nothing undoes nothing")

	// One's own change in the console is no more in the file than another's.
	must(bob.SavePipeline(ctx, "pay", api.PipelineInput{Spec: filtered(`ID > "4"`), Revision: 4}))
	requireProblem(t, errorOf(apply(bob, bobs, `ID > "3"`)), 409, "saved revision 5")

	mine.BasedOn = nil
	require.Equal(t, "bob", must(apply(s.Client, mine, `ID > "5"`)).By, "a plain file wins, and says over whom")
	require.Nil(t, must(apply(s.Client, mine, `ID > "6"`)))
	bobs.BasedOn = map[string]string{"pipeline/pay": "1@elsewhere"}
	require.Equal(t, "admin", must(apply(bob, bobs, `ID > "7"`)).By, "so does the export of another installation")
}
