package console

import (
	"cmp"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
)

// targetChoose searches a destination's catalogue for the object that a new pipeline is to fill.
func (c *console) targetChoose(w http.ResponseWriter, r *http.Request, systems views.Systems, to string) (err error) {
	page := views.TargetPage{Source: views.ReadPreview(r.Form), Kinds: systems.Sinks(to)}
	page.Query = api.CatalogQuery{Connection: to, Kind: cmp.Or(r.Form.Get("kind"), page.Kinds[0].Kind), Text: r.Form.Get("q")}
	if page.Catalog, err = c.service.Catalog(r.Context(), to); err != nil {
		return err
	}
	if page.Entries, err = c.service.Search(r.Context(), page.Query); err != nil {
		return err
	}
	return show(w, r, views.Target(page))
}
