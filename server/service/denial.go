package service

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

// denyAccess is only ever recorded.
var denyAccess = rule{action: "access.deny"}

type witnessKey struct{}

type witness func(context.Context, *api.Problem)

// Witness lets [RecordDenial] write to the audit log for the requests that pass through it.
func Witness(st *store.Store, log *slog.Logger) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			record := witness(func(ctx context.Context, told *api.Problem) {
				// The query is left out, since it can hold a sign-in code.
				if err := denyAccess.audit(context.WithoutCancel(ctx), st, r.Method+" "+r.URL.Path, store.Details{Reason: told.Detail}); err != nil {
					log.ErrorContext(ctx, "A denial could not be written to the audit log", "error", err)
				}
			})
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), witnessKey{}, record)))
		})
	}
}

// RecordDenial adds a problem that a caller is about to be told to the audit log, if it is a denial.
// Actions do not do that themselves: their transaction rolls back, and a page may ask for more than it shows.
func RecordDenial(ctx context.Context, told *api.Problem) {
	if record, ok := ctx.Value(witnessKey{}).(witness); ok && told.Status == http.StatusForbidden {
		record(ctx, told)
	}
}
