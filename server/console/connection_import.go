package console

import (
	"io"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/views"
)

func (c *console) connectionImportShow(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.MayAddConnections(r.Context()); err != nil {
		return err
	}
	return show(w, r, views.ImportForm(views.ImportDraft{}))
}

// connectionImport gets the file again for the import, so no secret waits in the page or on the server.
func (c *console) connectionImport(w http.ResponseWriter, r *http.Request) error {
	request, err := readImport(r)
	draft, status := views.ImportDraft{AllowPlaintext: request.AllowPlaintext}, http.StatusOK
	if err == nil {
		draft.Imported, err = c.service.Import(r.Context(), request)
	}
	if err != nil {
		draft.Problem = c.problem(r, err)
		status = draft.Problem.Status
	}
	if isPart(r) {
		return render(w, r, status, views.ImportOutcome(draft))
	}
	return render(w, r, status, views.ImportForm(draft))
}

func readImport(r *http.Request) (request api.ImportRequest, err error) {
	// The whole form fits in memory, so the file's secrets never reach the disk.
	file, header, err := r.FormFile("file")
	if err != nil {
		return request, service.NewProblem(http.StatusUnprocessableEntity, "No file of up to 512 KiB has arrived.", "Choose a sapnwrfc.ini or a .jcoDestination file.")
	}
	defer file.Close()
	request = api.ImportRequest{FileName: header.Filename, AllowPlaintext: r.PostFormValue("plaintext") == "true", DryRun: r.PostFormValue("intent") != "import"}
	request.Content, err = io.ReadAll(file)
	return request, err
}
