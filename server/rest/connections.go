package rest

import (
	"context"
	"net/http"

	"github.com/spile-hq/spile/api"
)

type connectionSettings struct {
	Named
	Body api.ConnectionInput
}

func connectionOperations(r routes) {
	reply(r, operation("list-connections", http.MethodGet, "/connections", "List connections", ""),
		func(ctx context.Context, in *api.Paging) (api.Page[api.Connection], error) {
			return r.svc.Connections(ctx, *in)
		})
	reply(r, operation("get-connection", http.MethodGet, "/connections/{name}", "Get a connection", ""),
		func(ctx context.Context, in *Named) (api.Connection, error) {
			return r.svc.Connection(ctx, in.Name)
		})
	reply(r, operation("save-connection", http.MethodPut, "/connections/{name}", "Add or change a connection",
		"A change names the revision it is based on, and fails with 409 if there is a newer one. A changed address needs its secrets again."),
		func(ctx context.Context, in *connectionSettings) (api.Connection, error) {
			return r.svc.SaveConnection(ctx, in.Name, in.Body)
		})
	act(r, operation("delete-connection", http.MethodDelete, "/connections/{name}", "Delete a connection",
		"Fails with 409 while a pipeline uses it."),
		func(ctx context.Context, in *Named) error {
			return r.svc.DeleteConnection(ctx, in.Name)
		})
	reply(r, operation("test-connection", http.MethodPost, "/connections/{name}/test", "Test a connection",
		"Says which step failed, and which authorisation is missing."),
		func(ctx context.Context, in *Named) (api.ConnectionTest, error) {
			return r.svc.TestConnection(ctx, in.Name)
		})
	reply(r, operation("try-connection", http.MethodPost, "/connections/{name}/try", "Test settings without saving them",
		"The connection need not exist. If it does, its stored secrets are used as they would be in saving."),
		func(ctx context.Context, in *connectionSettings) (api.ConnectionTest, error) {
			return r.svc.TrySettings(ctx, in.Name, in.Body)
		})
	act(r, operation("resume-connection", http.MethodPost, "/connections/{name}/resume", "Resume a connection",
		"A refused logon pauses all use of a connection, so that the user is not locked. This allows the next attempt."),
		func(ctx context.Context, in *Named) error {
			return r.svc.ResumeConnection(ctx, in.Name)
		})
	reply(r, operation("get-registration", http.MethodGet, "/connections/{name}/registration", "See whether SAP can call Spile",
		"Says for each process whether it holds the connection's program id at the gateway, and why not."),
		func(ctx context.Context, in *Named) (api.Registration, error) {
			return r.svc.Registration(ctx, in.Name)
		})
	importOperation(r)
}

type folderQuery struct {
	Named
	Kind string `query:"kind" doc:"Only the folders that hold objects of this kind."`
}

func catalogOperations(r routes) {
	uploadOperation(r)
	reply(r, operation("search-catalog", http.MethodGet, "/catalog", "Search the catalogue",
		"Answers from the index, without calling any system."),
		func(ctx context.Context, in *api.CatalogQuery) (api.Page[api.Entry], error) {
			return r.svc.Search(ctx, *in)
		})
	reply(r, operation("get-catalog", http.MethodGet, "/connections/{name}/catalog", "Count a connection's objects", ""),
		func(ctx context.Context, in *Named) (api.Catalog, error) {
			return r.svc.Catalog(ctx, in.Name)
		})
	reply(r, operation("list-folders", http.MethodGet, "/connections/{name}/catalog/folders", "Get a connection's tree", ""),
		func(ctx context.Context, in *folderQuery) ([]api.Folder, error) {
			return r.svc.Folders(ctx, in.Name, in.Kind)
		})
	act(r, accepted(operation("refresh-catalog", http.MethodPost, "/connections/{name}/catalog/refresh", "Refresh a connection's catalogue",
		"The work is done in the background.")),
		func(ctx context.Context, in *Named) error {
			return r.svc.RefreshCatalog(ctx, in.Name)
		})
}
