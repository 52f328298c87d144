package rest

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/spile-hq/spile/api"
)

type auditExport struct {
	api.AuditFilter
	Format string `query:"format" enum:"csv,jsonl" doc:"Default: csv, in which no text runs as a formula."`
}

func auditOperations(r routes) {
	reply(r, operation("search-audit", http.MethodGet, "/audit", "Search the audit log", "The newest entry comes first."),
		func(ctx context.Context, in *api.AuditQuery) (api.Page[api.AuditEntry], error) {
			return r.svc.Audit(ctx, *in)
		})
	handle(r, givesFile(operation("export-audit", http.MethodGet, "/audit/file", "Export the audit log",
		"Streams the entries, the oldest first. An export that fails midway breaks the connection off.")),
		func(ctx context.Context, in *auditExport) (*huma.StreamResponse, error) {
			return streamed(r.svc.ExportAudit(ctx, in.AuditFilter, in.Format))
		})
	reply(r, operation("verify-audit", http.MethodPost, "/audit/verify", "Verify the audit log",
		"Checks every entry. A log that was changed is no error: see intact in the reply."),
		func(ctx context.Context, in *withBody[api.AuditCheck]) (api.AuditVerdict, error) {
			return r.svc.VerifyAudit(ctx, in.Body)
		})
}
