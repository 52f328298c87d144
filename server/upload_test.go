package server_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/servertest"
	filesource "github.com/spile-hq/spile/server/source/file"
)

func TestAnUploadIsStreamedAuditedAndRead(t *testing.T) {
	t.Parallel()
	registry := servertest.Registry()
	registry.Sources = append(registry.Sources, filesource.Kind)
	s, ctx := servertest.Start(t, servertest.Options{Config: server.Config{Registry: registry}}), t.Context()
	request := api.UploadRequest{Connection: "files", Name: "Umsätze 2026.csv"}
	content := "Text;Betrag\n" + strings.Repeat(strings.Repeat("x", 1000)+";1.234,50-\n", api.MaxRequestBytes/1000)

	stored := must(s.Client.Upload(ctx, request, strings.NewReader(content)))
	require.Equal(t, api.Uploaded{Connection: "files", Object: "file:uploads/Umsätze 2026.csv", Bytes: int64(len(content))}, stored)
	from := api.From{Connection: "files", Object: stored.Object}
	preview := must(s.Client.Preview(ctx, api.PreviewRequest{Subject: api.Subject{From: from}, Limit: 1}))
	require.Equal(t, "-1234.50", *preview.Rows[0][1])
	require.Len(t, query(t, s, "select action from audit where action = 'file.upload'"), 2)

	requireProblem(t, errorOf(s.Client.Upload(ctx, request, strings.NewReader("a\n1\n"))), http.StatusConflict, "was uploaded before")
	request.Replace = true
	must(s.Client.Upload(ctx, request, strings.NewReader("a,n\nx,1\ny,2\nTotal,3\n")))

	must(s.Client.SavePipeline(ctx, "copy", api.PipelineInput{Spec: api.PipelineSpec{From: from, To: api.To{Connection: "files", Object: "file:uploads/copy.csv"}}}))
	run := s.Finish(s.Client.StartRunWith(ctx, "copy", "", api.RunOptions{}))
	require.Equal(t, api.RunSucceeded, run.Status)
	require.Contains(t, fmt.Sprint(run.Receipt.Checks), "Line 4 is the total")
	request.Name = "copy.csv"
	requireProblem(t, errorOf(s.Client.Upload(ctx, request, strings.NewReader("a\n2\n"))), http.StatusConflict, "written by a pipeline")

	request.Name = "doubt.csv"
	doubt := api.Subject{From: api.From{Connection: "files", Object: must(s.Client.Upload(ctx, request, strings.NewReader("a\n1.234\n"))).Object}}
	require.Len(t, requireProblem(t, errorOf(s.Client.Object(ctx, doubt)), http.StatusUnprocessableEntity, `"1.234"`).Choices, 2)
	request.Connection = "sap"
	requireProblem(t, errorOf(s.Client.Upload(ctx, request, strings.NewReader("a\n2\n"))), http.StatusUnprocessableEntity, "take no uploads")
}
