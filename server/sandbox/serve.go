package sandbox

import (
	"context"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/spile-hq/spile/server/sandbox/gateway"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/pushing"
	"github.com/spile-hq/spile/server/sap/soap"
	"github.com/spile-hq/spile/server/sap/xi"
)

// Handler returns the system's HTTP services.
func (s *System) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", soap.Handler(s))
	if s.options.Profile == BW4 {
		mux.Handle(pushing.Path, pushing.Handler(s.odata, s.receivers.stores))
	}
	mux.HandleFunc("POST "+xi.Path, s.servePlainAdapter)
	for _, path := range hub.Paths {
		mux.Handle(path, s.odata)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Date", s.Now().UTC().Format(http.TimeFormat))
		mux.ServeHTTP(w, r)
	})
}

// Serve answers HTTP on a listener until ctx ends, and then closes it and its connections.
func (s *System) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           s.Handler(),
		ReadHeaderTimeout: 30 * time.Second,
		BaseContext:       func(net.Listener) context.Context { return ctx },
	}
	defer server.Close()
	defer context.AfterFunc(ctx, func() { server.Close() })()
	if err := server.Serve(s.Track(listener)); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// ServeRFC answers native RFC on a listener until ctx ends, and then closes it and its connections.
func (s *System) ServeRFC(ctx context.Context, listener net.Listener) error {
	return gateway.Serve(ctx, s.Track(listener), s, s.options.Gateway)
}

// URL returns the connection URL, without a password, for a scheme such as sap+http and a listener's address.
func (s *System) URL(scheme string, address net.Addr) string {
	return (&url.URL{Scheme: scheme, User: url.User(s.options.User), Host: address.String(), RawQuery: "client=" + Client}).String()
}

// Track puts a listener's connections under the system's counters, its connection limit and
// [System.DropConnections]. Every transport's server should listen through it.
func (s *System) Track(listener net.Listener) net.Listener { return trackedListener{listener, s} }

// DropConnections closes every open connection, as a gateway or firewall does overnight.
func (s *System) DropConnections() {
	s.mu.Lock()
	open := slices.Collect(maps.Keys(s.connections))
	s.mu.Unlock()
	for _, conn := range open {
		conn.Close()
	}
}

type trackedListener struct {
	net.Listener
	system *System
}

func (l trackedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		if tracked := (trackedConn{conn, l.system}); l.system.connect(tracked) {
			return tracked, nil
		}
		conn.Close()
	}
}

func (s *System) connect(conn net.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if limit := s.options.MaxConnections; limit > 0 && len(s.connections) >= limit {
		s.counters.RefusedConnections++
		return false
	}
	s.connections[conn] = true
	s.counters.PeakConnections = max(s.counters.PeakConnections, len(s.connections))
	return true
}

type trackedConn struct {
	net.Conn
	system *System
}

func (c trackedConn) Close() error {
	c.system.mu.Lock()
	delete(c.system.connections, c)
	c.system.mu.Unlock()
	return c.Conn.Close()
}
