package server_test

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/servertest"
)

func audited(t *testing.T, s *servertest.Server, filter api.AuditFilter) (lines []string) {
	t.Helper()
	for _, e := range must(s.Client.Audit(t.Context(), api.AuditQuery{AuditFilter: filter})).Items {
		lines = append(lines, strings.Join([]string{e.Actor, e.Action, e.Subject, string(e.Details)}, " "))
	}
	return lines
}

func TestRunsAreAuditedWithTheirEnd(t *testing.T) {
	s := start(t)
	ctx, lost := t.Context(), payments("lost.csv")
	lost.From.Object, lost.Schedule = "table:ZNONE", "after pay"
	must(s.Client.Apply(ctx, api.Config{Pipelines: map[string]api.PipelineSpec{"pay": payments("pay.csv"), "lost": lost}}, false))
	s.Finish(s.Client.StartRun(ctx, "pay", ""))
	require.Eventually(t, func() bool { return len(audited(t, s, api.AuditFilter{Action: "run"})) == 4 }, servertest.Patience, 20*time.Millisecond)
	runs := audited(t, s, api.AuditFilter{Action: "run"})
	require.Contains(t, runs[0], `schedule run.end lost {"ending":{"status":"failed","origin":`)
	require.Equal(t, []string{
		`schedule run.start lost {"run":2}`, `admin run.end pay {"ending":{"status":"succeeded","written":3},"run":1}`, `admin run.start pay {"run":1}`,
	}, runs[1:])

	require.NoError(t, s.Client.DeletePipeline(ctx, "lost"))
	require.Contains(t, audited(t, s, api.AuditFilter{Action: "pipeline.delete"})[0], `{"field":"schedule","before":"after pay"}`)
	require.True(t, must(s.Client.VerifyAudit(ctx, api.AuditCheck{})).Intact)
}

func TestTheAuditLogIsForAdminsAndRecordsWhoWasDenied(t *testing.T) {
	s := startWithoutSAP(t)
	ctx := t.Context()
	editor := s.ClientWith(must(s.Client.CreateToken(ctx, api.TokenInput{Name: "ed", Days: 1, Access: api.Access{Role: api.Editor}})).Secret)
	requireProblem(t, errorOf(editor.Audit(ctx, api.AuditQuery{})), 403, "audit.search")
	requireProblem(t, errorOf(editor.ExportAudit(ctx, api.AuditFilter{}, "csv")), 403, "audit.export")
	requireProblem(t, errorOf(editor.VerifyAudit(ctx, api.AuditCheck{})), 403, "audit.verify")
	denials := audited(t, s, api.AuditFilter{Action: "access.deny"})
	require.Len(t, denials, 3)
	require.Contains(t, denials[0], `ed access.deny POST /api/v1/audit/verify {"reason":"your role does not allow audit.verify`)
}

func TestTheAuditExportRunsNoFormula(t *testing.T) {
	s := startWithoutSAP(t)
	ctx, formula := t.Context(), `=SUM(1,"2")`
	must(s.Client.CreateToken(ctx, api.TokenInput{Name: formula, Days: 1, Access: api.Access{Role: api.Viewer}}))
	export := func(format string) string {
		file := must(s.Client.ExportAudit(ctx, api.AuditFilter{Action: "token.create"}, format))
		defer file.Close()
		return string(must(io.ReadAll(file)))
	}
	rows := must(csv.NewReader(strings.NewReader(export("csv"))).ReadAll())
	require.Len(t, rows, 2)
	require.Equal(t, []string{"token.create", "'" + formula}, rows[1][4:6])
	var entry api.AuditEntry
	require.NoError(t, json.Unmarshal([]byte(export("jsonl")), &entry))
	require.Equal(t, formula, entry.Subject)
	require.Equal(t, `admin audit.export  {"filter":{"action":"token.create"},"file":"audit.jsonl"}`, audited(t, s, api.AuditFilter{Action: "audit"})[0])
}

func TestAnExtractForSpreadsheetsRunsNoFormula(t *testing.T) {
	s := start(t)
	s.SAP.AddTable("ZNOTE", "*MANDT CLNT; *NOTE CHAR(10)", []string{"100", "=A1"})
	run := s.Finish(s.Client.Extract(t.Context(), api.ExtractRequest{Subject: subject("table:ZNOTE"), Format: "spreadsheet"}, ""))
	require.Contains(t, download(t, s, run, "znote-spreadsheet/znote-spreadsheet.csv"), "'=A1")
}
