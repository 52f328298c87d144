package console

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/views"
)

func functionRef(r *http.Request) api.FunctionRef {
	return api.FunctionRef{Connection: r.Form.Get("connection"), Function: r.Form.Get("function")}
}

func (c *console) functionShow(w http.ResponseWriter, r *http.Request) error {
	details, err := c.service.Function(r.Context(), functionRef(r))
	if err != nil {
		return err
	}
	return show(w, r, views.Function(functionRef(r), details))
}

func (c *console) functionSchema(w http.ResponseWriter, r *http.Request) error {
	file, err := c.service.FunctionSchema(r.Context(), functionRef(r), r.Form.Get("format"))
	return sendFile(w, file, err)
}

func (c *console) functionCode(w http.ResponseWriter, r *http.Request) error {
	ref := functionRef(r)
	file, err := c.service.GoCode(r.Context(), api.CodeRequest{Connection: ref.Connection, Objects: []string{ref.Function}})
	return sendFile(w, file, err)
}

func sendFile(w http.ResponseWriter, file api.SchemaFile, err error) error {
	if err == nil {
		attach(w, file.Name, file.ContentType)
		_, _ = w.Write(file.Content)
	}
	return err
}

func callRequest(r *http.Request) api.CallRequest {
	return api.CallRequest{FunctionRef: functionRef(r), Input: json.RawMessage(r.Form.Get("input")), Finish: api.Finish(r.Form.Get("finish"))}
}

func (c *console) functionCall(w http.ResponseWriter, r *http.Request) error {
	page, status := views.CallPage{Ref: functionRef(r)}, http.StatusOK
	var err error
	page.Result, err = c.service.CallFunction(r.Context(), callRequest(r))
	if err != nil {
		problem := service.Problem(err)
		if problem.Result == nil {
			return err
		}
		page.Failure, status = &problem.Failure, problem.Status
	}
	if page.Layout, err = c.service.LayOutCall(r.Context(), page.Result.Call); err != nil {
		return err
	}
	if page.Packed, err = pack(page.Result.Call); err != nil {
		return err
	}
	return render(w, r, status, views.CallResult(page))
}

// maxUnpacked is the most bytes of JSON that a download form may stand for.
const maxUnpacked = 32 << 20

// pack lets the page carry its call, so that a download neither calls SAP again nor needs the
// server to keep business data. It returns nothing for a call that a form cannot hold.
func pack(call api.Call) (string, error) {
	const otherFields = 1 << 10
	text, err := json.Marshal(call)
	if err != nil || len(text) > maxUnpacked {
		return "", err
	}
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	_, err = writer.Write(text)
	if err := errors.Join(err, writer.Close()); err != nil || base64.RawURLEncoding.EncodedLen(zipped.Len()) > maxForm-otherFields {
		return "", err
	}
	return base64.RawURLEncoding.EncodeToString(zipped.Bytes()), nil
}

func (c *console) functionDownload(w http.ResponseWriter, r *http.Request) error {
	var request api.ConvertRequest
	request.Format, request.Table, _ = strings.Cut(r.Form.Get("as"), ":")
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.RawURLEncoding, strings.NewReader(r.Form.Get("call"))))
	if err == nil {
		err = json.NewDecoder(io.LimitReader(unzipped, maxUnpacked)).Decode(&request.Call)
	}
	if err != nil {
		return service.NewProblem(http.StatusBadRequest, "The form does not hold a call.", "Download from the result of a call.")
	}
	file, err := c.service.ConvertCall(r.Context(), request)
	return sendFile(w, file, err)
}
