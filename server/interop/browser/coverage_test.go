//go:build interop

package browser_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/console"
)

// notPages are the routes that answer with a file or a redirect.
var notPages = []string{
	"/static/*", auth.StartPath, auth.CallbackPath, "/object/schema", "/function/schema", "/function/code", "/pipelines/{name}/schema",
	"/runs/{id:[0-9]+}/log", "/runs/{id:[0-9]+}/file", "/runs/{id:[0-9]+}/rejected", "/audit/file", "/export",
}

// loadedPaths lists the page and the parts that it has fetched, if they were found.
const loadedPaths = `[...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")]
	.filter((entry) => entry.responseStatus !== 404).map((entry) => new URL(entry.name).pathname)`

// assertEveryPageAmong fails for each page, or part of one, that the console serves at none of the paths.
func assertEveryPageAmong(t *testing.T, paths []string) {
	t.Helper()
	router, seen := console.New(nil, nil, nil).(chi.Routes), slices.Clone(notPages)
	for _, path := range paths {
		seen = append(seen, router.Find(chi.NewRouteContext(), http.MethodGet, path))
	}
	require.NoError(t, chi.Walk(router, func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
		assert.True(t, method != http.MethodGet || slices.Contains(seen, pattern), "axe has not seen %s", pattern)
		return nil
	}))
}
