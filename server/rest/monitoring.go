package rest

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/service"
)

// GuardMetrics lets a scrape through on the same terms as a call of the API.
func GuardMetrics(svc *service.Service, a *auth.Auth, log *slog.Logger, metrics http.Handler) http.Handler {
	return requireToken(a, log)(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := svc.MayReadMetrics(r.Context()); err != nil {
			writeProblem(w, report(r.Context(), log, "metrics", err))
			return
		}
		metrics.ServeHTTP(w, r)
	}))
}

type channelInput struct {
	Named
	Body api.ChannelInput
}

func monitoringOperations(r routes) {
	reply(r, operation("get-workers", http.MethodGet, "/workers", "List the processes with their runs, and count the queue", ""),
		func(ctx context.Context, _ *struct{}) (api.Workers, error) {
			return r.svc.Workers(ctx)
		})
	reply(r, operation("list-alerts", http.MethodGet, "/alerts", "List the alerts that have not been resolved", ""),
		func(ctx context.Context, _ *struct{}) ([]api.Alert, error) {
			return r.svc.Alerts(ctx)
		})
	reply(r, operation("list-alert-channels", http.MethodGet, "/alert-channels", "List where alerts are sent", ""),
		func(ctx context.Context, _ *struct{}) ([]api.Channel, error) {
			return r.svc.Channels(ctx)
		})
	reply(r, operation("save-alert-channel", http.MethodPut, "/alert-channels/{name}", "Add or replace a channel", "A new one is sent the alerts that are open."),
		func(ctx context.Context, in *channelInput) (api.Channel, error) {
			return r.svc.SaveChannel(ctx, in.Name, in.Body)
		})
	act(r, operation("test-alert-channel", http.MethodPost, "/alert-channels/{name}/test", "Send a test message", "Fails unless the receiver takes it."),
		func(ctx context.Context, in *Named) error {
			return r.svc.TestChannel(ctx, in.Name)
		})
	act(r, operation("delete-alert-channel", http.MethodDelete, "/alert-channels/{name}", "Delete a channel", ""),
		func(ctx context.Context, in *Named) error {
			return r.svc.DeleteChannel(ctx, in.Name)
		})
}
