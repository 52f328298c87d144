package server

import (
	"cmp"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/static"
)

// routine are the routes that machines ask for every few seconds.
var routine = []string{"/healthz", "/readyz", "/metrics", static.Prefix + "*"}

// logRequests names a request by the pattern of its route, since a path or a query can hold a filter
// value or a sign-in code.
func (s *Server) logRequests(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began, reply := time.Now(), middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		defer func() {
			took, status, route := time.Since(began), cmp.Or(reply.Status(), http.StatusOK), routeOf(r)
			s.metrics.CountRequest(status, took)
			level := s.config.RequestLevel
			if status < http.StatusBadRequest && slices.Contains(routine, route) {
				level = slog.LevelDebug
			}
			s.log.Log(r.Context(), level, "Request", "method", r.Method[:min(len(r.Method), len(http.MethodOptions))], "route", route,
				"status", status, "bytes", reply.BytesWritten(), "ms", took.Milliseconds(), "remote", auth.Client(r.Context()).String())
		}()
		next.ServeHTTP(reply, r)
	})
}

func routeOf(r *http.Request) string {
	patterns := chi.RouteContext(r.Context()).RoutePatterns
	// The routers behind the first match the whole path again.
	if len(patterns) > 1 {
		patterns = patterns[1:]
	}
	return strings.ReplaceAll(strings.Join(patterns, ""), "/*/", "/")
}
