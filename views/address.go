// Package views holds the console's pages. They render what they are handed.
package views

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views/ui"
)

// Forms for new things stand apart from the lists, so that no name is reserved.
const (
	NewConnectionURL = "/new/connection"
	NewPipelineURL   = "/new/pipeline"
	NewPipelinesURL  = "/new/pipelines"
)

// ExportURL downloads the connections and pipelines as YAML.
const ExportURL = "/export"

// ConnectionURL returns the address of a connection's page.
func ConnectionURL(name string) string { return ui.Connections.URL + "/" + url.PathEscape(name) }

// PipelineURL returns the address of a pipeline's page.
func PipelineURL(name string) string { return ui.Pipelines.URL + "/" + url.PathEscape(name) }

// RunURL returns the address of a run's page.
func RunURL(id int64) string { return ui.Runs.URL + "/" + strconv.FormatInt(id, 10) }

// ObjectURL returns the address of an object's page. Objects' names can hold any character, so they
// travel in the query.
func ObjectURL(request api.PreviewRequest) string {
	return "/object?" + previewValues(request).Encode()
}

// CatalogURL returns the address of a search.
func CatalogURL(query api.CatalogQuery) string {
	found := values("kind", query.Kind, "folder", query.Folder, "q", query.Text, "cursor", query.Cursor)
	// An empty connection means all of them, and a missing one the first.
	found.Set("connection", query.Connection)
	return withQuery(ui.Catalogue.URL, found)
}

func sourceURL(from api.From, amounts string) string {
	return ObjectURL(api.PreviewRequest{Subject: api.Subject{From: from, Amounts: amounts}})
}

// values takes names and values in turn, and leaves out the empty ones.
func values(pairs ...string) url.Values {
	found := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			found.Set(pairs[i], pairs[i+1])
		}
	}
	return found
}

func withQuery(path string, query url.Values) string {
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}
