// Package rest serves the REST API, its OpenAPI description and its reference page. Each operation
// hands its input to one action of the service.
package rest

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humachi"
	"github.com/go-chi/chi/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/service"
)

// The addresses that need no token. They describe the API and hold no data.
const (
	ReferencePath    = "/api/docs"
	SpecPath         = "/api/openapi.yaml"
	ConfigSchemaPath = "/api/config.schema.json"
	specJSONPath     = "/api/openapi.json"
)

// New returns the handler of every path under /api/. The kinds supply the options that the
// description lists.
func New(svc *service.Service, a *auth.Auth, kinds api.Kinds, log *slog.Logger) http.Handler {
	operations := chi.NewRouter()
	operations.Use(requireToken(a, log))
	register(operations, svc, log)
	operations.MethodNotAllowed(func(w http.ResponseWriter, r *http.Request) {
		for _, method := range []string{http.MethodGet, http.MethodPut, http.MethodPost, http.MethodDelete} {
			if operations.Match(chi.NewRouteContext(), method, strings.TrimPrefix(r.URL.Path, api.BasePath)) {
				w.Header().Add("Allow", method)
			}
		}
		writeProblem(w, service.NewProblem(http.StatusMethodNotAllowed, "this path does not take "+r.Method, "See "+ReferencePath+"."))
	})

	router := chi.NewRouter()
	router.NotFound(func(w http.ResponseWriter, _ *http.Request) {
		writeProblem(w, service.NewProblem(http.StatusNotFound, "there is no operation at this path", "See "+ReferencePath+"."))
	})
	router.Mount(api.BasePath, operations)
	serveDescription(router, kinds)
	return router
}

// requireToken ignores cookies, so that no other site can make a browser call the API.
func requireToken(a *auth.Auth, log *slog.Logger) func(http.Handler) http.Handler {
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			principal, err := a.Bearer(r)
			if err != nil {
				if errors.Is(err, auth.ErrRefused) {
					w.Header().Set("WWW-Authenticate", "Bearer")
				}
				writeProblem(w, report(r.Context(), log, "authenticate", err))
				return
			}
			next.ServeHTTP(w, r.WithContext(auth.With(r.Context(), principal)))
		})
	}
}

// routes is where one group of operations is registered.
type routes struct {
	api huma.API
	svc *service.Service
	log *slog.Logger
	tag string
}

func register(router chi.Router, svc *service.Service, log *slog.Logger) *huma.OpenAPI {
	spec := newSpec()
	described := humachi.New(router, huma.Config{
		OpenAPI:       spec,
		Formats:       huma.DefaultFormats,
		DefaultFormat: "application/json",
		// A mistyped dry_run must not apply the changes.
		RejectUnknownQueryParameters: true,
	})
	for _, group := range []struct {
		tag      string
		register func(routes)
	}{
		{"Overview", overviewOperations},
		{"Connections", connectionOperations},
		{"Catalogue", catalogOperations},
		{"Objects", objectOperations},
		{"Functions", functionOperations},
		{"Chains", chainOperations},
		{"Pipelines", pipelineOperations},
		{"Versions", versionOperations},
		{"Runs", runOperations},
		{"Monitoring", monitoringOperations},
		{"Configuration", configOperations},
		{"Tokens", tokenOperations},
		{"Audit", auditOperations},
	} {
		spec.Tags = append(spec.Tags, &huma.Tag{Name: group.tag})
		group.register(routes{api: described, svc: svc, log: log, tag: group.tag})
	}
	return spec
}

func operation(id, method, path, summary, description string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, Description: description}
}

// handle registers an operation whose output struct says how to reply.
func handle[I, O any](r routes, op huma.Operation, do func(context.Context, *I) (*O, error)) {
	op.Tags = []string{r.tag}
	op.MaxBodyBytes, op.BodyReadTimeout = api.MaxRequestBytes, time.Minute
	huma.Register(r.api, op, func(ctx context.Context, input *I) (*O, error) {
		output, err := do(ctx, input)
		if err != nil {
			return nil, &problem{*report(ctx, r.log, op.OperationID, err)}
		}
		return output, nil
	})
}

type withBody[T any] struct{ Body T }

// reply registers an operation that answers with JSON.
func reply[I, O any](r routes, op huma.Operation, do func(context.Context, *I) (O, error)) {
	handle(r, op, func(ctx context.Context, input *I) (*withBody[O], error) {
		body, err := do(ctx, input)
		return &withBody[O]{body}, err
	})
}

// act registers an operation that answers without a body.
func act[I any](r routes, op huma.Operation, do func(context.Context, *I) error) {
	handle(r, op, func(ctx context.Context, input *I) (*struct{}, error) { return nil, do(ctx, input) })
}

// Named is the part of an input that names a connection or a pipeline. Huma reads embedded
// structs only if they are exported.
type Named struct {
	Name string `path:"name"`
}

// Numbered is the part of an input that names a run or a token.
type Numbered struct {
	ID int64 `path:"id"`
}

// Repeatable is the part of an input that makes it safe to send again.
type Repeatable struct {
	Key string `header:"Idempotency-Key" maxLength:"200" doc:"A repeat with the same key returns the first result instead of acting again."`
}
