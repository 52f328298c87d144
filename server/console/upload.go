package console

import (
	"io"
	"net/http"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/views"
)

const (
	maxUploadForm = api.MaxUploadBytes + maxForm
	// The fields before the file are few and short.
	maxUploadFields, maxUploadField = 8, 256
)

func (c *console) uploadShow(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.MayUpload(r.Context()); err != nil {
		return err
	}
	return c.uploadForm(w, r, http.StatusOK, views.UploadDraft{UploadRequest: api.UploadRequest{Connection: r.Form.Get("connection")}})
}

func (c *console) uploadForm(w http.ResponseWriter, r *http.Request, status int, draft views.UploadDraft) error {
	systems, err := c.systems(r.Context())
	if err != nil {
		return err
	}
	connections := systems.WithUploads()
	// The catalogue's button names whichever connection was shown.
	if !slices.Contains(connections, draft.Connection) {
		draft.Connection = ""
		if slices.Contains(connections, service.FilesConnection) {
			draft.Connection = service.FilesConnection
		}
	}
	return render(w, r, status, views.UploadForm(draft, connections))
}

func (c *console) uploadSubmit(w http.ResponseWriter, r *http.Request) error {
	request, file, err := readUpload(r)
	var stored api.Uploaded
	if err == nil {
		body := service.UploadBody{Reader: file, Size: r.ContentLength - maxForm, SetDeadline: http.NewResponseController(w).SetReadDeadline}
		stored, err = c.service.Upload(r.Context(), request, body)
	}
	if err != nil {
		problem := c.problem(r, err)
		return c.uploadForm(w, r, problem.Status, views.UploadDraft{UploadRequest: request, Problem: problem})
	}
	return redirect(w, r, views.ObjectURL(api.PreviewRequest{Subject: api.Subject{From: api.From{Connection: stored.Connection, Object: stored.Object}}}))
}

// readUpload reads the form up to its file, which comes last so that it can be streamed.
func readUpload(r *http.Request) (request api.UploadRequest, file io.Reader, err error) {
	noFile := service.NewProblem(http.StatusUnprocessableEntity, "No file has arrived.", "Choose a CSV, Excel, Parquet or JSON Lines file.")
	form, err := r.MultipartReader()
	if err != nil {
		return request, nil, noFile
	}
	for range maxUploadFields {
		part, err := form.NextPart()
		if err != nil {
			break
		}
		if request.Name = part.FileName(); request.Name != "" {
			return request, part, nil
		}
		value, _ := io.ReadAll(io.LimitReader(part, maxUploadField)) // A failure ends the next part too.
		switch part.FormName() {
		case "connection":
			request.Connection = string(value)
		case "replace":
			request.Replace = request.Replace || string(value) == "true"
		}
	}
	return request, nil, noFile
}
