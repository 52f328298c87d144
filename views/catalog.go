package views

import (
	"net/url"
	"slices"
	"time"

	"github.com/a-h/templ"

	"github.com/spile-hq/spile/api"
)

// CatalogPage is a search of the catalogue.
type CatalogPage struct {
	// WithUploads names the connections that take uploads.
	WithUploads []string
	Query       api.CatalogQuery
	// Listed names the connections that can be chosen, and Readable those whose objects have a page.
	Listed, Readable []string
	// Catalogs are those being searched.
	Catalogs []api.Catalog
	Folders  []api.Folder
	Entries  api.Page[api.Entry]
	// NewQuery is empty unless the one connection shown takes SQL.
	NewQuery string

	kindSuggested bool
}

// SuggestKind opens the catalogue on its DataStore objects, if it has any, rather than on the
// thousands of tables behind them. A search from there still covers all kinds.
func (p *CatalogPage) SuggestKind() {
	kinds, _ := p.counts()
	if find(kinds, func(kind api.KindCount) bool { return kind.Kind == "dso" }).Count > 0 {
		p.Query.Kind, p.kindSuggested = "dso", true
	}
}

func (p CatalogPage) searchScope() url.Values {
	if p.kindSuggested {
		return nil
	}
	return values("kind", p.Query.Kind, "folder", p.Query.Folder)
}

func (p CatalogPage) pager() templ.Component {
	here, _ := url.Parse(CatalogURL(p.Query))
	return Listing[api.Entry]{Page: p.Entries, Here: here}.pager()
}

// counts sums the catalogues' counts by kind.
func (p CatalogPage) counts() (kinds []api.KindCount, total int64) {
	for _, catalog := range p.Catalogs {
		for _, count := range present(catalog.Counts) {
			total += count.Count
			if i := slices.IndexFunc(kinds, func(k api.KindCount) bool { return k.Kind == count.Kind }); i >= 0 {
				kinds[i].Count += count.Count
			} else {
				kinds = append(kinds, count)
			}
		}
	}
	return kinds, total
}

func (p CatalogPage) refreshing() bool {
	return slices.ContainsFunc(p.Catalogs, func(catalog api.Catalog) bool { return catalog.Refreshing })
}

func (p CatalogPage) interval() time.Duration {
	if p.refreshing() {
		return time.Second
	}
	return 0
}

// narrowed returns the address of the same search in another kind and folder.
func (p CatalogPage) narrowed(kind, folder string) string {
	return CatalogURL(api.CatalogQuery{Connection: p.Query.Connection, Text: p.Query.Text, Kind: kind, Folder: folder})
}

// branch is a folder with the children that are shown.
type branch struct {
	api.Folder
	closed   bool
	children []branch
}

// smallTree is the most folders that are all shown. A larger tree opens only towards the chosen one.
const smallTree = 24

func folderTree(folders []api.Folder, chosen string) []branch {
	children, parents := map[string][]api.Folder{}, map[string]string{}
	for _, folder := range folders {
		children[folder.Parent] = append(children[folder.Parent], folder)
		parents[folder.Name] = folder.Parent
	}
	open := map[string]bool{}
	for name := chosen; name != "" && !open[name]; name = parents[name] {
		open[name] = true
	}
	var grow func(parent string) []branch
	grow = func(parent string) (branches []branch) {
		below := children[parent]
		// Each folder opens once, even if the source's tree has a loop.
		delete(children, parent)
		for _, folder := range below {
			if open[folder.Name] || len(folders) <= smallTree {
				branches = append(branches, branch{Folder: folder, children: grow(folder.Name)})
			} else {
				branches = append(branches, branch{Folder: folder, closed: len(children[folder.Name]) > 0})
			}
		}
		return branches
	}
	return grow("")
}

// present leaves out the kinds of which a system has no objects, such as InfoCubes in BW/4HANA.
func present(counts []api.KindCount) []api.KindCount {
	return slices.DeleteFunc(slices.Clone(counts), func(count api.KindCount) bool { return count.Count == 0 })
}
