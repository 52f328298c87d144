package rest

import (
	"context"
	"net/http"

	"github.com/spile-hq/spile/api"
)

type outputSchemaQuery struct {
	Named
	Format string `query:"format" required:"true" example:"avro" doc:"One of the schema formats that /kinds lists."`
}

// outputOperations show what a pipeline writes, after its steps.
func outputOperations(r routes) {
	reply(r, operation("preview-pipeline", http.MethodPost, "/pipeline/preview", "Preview a pipeline's output",
		"Applies its columns, filter and steps to the first rows of a full read. It saves and writes nothing."),
		func(ctx context.Context, in *withBody[api.PipelinePreviewRequest]) (api.Preview, error) {
			return r.svc.PreviewPipeline(ctx, in.Body)
		})
	handle(r, givesFile(operation("download-pipeline-schema", http.MethodGet, "/pipelines/{name}/schema", "Download the schema that a pipeline writes", "")),
		func(ctx context.Context, in *outputSchemaQuery) (*download, error) {
			return fileReply(r.svc.PipelineSchema(ctx, in.Name, in.Format))
		})
}
