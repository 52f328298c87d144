package rest

import (
	"context"
	"net/http"

	"github.com/spile-hq/spile/api"
)

func overviewOperations(r routes) {
	reply(r, operation("get-overview", http.MethodGet, "/overview", "Get the state of the installation", ""),
		func(ctx context.Context, _ *struct{}) (api.Overview, error) {
			return r.svc.Overview(ctx)
		})
	reply(r, operation("list-flows", http.MethodGet, "/flows", "List the pipelines with their connections and state", "The worst come first."),
		func(ctx context.Context, _ *struct{}) ([]api.Flow, error) {
			return r.svc.Flows(ctx)
		})
	reply(r, operation("get-kinds", http.MethodGet, "/kinds", "List the kinds of system, source and destination",
		"Each comes with the options that it declares."),
		func(ctx context.Context, _ *struct{}) (api.Kinds, error) {
			return r.svc.Kinds(ctx)
		})
}

type applyInput struct {
	DryRun bool `query:"dry_run" doc:"Check everything and show the changes, but make none."`
	Force  bool `query:"force" doc:"Replace what others have saved since the export that based_on names."`
	Body   api.Config
}

func configOperations(r routes) {
	reply(r, operation("export-config", http.MethodGet, "/config", "Export connections and pipelines", "Secrets are left out."),
		func(ctx context.Context, _ *struct{}) (api.Config, error) {
			return r.svc.Export(ctx)
		})
	reply(r, operation("apply-config", http.MethodPost, "/config", "Apply connections and pipelines",
		"Makes all the changes or none, and deletes nothing. The server never expands variables."),
		func(ctx context.Context, in *applyInput) (api.Applied, error) {
			if in.Force {
				return r.svc.ForceApply(ctx, in.Body, in.DryRun)
			}
			return r.svc.Apply(ctx, in.Body, in.DryRun)
		})
}

func tokenOperations(r routes) {
	reply(r, operation("get-caller", http.MethodGet, "/caller", "Get the caller's name and roles", ""),
		func(ctx context.Context, _ *struct{}) (api.Caller, error) {
			return r.svc.Caller(ctx)
		})
	reply(r, operation("list-tokens", http.MethodGet, "/tokens", "List API tokens", ""),
		func(ctx context.Context, in *api.Paging) (api.Page[api.Token], error) {
			return r.svc.Tokens(ctx, *in)
		})
	create := operation("create-token", http.MethodPost, "/tokens", "Make an API token",
		"Only this reply holds its secret. Its maker must be an admin wherever it gets a role. With none named, it is admin wherever its maker is.")
	create.DefaultStatus = http.StatusCreated
	reply(r, create, func(ctx context.Context, in *withBody[api.TokenInput]) (api.NewToken, error) {
		return r.svc.CreateToken(ctx, in.Body)
	})
	act(r, operation("revoke-token", http.MethodDelete, "/tokens/{id}", "Revoke an API token",
		"The sessions that were opened with it end too."),
		func(ctx context.Context, in *Numbered) error {
			return r.svc.RevokeToken(ctx, in.ID)
		})
}
