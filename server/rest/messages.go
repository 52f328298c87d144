package rest

import (
	"context"
	"net/http"

	"github.com/spile-hq/spile/api"
)

func messageOperations(r routes) {
	reply(r, operation("generate-templates", http.MethodPost, "/messages/templates", "Generate templates from a table of message types", ""),
		func(ctx context.Context, in *withBody[api.MessageTypes]) (api.MessageTemplates, error) {
			return r.svc.GenerateTemplates(ctx, in.Body)
		})
	reply(r, operation("preview-messages", http.MethodPost, "/messages/preview", "Preview a pipeline's messages",
		"Renders the first messages, or finds the template's fault by line and column. It saves and sends nothing."),
		func(ctx context.Context, in *withBody[api.MessagePreviewRequest]) (api.MessagePreview, error) {
			return r.svc.PreviewMessages(ctx, in.Body)
		})
}
