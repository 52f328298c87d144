package server_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/servertest"
)

func download(t *testing.T, s *servertest.Server, run api.Run, path string) string {
	t.Helper()
	require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
	content, err := s.Client.Download(t.Context(), run.ID, path)
	require.NoError(t, err)
	defer content.Close()
	return string(must(io.ReadAll(content)))
}

func TestFromTheCatalogueToAParquetFile(t *testing.T) {
	s := start(t)
	ctx, sales := t.Context(), subject("dso:ZSALES")
	require.Nil(t, s.Indexed().Failure)
	entry := must(s.Client.Search(ctx, api.CatalogQuery{Kind: "dso", Text: "zsales"})).Items[0]
	require.Equal(t, "dso:ZSALES", entry.Object)
	area := entry.Path[len(entry.Path)-1].Name
	require.True(t, slices.ContainsFunc(must(s.Client.Folders(ctx, "sap", "dso")), func(f api.Folder) bool { return f.Name == area }))

	object := must(s.Client.Object(ctx, sales))
	require.Equal(t, entry.Description, object.Description)
	require.Len(t, must(s.Client.Preview(ctx, api.PreviewRequest{Subject: sales})).Rows, api.DefaultPreviewRows)
	schema := must(s.Client.Schema(ctx, api.SchemaRequest{Subject: sales, Format: "avro"}))
	require.Equal(t, "zsales.avsc", schema.Name)
	require.Contains(t, string(schema.Content), object.Fields[0].Name)

	run := s.Finish(s.Client.Extract(ctx, api.ExtractRequest{Subject: sales}, ""))
	content := download(t, s, run, "zsales/zsales.parquet")
	require.True(t, strings.HasPrefix(content, "PAR1"))
	require.Equal(t, run.Receipt.Files[0].SHA256, fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
	require.EqualValues(t, s.SAP.Table(s.SAP.Company().DSO("ZSALES").Content).Len(), run.Receipt.Written)
	require.NotEmpty(t, must(s.Client.RunLog(ctx, run.ID, api.Paging{})).Items)

	overview := must(s.Client.Overview(ctx))
	require.Equal(t, run.Receipt.Written, overview.Days[12].Rows+overview.Days[13].Rows)
	require.Equal(t, "files", overview.Systems[0].Catalog.Connection)
	require.NotEmpty(t, overview.Systems[1].Catalog.Counts)
	require.Equal(t, []string{
		"spile connection.save files", "admin connection.save sap", "admin object.preview sap",
		"admin pipeline.save zsales", "admin run.start zsales", "admin run.end zsales", "admin run.download zsales",
	}, query(t, s, `SELECT concat_ws(' ', actor, action, subject) FROM audit ORDER BY id`))
}

func TestExtractKeepsColumnsAndCondition(t *testing.T) {
	s := start(t)
	ctx := t.Context()
	request := api.ExtractRequest{Subject: subject("table:ZPAY"), Columns: []string{"ID", "AMT"}, Where: `WAERS == "JPY"`, Format: "csv"}
	first := s.Finish(s.Client.Extract(ctx, request, ""))
	const path = "zpay-csv/zpay-csv.csv"
	require.Regexp(t, `^ID,AMT\r?\n0002,-123(\.0+)?\r?\n$`, download(t, s, first, path))

	reply, part := callAPI(t, s, http.MethodGet, "/runs/1/file?path="+path, "", "Range", "bytes=3-5")
	require.Equal(t, "AMT", part)
	require.Equal(t, "attachment; filename=zpay-csv.csv", reply.Header.Get("Content-Disposition"))
	requireProblem(t, errorOf(s.Client.Download(ctx, first.ID, "../master.key")), 404, "run 1 has no file")

	// The same wish finds its pipeline, and another wish leaves that pipeline's file alone.
	request.Amounts = "business"
	require.True(t, must(s.Client.Propose(ctx, request)).Exists)
	request.Where = ""
	second := s.Finish(s.Client.Extract(ctx, request, ""))
	require.Equal(t, "zpay-csv-2", second.Pipeline)
	require.EqualValues(t, 3, second.Receipt.Written)
	require.Contains(t, download(t, s, first, path), "0002")
}

func TestAProposalAvoidsAnotherPipelinesFile(t *testing.T) {
	s := start(t)
	spec := payments("zpay/zpay.parquet")
	spec.Where = `WAERS == "EUR"`
	must(s.Client.SavePipeline(t.Context(), "euros", api.PipelineInput{Spec: spec}))
	for object, name := range map[string]string{"table:ZPAY": "zpay-2", "table:/BIC/AZSALES2": "bic-azsales2", "table:../..": "object"} {
		proposal := must(s.Client.Propose(t.Context(), api.ExtractRequest{Subject: subject(object)}))
		require.Equal(t, name, proposal.Name)
		require.Equal(t, "file:"+name+"/"+name+".parquet", proposal.Spec.To.Object)
	}
}

func TestAMistakenExtractLeavesNoPipeline(t *testing.T) {
	s := start(t)
	extract := func(request api.ExtractRequest) error { return errorOf(s.Client.Extract(t.Context(), request, "")) }
	requireProblem(t, extract(api.ExtractRequest{Subject: subject("table:ZNONE")}), 404, "ZNONE")
	requireProblem(t, extract(api.ExtractRequest{Subject: subject("table:ZPAY"), Columns: []string{"AMOUNT"}}), 422, "AMOUNT")
	requireProblem(t, extract(api.ExtractRequest{Subject: subject("table:ZPAY"), Where: "ID =="}), 422, "where")

	s.SAP.AddTable("ZLOOSE", "*MANDT CLNT; *ID NUMC(4); AMT CURR(13,2)", []string{"100", "1", "2.50"})
	problem := requireProblem(t, extract(api.ExtractRequest{Subject: subject("table:ZLOOSE")}), 422, "AMT")
	require.True(t, slices.ContainsFunc(problem.Choices, func(c api.Choice) bool { return c.Amounts == "stored" }))
	require.Empty(t, must(s.Client.Pipelines(t.Context(), api.PipelineQuery{})).Items)
}

func TestRepeatsWithOneKeyStartOneRun(t *testing.T) {
	s := start(t)
	runs, errs := make([]api.Run, 6), make([]error, 6)
	var all sync.WaitGroup
	for i := range runs {
		all.Go(func() {
			runs[i], errs[i] = s.Client.Extract(t.Context(), api.ExtractRequest{Subject: subject("table:ZPAY")}, "monday")
		})
	}
	all.Wait()
	for i := range runs {
		require.NoError(t, errs[i])
		require.Equal(t, runs[0].ID, runs[i].ID)
	}
	require.Equal(t, runs[0].ID, must(s.Client.StartRun(t.Context(), "zpay", "monday")).ID)
	require.NotEqual(t, runs[0].ID, must(s.Client.StartRun(t.Context(), "zpay", "tuesday")).ID)
	require.Len(t, must(s.Client.Runs(t.Context(), api.RunQuery{})).Items, 2)
}

func TestAPipelinesLife(t *testing.T) {
	s := start(t)
	ctx := t.Context()
	saved := must(s.Client.SavePipeline(ctx, "pay", api.PipelineInput{Spec: payments("a.csv")}))
	must(s.Client.SavePipeline(ctx, "pay", api.PipelineInput{Spec: payments("b.csv"), Revision: saved.Revision}))
	stale := api.PipelineInput{Spec: payments("c.csv"), Revision: saved.Revision}
	requireProblem(t, errorOf(s.Client.SavePipeline(ctx, "pay", stale)), 409, "has changed since revision 1")
	require.Equal(t, "file:b.csv", must(s.Client.Pipeline(ctx, "pay")).Spec.To.Object)

	query(t, s, `UPDATE pipelines SET paused = 'the totals differ'`)
	requireProblem(t, errorOf(s.Client.StartRun(ctx, "pay", "")), 409, "the totals differ")
	require.NoError(t, s.Client.ResumePipeline(ctx, "pay"))

	s.SAP.Inject(sandbox.Fault{Table: "ZPAY", Hang: true})
	run := must(s.Client.StartRun(ctx, "pay", ""))
	requireProblem(t, s.Client.DeletePipeline(ctx, "pay"), 409, "cancel it first")
	requireProblem(t, s.Client.DeleteConnection(ctx, "sap"), 409, "used by pipelines")
	require.Equal(t, api.RunCancelled, s.Finish(s.Client.CancelRun(ctx, run.ID)).Status)
	require.NoError(t, s.Client.DeletePipeline(ctx, "pay"))
	require.NoError(t, s.Client.DeleteConnection(ctx, "sap"))
}
