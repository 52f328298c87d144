package api

import (
	"context"
	"io"
	"net/http"
	"strconv"
)

// MaxUploadBytes is the size of the largest file that can be uploaded.
const MaxUploadBytes = 1 << 30

// UploadsPath takes uploads: below [BasePath] from programs, and by itself from the console.
const UploadsPath = "/uploads"

// UploadRequest says where a file goes.
type UploadRequest struct {
	Connection string `json:"connection" query:"connection" required:"true" doc:"A connection to a folder or an object store."`
	Name       string `json:"name" query:"name" required:"true" example:"budget.xlsx" doc:"Without a folder. Its ending tells the format."`
	Replace    bool   `json:"replace,omitempty" query:"replace" doc:"Take the place of an earlier upload of this name. No other file is ever replaced."`
}

// Uploaded is a file that has been stored.
type Uploaded struct {
	Connection string `json:"connection"`
	Object     string `json:"object" example:"file:uploads/budget.xlsx"`
	Bytes      int64  `json:"bytes"`
}

// Upload streams a file into the folder uploads of a connection, where pipelines can read it.
func (c *Client) Upload(ctx context.Context, upload UploadRequest, file io.Reader) (Uploaded, error) {
	query := values("connection", upload.Connection, "name", upload.Name, "replace", strconv.FormatBool(upload.Replace))
	return call[Uploaded](ctx, c, request{method: http.MethodPost, path: UploadsPath, query: query, file: file})
}
