package rest

import (
	"context"
	"fmt"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
)

// uploadInput takes its body from the request itself, since huma would gather it in memory.
type uploadInput struct {
	api.UploadRequest
	body service.UploadBody
}

func (in *uploadInput) Resolve(c huma.Context) []error {
	request, w := humachi.Unwrap(c)
	in.body = service.UploadBody{Reader: request.Body, Size: request.ContentLength, SetDeadline: http.NewResponseController(w).SetReadDeadline}
	return nil
}

func uploadOperation(r routes) {
	op := operation("upload-file", http.MethodPost, api.UploadsPath, "Upload a file", fmt.Sprintf(
		"The body is a CSV, Excel, Parquet or JSON Lines file of up to %d GiB. It is stored whole or not at all, in the connection's folder uploads.",
		api.MaxUploadBytes>>30))
	op.DefaultStatus = http.StatusCreated
	op.RequestBody = &huma.RequestBody{Content: map[string]*huma.MediaType{
		"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
	}}
	reply(r, op, func(ctx context.Context, in *uploadInput) (api.Uploaded, error) {
		return r.svc.Upload(ctx, in.UploadRequest, in.body)
	})
}
