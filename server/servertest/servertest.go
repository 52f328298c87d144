// Package servertest starts a whole Spile for a test: a live server on real Postgres, with a
// connection to a sandbox.
package servertest

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sink/file"
	"github.com/spile-hq/spile/server/source/dso"
	"github.com/spile-hq/spile/server/source/table"
	"github.com/spile-hq/spile/server/store/storetest"
)

// SAPConnection is the name of the connection to the sandbox.
const SAPConnection = "sap"

const adminToken = "test-admin-token-0123456789"

// Registry returns what the main job needs: tables and DSOs to files. A test can add to it.
func Registry() *connector.Registry {
	return &connector.Registry{
		Systems: []connector.SystemKind{sapsystem.Kind, file.System},
		Sources: []connector.SourceKind{dso.Kind, table.Kind},
		Sinks:   []connector.SinkKind{file.Kind},
	}
}

// Options shape a test's server.
type Options struct {
	// Config is filled up with a fresh database and data folder, a free port, [Registry] and a token.
	Config  server.Config
	Sandbox sandbox.Options
	// NoSAP leaves out the sandbox and its connection.
	NoSAP bool
}

// Server is a Spile that runs until its test ends. It has the connections "sap" and "files".
type Server struct {
	// Config is the settings as filled up. A second server with them shares the database.
	Config server.Config
	URL    string
	// Token is an admin's, and Client uses it.
	Token  string
	Client *api.Client
	SAP    *sandboxtest.Sandbox
	// Stop shuts the server down and waits for it. It may be called more than once.
	Stop func()

	t      testing.TB
	opened *server.Server
	log    lockedBuffer
}

// Start returns a server that answers.
func Start(t testing.TB, options Options) *Server {
	t.Helper()
	s := &Server{t: t, Config: options.Config}
	if !options.NoSAP {
		s.SAP = sandboxtest.Start(t, options.Sandbox)
	}
	s.fillConfig()
	var err error
	s.opened, err = server.Open(t.Context(), s.Config)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- s.opened.Serve(ctx) }()
	s.Stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; err != nil || t.Failed() {
			t.Errorf("the server ended with error %v and this log:\n%s", err, s.Log())
		}
		s.opened.Close()
	})
	t.Cleanup(s.Stop)
	s.URL, s.Token = s.opened.URL(), s.Config.AdminToken
	s.Client = s.ClientWith(s.Token)
	if !options.NoSAP {
		spec := api.ConnectionSpec{URL: s.SAP.URL, Password: s.SAP.Password}
		_, err = s.Client.SaveConnection(t.Context(), SAPConnection, api.ConnectionInput{ConnectionSpec: spec})
		require.NoError(t, err)
	}
	return s
}

func (s *Server) fillConfig() {
	c := &s.Config
	c.Registry = cmp.Or(c.Registry, Registry())
	c.Listen = cmp.Or(c.Listen, "127.0.0.1:0")
	c.AdminToken = cmp.Or(c.AdminToken, adminToken)
	c.DataDir = cmp.Or(c.DataDir, s.t.TempDir())
	c.Log = slog.New(slog.NewTextHandler(&s.log, nil))
	if c.DatabaseURL == "" {
		c.DatabaseURL = storetest.URL(s.t)
	}
}

// ClientWith returns a client that uses another token.
func (s *Server) ClientWith(token string) *api.Client {
	s.t.Helper()
	client, err := api.NewClient(s.URL, token)
	require.NoError(s.t, err)
	client.HTTP.Transport = transport()
	return client
}

// transport keeps no connection open, since one that was never used delays a shutdown.
func transport() http.RoundTripper { return &http.Transport{DisableKeepAlives: true} }

// SignInLink returns a link that signs the admin in once.
func (s *Server) SignInLink() string {
	s.t.Helper()
	link, err := s.opened.SignInLink(s.t.Context())
	require.NoError(s.t, err)
	return link
}

// Stranger returns a client that keeps cookies and has not signed in.
func (s *Server) Stranger() *http.Client {
	s.t.Helper()
	jar, err := cookiejar.New(nil)
	require.NoError(s.t, err)
	return &http.Client{Jar: jar, Transport: transport()}
}

// Browser returns a client that has followed a sign-in link.
func (s *Server) Browser() *http.Client {
	s.t.Helper()
	browser := s.Stranger()
	reply, err := browser.Get(s.SignInLink())
	require.NoError(s.t, err)
	require.NoError(s.t, reply.Body.Close())
	require.Equal(s.t, http.StatusOK, reply.StatusCode)
	return browser
}

// Opened returns the server itself.
func (s *Server) Opened() *server.Server { return s.opened }

// FilesRoot returns the folder that the connection "files" writes to.
func (s *Server) FilesRoot() string { return s.opened.FilesRoot() }

// Log returns all that the server has logged.
func (s *Server) Log() string { return s.log.String() }

// Patience bounds the waits of a test, with room for a busy machine.
const Patience = 2 * time.Minute

// Indexed waits until the sandbox's catalogue has been read, and returns it.
func (s *Server) Indexed() api.Catalog {
	s.t.Helper()
	for deadline := time.Now().Add(Patience); ; time.Sleep(20 * time.Millisecond) {
		catalog, err := s.Client.Catalog(s.t.Context(), SAPConnection)
		require.NoError(s.t, err)
		if catalog.RefreshedAt != nil && !catalog.Refreshing {
			return catalog
		}
		require.True(s.t, time.Now().Before(deadline), "the catalogue was not read")
	}
}

// Finish waits for the end of a run, whatever it is. It takes the results of starting one.
func (s *Server) Finish(run api.Run, err error) api.Run {
	s.t.Helper()
	require.NoError(s.t, err)
	ctx, cancel := context.WithTimeout(s.t.Context(), Patience)
	defer cancel()
	run, err = s.Client.Wait(ctx, run.ID, nil)
	require.NoError(s.t, err)
	return run
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
