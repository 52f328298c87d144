package rest

import (
	"context"
	"net/http"

	"github.com/spile-hq/spile/api"
)

type versionsQuery struct {
	Named
	api.Paging
}

type restoreInput struct {
	Named
	Body api.Restoration
}

func versionOperations(r routes) {
	reply(r, operation("list-pipeline-versions", http.MethodGet, "/pipelines/{name}/versions", "List a pipeline's versions", "The newest comes first."),
		func(ctx context.Context, in *versionsQuery) (api.Page[api.PipelineVersion], error) {
			return r.svc.PipelineVersions(ctx, in.Name, in.Paging)
		})
	reply(r, operation("restore-pipeline", http.MethodPost, "/pipelines/{name}/restore", "Restore a version of a pipeline",
		"Saves its settings as a new version. The data in the destination stays as it is."),
		func(ctx context.Context, in *restoreInput) (api.Pipeline, error) {
			return r.svc.RestorePipeline(ctx, in.Name, in.Body)
		})
}
