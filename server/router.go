package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/console"
	"github.com/spile-hq/spile/server/inbound"
	"github.com/spile-hq/spile/server/rest"
	"github.com/spile-hq/spile/server/service"
)

// contentPolicy denies everything, then allows what the pages load from Spile itself.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

const readyPatience = 2 * time.Second

func (s *Server) router() http.Handler {
	router := chi.NewRouter()
	router.Use(s.auth.Locate, s.logRequests, s.recoverPanic, securityHeaders, middleware.Maybe(middleware.RequestSize(api.MaxRequestBytes), isNoUpload))
	router.Use(service.Witness(s.store, s.log))
	router.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	router.HandleFunc("/readyz", s.ready)
	router.Method(http.MethodGet, "/metrics", rest.GuardMetrics(s.service, s.auth, s.log, s.metrics))
	if s.config.Role == Worker {
		return router
	}
	router.Handle("/api/*", rest.New(s.service, s.auth, service.KindsOf(s.config.Registry), s.log))
	router.Handle(inbound.Path+"*", s.inbound.Handler())
	// The check of a request's origin protects every form, so that none needs a hidden token.
	pages := s.auth.Session(console.New(s.service, s.auth, s.log))
	sameOrigin := http.NewCrossOriginProtection()
	if public := s.auth.PublicURL(); public != "" {
		_ = sameOrigin.AddTrustedOrigin(public) // It has been checked. A proxy may send another Host.
	}
	router.Handle("/*", sameOrigin.Handler(pages))
	return router
}

// isNoUpload exempts the two addresses that stream a file, under a limit of their own.
func isNoUpload(r *http.Request) bool {
	return r.URL.Path != api.UploadsPath && r.URL.Path != api.BasePath+api.UploadsPath
}

// ready fails while the process has no database or is stopping, so that a balancer sends it nothing.
func (s *Server) ready(w http.ResponseWriter, r *http.Request) {
	select {
	case <-s.stopping:
		http.Error(w, "the process is shutting down", http.StatusServiceUnavailable)
		return
	default:
	}
	ctx, cancel := context.WithTimeout(r.Context(), readyPatience)
	defer cancel()
	if s.store.Ping(ctx) != nil {
		http.Error(w, "the database does not answer", http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, "ok")
}

func securityHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		// Replies can hold business data. The handler of static files overrides this.
		header.Set("Cache-Control", "no-store")
		if auth.Encrypted(r) {
			header.Set("Strict-Transport-Security", "max-age=31536000")
		}
		next.ServeHTTP(w, r)
	})
}

// recoverPanic logs the path without its query, which can hold a sign-in code.
func (s *Server) recoverPanic(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := middleware.NewWrapResponseWriter(w, r.ProtoMajor)
		defer func() {
			cause := recover()
			if cause == nil {
				return
			}
			if err, _ := cause.(error); !errors.Is(err, http.ErrAbortHandler) {
				s.log.Error("A request panicked", "method", r.Method, "path", r.URL.Path, "cause", cause, "stack", string(debug.Stack()))
			}
			if reply.Status() != 0 {
				// A reply that has begun must not look complete.
				panic(http.ErrAbortHandler)
			}
			http.Error(w, "Spile has a fault. The server's log has the details.", http.StatusInternalServerError)
		}()
		next.ServeHTTP(reply, r)
	})
}
