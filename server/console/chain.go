package console

import (
	"crypto/rand"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
)

func chainRef(r *http.Request) api.ChainRef {
	return api.ChainRef{Connection: r.Form.Get("connection"), Chain: r.Form.Get("chain")}
}

func (c *console) chainShow(w http.ResponseWriter, r *http.Request) (err error) {
	page := views.ChainPage{Ref: api.ChainRunRef{ChainRef: chainRef(r), LogID: r.Form.Get("log_id")}, Key: rand.Text()}
	if page.Chain, err = c.service.Chain(r.Context(), page.Ref.ChainRef); err != nil {
		return err
	}
	shown := page.Ref
	if shown.LogID == "" && len(page.Chain.Runs) > 0 {
		shown.LogID = page.Chain.Runs[0].LogID
	}
	if shown.LogID != "" {
		if report, err := c.service.ChainRun(r.Context(), shown); err == nil {
			page.Report = &report
		} else if !isForbidden(err) {
			page.Problem = c.problem(r, err)
		}
	}
	return show(w, r, views.Chain(page))
}

func (c *console) chainStart(w http.ResponseWriter, r *http.Request) error {
	run, err := c.service.StartChain(r.Context(), chainRef(r), r.PostForm.Get("key"))
	if err != nil {
		return err
	}
	return redirect(w, r, views.ChainURL(run))
}

func eventPage(r *http.Request) views.EventPage {
	event := api.Event{Name: r.Form.Get("name"), Parameter: r.Form.Get("parameter")}
	return views.EventPage{Request: api.EventRequest{Connection: r.Form.Get("connection"), Event: event}, Key: rand.Text()}
}

func (c *console) eventShow(w http.ResponseWriter, r *http.Request) error {
	page := eventPage(r)
	if _, err := c.service.Connection(r.Context(), page.Request.Connection); err != nil {
		return err
	}
	return show(w, r, views.Event(page))
}

// eventRaise needs no redirect: a reload sends the same key, and raises nothing.
func (c *console) eventRaise(w http.ResponseWriter, r *http.Request) error {
	page := eventPage(r)
	event, err := c.service.RaiseEvent(r.Context(), page.Request, r.PostForm.Get("key"))
	if err != nil {
		page.Problem = c.problem(r, err)
		return render(w, r, page.Problem.Status, views.Event(page))
	}
	page.Raised = event.Name
	return show(w, r, views.Event(page))
}
