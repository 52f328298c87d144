// Package sandboxtest starts a sandbox for a test.
package sandboxtest

import (
	"cmp"
	"context"
	"net"
	"testing"

	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/hub"
)

// smallCatalogue keeps the tests that list tables quick.
const smallCatalogue = 200

// Sandbox is a system that serves HTTP and native RFC on loopback until its test ends.
type Sandbox struct {
	*sandbox.System
	// URL is the connection URL, sap+http://USER@host?client=100. It holds no password.
	URL string
	// NativeURL is the connection URL of the gateway, sap://USER@host?client=100.
	NativeURL string
	// BaseURL is the address of URL as http://host.
	BaseURL        string
	User, Password string

	t testing.TB
}

// Start starts a sandbox. Its catalogue has 200 further tables unless the options say otherwise.
func Start(t testing.TB, options sandbox.Options) *Sandbox {
	t.Helper()
	options.Catalogue = cmp.Or(options.Catalogue, smallCatalogue)
	system, err := sandbox.New(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(system.Chains().Close)
	web, gateway := serve(t, system.Serve), serve(t, system.ServeRFC)
	return &Sandbox{
		System: system, URL: system.URL("sap+http", web), NativeURL: system.URL("sap", gateway), BaseURL: "http://" + web.String(),
		User: system.Options().User, Password: system.Options().Password, t: t,
	}
}

func serve(t testing.TB, run func(context.Context, net.Listener) error) net.Addr {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- run(ctx, listener) }()
	t.Cleanup(func() {
		stop()
		if err := <-served; err != nil {
			t.Errorf("the sandbox stopped: %v", err)
		}
	})
	return listener.Addr()
}

// AddTable is [sandbox.System.AddTable], and fails the test on an error.
func (s *Sandbox) AddTable(name, fields string, rows ...[]string) *database.Table {
	s.t.Helper()
	table, err := s.System.AddTable(name, fields, rows...)
	if err != nil {
		s.t.Fatal(err)
	}
	return table
}

// AddODP is [hub.Hub.AddODP], and fails the test on an error.
func (s *Sandbox) AddODP(table *database.Table, options hub.ODPOptions) *hub.ODP {
	s.t.Helper()
	odp, err := s.OData().AddODP(table, options)
	if err != nil {
		s.t.Fatal(err)
	}
	return odp
}

// AddOData is [hub.Hub.AddSet], and fails the test on an error.
func (s *Sandbox) AddOData(table *database.Table, options hub.SetOptions) *hub.Set {
	s.t.Helper()
	set, err := s.OData().AddSet(table, options)
	if err != nil {
		s.t.Fatal(err)
	}
	return set
}
