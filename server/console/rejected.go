package console

import (
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/views"
)

// rejection returns nil unless Spile keeps rejected rows of the run.
func (c *console) rejection(r *http.Request, run api.Run) (*api.Rejection, error) {
	if !run.Status.Ended() || run.Receipt == nil || run.Receipt.Rejected == 0 {
		return nil, nil
	}
	rejection, err := c.service.Rejection(r.Context(), run.ID)
	if err != nil && service.Problem(err).Status == http.StatusNotFound {
		return nil, nil
	}
	return &rejection, err
}

func (c *console) rejectedFile(w http.ResponseWriter, r *http.Request) error {
	file, err := c.service.DownloadRejected(r.Context(), pathID(r), r.Form.Get("format"))
	return sendStream(w, file, err)
}

func sendStream(w http.ResponseWriter, file service.Stream, err error) error {
	if err != nil {
		return err
	}
	attach(w, file.Name, file.ContentType)
	if file.Write(w) != nil {
		panic(http.ErrAbortHandler) // A part of the file must not pass for the whole.
	}
	return nil
}

func (c *console) rejectedDiscard(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.DiscardRejected(r.Context(), pathID(r)); err != nil {
		return err
	}
	return redirect(w, r, views.RunURL(pathID(r)))
}
