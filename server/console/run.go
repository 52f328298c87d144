package console

import (
	"net/http"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
)

// shownLogLines is how much of the end of a log the run's page holds.
const shownLogLines = 300

func (c *console) runList(w http.ResponseWriter, r *http.Request) error {
	status := api.RunStatus(r.Form.Get("status"))
	runs, err := c.service.Runs(r.Context(), api.RunQuery{Status: status, Paging: paging(r)})
	if err != nil {
		return err
	}
	return show(w, r, views.Runs(listing(r, runs), status))
}

func (c *console) runShow(w http.ResponseWriter, r *http.Request) error {
	// The run is read before its log, so that the last update of an ended run has every line.
	run, err := c.service.Run(r.Context(), pathID(r))
	if err != nil {
		return err
	}
	lines, omitted, err := c.service.EndOfRunLog(r.Context(), run.ID, shownLogLines)
	if isForbidden(err) {
		return show(w, r, views.Run(views.RunPage{Run: run}))
	}
	if err != nil {
		return err
	}
	rejection, err := c.rejection(r, run)
	if err != nil {
		return err
	}
	return show(w, r, views.Run(views.RunPage{Run: run, Log: lines, Omitted: omitted, Rejection: rejection}))
}

func (c *console) runLog(w http.ResponseWriter, r *http.Request) error {
	file, err := c.service.DownloadLog(r.Context(), pathID(r))
	return sendStream(w, file, err)
}

func (c *console) runFile(w http.ResponseWriter, r *http.Request) error {
	content, file, err := c.service.Download(r.Context(), pathID(r), r.Form.Get("path"))
	if err != nil {
		return err
	}
	defer content.Close()
	attach(w, file.Path, "application/octet-stream")
	http.ServeContent(w, r, "", time.Time{}, content)
	return nil
}

func (c *console) runCancel(w http.ResponseWriter, r *http.Request) error {
	if _, err := c.service.CancelRun(r.Context(), pathID(r)); err != nil {
		return err
	}
	return redirect(w, r, views.RunURL(pathID(r)))
}
