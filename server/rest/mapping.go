package rest

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/spile-hq/spile/api"
)

func mappingOperations(r routes) {
	reply(r, operation("review-mapping", http.MethodPost, "/pipeline/mapping", "Review a pipeline's mapping",
		"Shows what fills each field of the destination, proposes columns for the others, and converts the first rows. It saves and sends nothing."),
		func(ctx context.Context, in *withBody[api.PipelinePreviewRequest]) (api.MappingReview, error) {
			return r.svc.ReviewMapping(ctx, in.Body)
		})
}

type rejectedQuery struct {
	Numbered
	Format string `query:"format" enum:"csv,jsonl" doc:"Default: csv, in which no cell runs as a formula."`
}

func rejectedOperations(r routes) {
	reply(r, operation("get-rejected", http.MethodGet, "/runs/{id}/rejected", "Get a run's rejected rows",
		"Only those of a dry run, or of a destination that cannot keep them. To send them again, start a run with resend."),
		func(ctx context.Context, in *Numbered) (api.Rejection, error) {
			return r.svc.Rejection(ctx, in.ID)
		})
	handle(r, givesFile(operation("download-rejected", http.MethodGet, "/runs/{id}/rejected/file", "Download a run's rejected rows", "")),
		func(ctx context.Context, in *rejectedQuery) (*huma.StreamResponse, error) {
			return streamed(r.svc.DownloadRejected(ctx, in.ID, in.Format))
		})
	act(r, operation("discard-rejected", http.MethodDelete, "/runs/{id}/rejected", "Discard a run's rejected rows", ""),
		func(ctx context.Context, in *Numbered) error {
			return r.svc.DiscardRejected(ctx, in.ID)
		})
}
