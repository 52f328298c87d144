package console

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
)

// newConnection returns an empty form for the kind of system in the address, or for the first kind.
func (c *console) newConnection(r *http.Request) (views.ConnectionDraft, error) {
	kinds, err := c.service.Kinds(r.Context())
	if err != nil {
		return views.ConnectionDraft{}, err
	}
	kind := views.SystemKind(kinds, cmp.Or(r.Form.Get("system"), kinds.Systems[0].Name))
	if kind.Name == "" {
		return views.ConnectionDraft{}, notFound(nil, r)
	}
	return views.ConnectionDraft{Kinds: kinds, Kind: kind}, nil
}

func (c *console) savedConnection(r *http.Request) (views.ConnectionDraft, error) {
	saved, err := c.service.ConnectionToEdit(r.Context(), pathName(r))
	if err != nil {
		return views.ConnectionDraft{}, err
	}
	kinds, err := c.service.Kinds(r.Context())
	spec := api.ConnectionSpec{URL: saved.URL, Description: saved.Description, Options: saved.Options, Blackouts: saved.Blackouts, Masking: saved.Masking}
	return views.ConnectionDraft{
		Name: saved.Name, Stored: saved.Secrets, Kind: views.SystemKind(kinds, saved.System),
		Input: api.ConnectionInput{ConnectionSpec: spec, Revision: saved.Revision},
	}, err
}

func (c *console) connectionNew(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.MayAddConnections(r.Context()); err != nil {
		return err
	}
	draft, err := c.newConnection(r)
	if err != nil {
		return err
	}
	return show(w, r, views.ConnectionForm(draft))
}

func (c *console) connectionEdit(w http.ResponseWriter, r *http.Request) error {
	draft, err := c.savedConnection(r)
	if err != nil {
		return err
	}
	return show(w, r, views.ConnectionForm(draft))
}

func (c *console) connectionCreate(w http.ResponseWriter, r *http.Request) error {
	draft, err := c.newConnection(r)
	if err != nil {
		return err
	}
	draft.Name = strings.TrimSpace(r.PostForm.Get("name"))
	return c.connectionSubmit(w, r, draft)
}

func (c *console) connectionUpdate(w http.ResponseWriter, r *http.Request) error {
	draft, err := c.savedConnection(r)
	if err != nil {
		return err
	}
	draft.Input.Revision = basedOn(r)
	return c.connectionSubmit(w, r, draft)
}

func readConnection(form url.Values, draft views.ConnectionDraft) api.ConnectionInput {
	draft.Input.Forget = form["forget"]
	draft.Input.ConnectionSpec = api.ConnectionSpec{
		URL: strings.TrimSpace(form.Get("url")), Password: form.Get("password"),
		Description: form.Get("description"), Options: draft.Options().Read(form),
		Blackouts: strings.Split(form.Get("blackouts"), "\n"), Masking: strings.Split(form.Get("masking"), "\n"),
	}
	return draft.Input
}

// connectionSubmit saves what was typed, or only tests it.
func (c *console) connectionSubmit(w http.ResponseWriter, r *http.Request, draft views.ConnectionDraft) error {
	form := r.PostForm
	draft.Input = readConnection(form, draft)
	var err error
	if form.Get("intent") == "test" {
		var test api.ConnectionTest
		if test, err = c.service.TrySettings(r.Context(), draft.Name, draft.Input); err == nil {
			draft.Test = &test
		}
	} else if _, err = c.service.SaveConnection(r.Context(), draft.Name, draft.Input); err == nil {
		return redirect(w, r, views.ConnectionURL(draft.Name))
	}
	status := http.StatusOK
	if err != nil {
		draft.Problem = c.problem(r, err)
		status = draft.Problem.Status
	}
	if isPart(r) {
		return render(w, r, status, views.ConnectionOutcome(draft))
	}
	return render(w, r, status, views.ConnectionForm(draft))
}
