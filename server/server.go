// Package server puts a Spile process together: its database, queue, console and API, from
// start-up to shutdown.
package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/inbound"
	"github.com/spile-hq/spile/server/jobs"
	"github.com/spile-hq/spile/server/metrics"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/server/store"
	"github.com/spile-hq/spile/server/store/localpg"
)

// drainPatience is how long requests under way may take once the shutdown has begun.
const drainPatience = 10 * time.Second

// Server is an opened process. It does no work until [Server.Serve].
type Server struct {
	config   Config
	log      *slog.Logger
	listener net.Listener // nil for a worker without an address
	store    *store.Store
	queue    *jobs.Queue
	auth     *auth.Auth
	service  *service.Service
	inbound  *inbound.Inbound
	// stopping is closed once the shutdown has begun.
	stopping <-chan struct{}
	self     store.Presence
	metrics  *metrics.Metrics
	// closers undo the opening, the last one first.
	closers []func()
}

// Open takes the address, and starts and migrates the database. The caller must call [Server.Close].
func Open(ctx context.Context, config Config) (*Server, error) {
	if err := config.Check(); err != nil {
		return nil, err
	}
	s := &Server{config: config, log: cmp.Or(config.Log, slog.Default())}
	for _, step := range []func(context.Context) error{s.listen, s.openStore, s.unlock, s.openMonitoring, s.openService, s.join, s.prepare} {
		if err := step(ctx); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

func (s *Server) listen(ctx context.Context) error {
	if s.config.Role == Worker && s.config.Listen == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cmp.Or(s.config.Listen, DefaultListen))
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	s.listener = listener
	s.closers = append(s.closers, func() { _ = listener.Close() }) // Serving closes it too.
	if s.config.TLSCert == "" {
		if !s.address().IP.IsLoopback() && s.config.Role != Worker {
			s.log.Warn("Other machines can reach this address without TLS; give --tls-cert, or keep a TLS proxy before it")
		}
		return nil
	}
	pair := &certificate{certFile: s.config.TLSCert, keyFile: s.config.TLSKey, log: s.log}
	if err := pair.load(); err != nil {
		return err
	}
	s.listener = tls.NewListener(listener, &tls.Config{GetCertificate: pair.get, MinVersion: tls.VersionTLS12})
	return nil
}

func (s *Server) openStore(ctx context.Context) error {
	key, err := store.MasterKey(s.config.DataDir)
	if err != nil {
		return err
	}
	url := s.config.DatabaseURL
	if url == "" {
		postgres, err := localpg.Start(ctx, localpg.Config{Dir: filepath.Join(s.config.DataDir, "postgres"), Log: s.log})
		if err != nil {
			return err
		}
		url, s.closers = postgres.URL(), append(s.closers, postgres.Stop)
	}
	if s.store, err = store.Open(ctx, url, key); err != nil {
		return err
	}
	s.closers = append(s.closers, s.store.Close)
	return nil
}

func (s *Server) openService(context.Context) (err error) {
	host := connector.Host{SDKBridge: s.config.SDKBridge, SNCLibrary: s.config.SNCLibrary, WatchCall: s.metrics.WatchCall}
	if host.WorkDir, err = privateFolder(filepath.Join(s.config.DataDir, "work")); err != nil {
		return err
	}
	if host.FilesRoot, err = privateFolder(cmp.Or(s.config.FilesRoot, filepath.Join(s.config.DataDir, "files"))); err != nil {
		return err
	}
	if err := checkApart(host.FilesRoot, filepath.Dir(host.WorkDir)); err != nil {
		return err
	}
	s.config.FilesRoot = host.FilesRoot
	s.queue, err = jobs.New(jobs.Config{
		Store: s.store, Registry: s.config.Registry, Host: host, Log: s.log,
		Workers: s.config.Workers, Lease: s.config.Lease, StallAfter: s.config.StallAfter, RetryAfter: s.config.RetryAfter, Drain: s.config.Drain,
	})
	if err != nil {
		return err
	}
	s.closers = append(s.closers, s.queue.Close)
	if err := s.openAuth(); err != nil {
		return err
	}
	s.service = service.New(s.store, s.queue, s.config.Registry)
	s.inbound = inbound.New(inbound.Config{Service: s.service, Auth: s.auth, Store: s.store, Queue: s.queue, Registry: s.config.Registry, Log: s.log})
	return nil
}

func privateFolder(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// checkApart keeps pipelines from writing over the master key and the database.
func checkApart(filesRoot, dataDir string) error {
	if below, err := filepath.Rel(filesRoot, dataDir); err == nil && filepath.IsLocal(below) {
		return fmt.Errorf("--files-root %s holds the data folder, where pipelines must not write; choose a folder of its own", filesRoot)
	}
	return nil
}

// Serve answers requests and runs pipelines, as the role says, until ctx ends. Then it reports
// that it is not ready, drains its runs, and lets the requests under way finish.
func (s *Server) Serve(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	s.stopping = ctx.Done()
	var working sync.WaitGroup
	defer s.monitor(ctx)()
	group.Go(func() error {
		s.inbound.KeepRegistered(ctx)
		return nil
	})
	group.Go(func() error {
		s.keepAuditSealed(ctx)
		return nil
	})
	if s.config.Role != Web {
		working.Add(1)
		group.Go(func() error {
			defer working.Done()
			return s.queue.Work(ctx)
		})
	}
	if s.config.Role != Worker {
		go s.auth.Probe(ctx) // A shutdown does not wait for a provider that hangs.
	}
	if s.listener != nil {
		web := &http.Server{
			Handler:           s.router(),
			ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
			ReadHeaderTimeout: 10 * time.Second,
			ReadTimeout:       time.Minute,
			IdleTimeout:       2 * time.Minute,
			MaxHeaderBytes:    128 << 10,
		}
		group.Go(func() error {
			if err := web.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
		group.Go(func() error {
			<-ctx.Done()
			// The health checks answer for as long as runs go on.
			working.Wait()
			return s.drain(web)
		})
	}
	return group.Wait()
}

func (s *Server) drain(web *http.Server) error {
	ctx, cancel := context.WithTimeout(context.Background(), drainPatience)
	defer cancel()
	if err := web.Shutdown(ctx); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	s.log.Warn("Requests were still under way at the end of the shutdown, and were cut off")
	return web.Close()
}

// Close lets go of everything, and stops the local Postgres.
func (s *Server) Close() {
	for _, closer := range slices.Backward(s.closers) {
		closer()
	}
	s.closers = nil
}

// Service returns the actions, for setting an installation up. See [auth.AsSpile].
func (s *Server) Service() *service.Service { return s.service }

// FilesRoot returns the folder that file connections stay inside.
func (s *Server) FilesRoot() string { return s.config.FilesRoot }

func (s *Server) address() *net.TCPAddr { return s.listener.Addr().(*net.TCPAddr) }

// URL returns where the server is reached from its own machine. It is empty if it does not listen.
func (s *Server) URL() string {
	if s.listener == nil {
		return ""
	}
	scheme, host := "http", s.address().IP.String()
	if s.config.TLSCert != "" {
		scheme = "https"
	}
	if s.address().IP.IsUnspecified() {
		host = "127.0.0.1"
	}
	return scheme + "://" + net.JoinHostPort(host, strconv.Itoa(s.address().Port))
}
