package console

import (
	"context"
	"net/http"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
)

func (c *console) catalog(w http.ResponseWriter, r *http.Request) error {
	ctx := r.Context()
	systems, err := c.systems(ctx)
	if err != nil {
		return err
	}
	page := views.CatalogPage{Listed: systems.Listed(), Readable: systems.Readable(), WithUploads: systems.WithUploads()}
	page.Query = catalogQuery(r, page.Listed)
	page.NewQuery = systems.NewQueryURL(page.Query.Connection)
	if page.Catalogs, err = c.searchedCatalogs(ctx, page); err != nil {
		return err
	}
	if len(r.Form) == 0 {
		page.SuggestKind()
	}
	if page.Query.Connection != "" {
		if page.Folders, err = c.service.Folders(ctx, page.Query.Connection, page.Query.Kind); err != nil {
			return err
		}
	}
	if page.Entries, err = c.service.Search(ctx, page.Query); err != nil {
		return err
	}
	return show(w, r, views.Catalog(page))
}

func (c *console) searchedCatalogs(ctx context.Context, page views.CatalogPage) (catalogs []api.Catalog, err error) {
	if page.Query.Connection != "" {
		catalog, err := c.service.Catalog(ctx, page.Query.Connection)
		return []api.Catalog{catalog}, err
	}
	systems, err := c.service.Systems(ctx)
	for _, system := range systems {
		if system.Catalog != nil && slices.Contains(page.Listed, system.Connection.Name) {
			catalogs = append(catalogs, *system.Catalog)
		}
	}
	return catalogs, err
}

// catalogQuery starts browsing in the first connection, since only a single one has a tree. A search
// covers them all.
func catalogQuery(r *http.Request, listed []string) api.CatalogQuery {
	query := api.CatalogQuery{
		Connection: r.Form.Get("connection"), Kind: r.Form.Get("kind"), Folder: r.Form.Get("folder"),
		Text: r.Form.Get("q"), Paging: paging(r),
	}
	browsing := !r.Form.Has("connection") && query.Text == ""
	if query.Connection == "" && (len(listed) == 1 || browsing && len(listed) > 1) {
		query.Connection = listed[0]
	}
	return query
}

func (c *console) catalogRefresh(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.RefreshCatalog(r.Context(), pathName(r)); err != nil {
		return err
	}
	return redirect(w, r, cameFrom(r))
}
