package console

import (
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
	"github.com/spile-hq/spile/views/ui"
)

func (c *console) connectionList(w http.ResponseWriter, r *http.Request) error {
	systems, err := c.service.Systems(r.Context())
	if err != nil {
		return err
	}
	kinds, err := c.service.Kinds(r.Context())
	if err != nil {
		return err
	}
	return show(w, r, views.Connections(systems, kinds))
}

func (c *console) connectionShow(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	connection, err := c.service.Connection(ctx, pathName(r))
	if err != nil {
		return err
	}
	kinds, err := c.service.Kinds(ctx)
	if err != nil {
		return err
	}
	pipelines, err := c.service.Pipelines(ctx, api.PipelineQuery{Connection: connection.Name, Paging: paging(r)})
	if err != nil {
		return err
	}
	page := views.ConnectionPage{Kind: views.SystemKind(kinds, connection.System), Pipelines: listing(r, pipelines)}
	page.Connection = connection
	if page.Registration, err = c.service.Registration(ctx, connection.Name); err != nil {
		return err
	}
	if page.Kind.HasCatalog() {
		catalog, err := c.service.Catalog(ctx, connection.Name)
		if err != nil {
			return err
		}
		page.Catalog = &catalog
	}
	return show(w, r, views.Connection(page))
}

func (c *console) connectionTest(w http.ResponseWriter, r *http.Request) error {
	test, err := c.service.TestConnection(r.Context(), pathName(r))
	if err != nil {
		return err
	}
	if isPart(r) {
		return show(w, r, views.TestSteps(test))
	}
	return show(w, r, views.ConnectionTest(pathName(r), test))
}

func (c *console) connectionResume(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.ResumeConnection(r.Context(), pathName(r)); err != nil {
		return err
	}
	return redirect(w, r, views.ConnectionURL(pathName(r)))
}

func (c *console) connectionDelete(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.DeleteConnection(r.Context(), pathName(r)); err != nil {
		return err
	}
	return redirect(w, r, ui.Connections.URL)
}
