package rest

import (
	"context"
	"net/http"

	"github.com/spile-hq/spile/api"
)

type functionSchemaQuery struct {
	api.FunctionRef
	Format string `query:"format" required:"true" enum:"avro,json-schema,protobuf,spark,connect"`
}

func functionOperations(r routes) {
	reply(r, operation("describe-function", http.MethodGet, "/function", "Describe a function", "To find one, search the catalogue for the kind function."),
		func(ctx context.Context, in *api.FunctionRef) (api.FunctionDetails, error) {
			return r.svc.Function(ctx, *in)
		})
	handle(r, givesFile(operation("download-function-schema", http.MethodGet, "/function/schema", "Download the schema of a function's calls", "")),
		func(ctx context.Context, in *functionSchemaQuery) (*download, error) {
			return fileReply(r.svc.FunctionSchema(ctx, in.FunctionRef, in.Format))
		})
	handle(r, givesFile(operation("download-go-code", http.MethodGet, "/function/code", "Download typed Go for functions and table rows", "")),
		func(ctx context.Context, in *api.CodeRequest) (*download, error) {
			return fileReply(r.svc.GoCode(ctx, *in))
		})
	reply(r, operation("call-function", http.MethodPost, "/function/call", "Call a function",
		"Calls it once, if the connection allows it. A call that was sent and failed, as with an error in RETURN, is a 422 whose problem holds the result."),
		func(ctx context.Context, in *withBody[api.CallRequest]) (api.CallResult, error) {
			return r.svc.CallFunction(ctx, in.Body)
		})
	handle(r, givesFile(operation("convert-call", http.MethodPost, "/function/convert", "Download a call, or one of its tables", "Calls no system.")),
		func(ctx context.Context, in *withBody[api.ConvertRequest]) (*download, error) {
			return fileReply(r.svc.ConvertCall(ctx, in.Body))
		})
}
