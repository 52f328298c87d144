package rest

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/spile-hq/spile/api"
)

// SubjectQuery is an [api.Subject] in a query, where an object's name can hold slashes.
type SubjectQuery struct {
	Connection string   `query:"connection" required:"true"`
	Object     string   `query:"object" required:"true" example:"dso:ZSALES"`
	Amounts    string   `query:"amounts" enum:"business,stored" doc:"Default: business."`
	Options    []string `query:"option,explode" doc:"An option of the source, as name=value. It can be repeated."`
}

func (q SubjectQuery) subject() api.Subject {
	options := api.Options{}
	for _, option := range q.Options {
		name, value, _ := strings.Cut(option, "=")
		options[name] = value
	}
	return api.Subject{From: api.From{Connection: q.Connection, Object: q.Object, Options: options}, Amounts: q.Amounts}
}

type schemaQuery struct {
	SubjectQuery
	Format string `query:"format" required:"true" example:"avro" doc:"One of the schema formats that /kinds lists."`
}

type extractInput struct {
	Repeatable
	Body api.ExtractRequest
}

func objectOperations(r routes) {
	reply(r, operation("describe-object", http.MethodGet, "/object", "Describe an object", ""),
		func(ctx context.Context, in *SubjectQuery) (api.Object, error) {
			return r.svc.Object(ctx, in.subject())
		})
	reply(r, operation("preview-object", http.MethodPost, "/object/preview", "Preview an object",
		"Asks the system only for the rows shown, and marks the cells that a run would refuse."),
		func(ctx context.Context, in *withBody[api.PreviewRequest]) (api.Preview, error) {
			return r.svc.Preview(ctx, in.Body)
		})
	rowsOperation(r)
	handle(r, givesFile(operation("download-schema", http.MethodGet, "/object/schema", "Download an object's schema", "")),
		func(ctx context.Context, in *schemaQuery) (*download, error) {
			return fileReply(r.svc.Schema(ctx, api.SchemaRequest{Subject: in.subject(), Format: in.Format}))
		})
	reply(r, operation("propose-pipeline", http.MethodPost, "/object/propose", "Propose a pipeline for an object",
		"Returns the pipeline that extracting would run, and saves nothing."),
		func(ctx context.Context, in *withBody[api.ExtractRequest]) (api.Proposal, error) {
			return r.svc.Propose(ctx, in.Body)
		})
	reply(r, accepted(operation("extract-object", http.MethodPost, "/object/extract", "Extract an object to a file",
		"Saves the proposed pipeline, unless it exists, and queues a run of it.")),
		func(ctx context.Context, in *extractInput) (api.Run, error) {
			return r.svc.Extract(ctx, in.Body, in.Key)
		})
}

// accepted marks an operation whose work goes on after the reply.
func accepted(op huma.Operation) huma.Operation {
	op.DefaultStatus = http.StatusAccepted
	return op
}

func givesFile(op huma.Operation) huma.Operation {
	op.Responses = map[string]*huma.Response{"200": {
		Description: "The file",
		Content:     map[string]*huma.MediaType{"*/*": {}},
	}}
	return op
}
