//go:build interop || bench

package stores

import (
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
)

// Site is a prefix of its own on a server, behind a proxy that a test controls.
type Site struct {
	*Server
	Prefix string
	// Connection reaches the prefix through the proxy.
	Connection api.ConnectionSpec

	t      testing.TB
	before atomic.Pointer[func(*http.Request)]
}

// NewSite returns an empty site.
func (s *Server) NewSite(t testing.TB) *Site {
	site := &Site{Server: s, Prefix: rand.Text() + "/in/", t: t}
	forward := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.address})
	forward.ErrorLog = log.New(io.Discard, "", 0)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if before := site.before.Load(); before != nil {
			(*before)(r)
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(proxy.Close)
	site.Connection = s.spec(proxy.URL, site.Prefix)
	return site
}

// Before sets what the proxy does ahead of each request. It may call [Cut].
func (s *Site) Before(do func(*http.Request)) { s.before.Store(&do) }

// Cut breaks a request's connection without an answer.
func Cut() { panic(http.ErrAbortHandler) }

// Names returns every object of the site.
func (s *Site) Names() []string {
	names := s.keys(s.t, s.Prefix)
	for i := range names {
		names[i] = strings.TrimPrefix(names[i], s.Prefix)
	}
	return names
}

// Visible returns the objects that Spark would read.
func (s *Site) Visible() []string {
	return slices.DeleteFunc(s.Names(), func(name string) bool {
		return strings.Contains("/"+name, "/.") || strings.Contains("/"+name, "/_")
	})
}

// Get returns an object's bytes.
func (s *Site) Get(name string) []byte {
	body, err := s.get(s.t.Context(), s.Prefix+name)
	require.NoError(s.t, err)
	defer body.Close()
	data, err := io.ReadAll(body)
	require.NoError(s.t, err, name)
	return data
}

// Put writes an object.
func (s *Site) Put(name string, data []byte) {
	require.NoError(s.t, s.put(s.t.Context(), s.Prefix+name, data))
}
