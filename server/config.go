package server

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/retention"
)

// DefaultListen is on loopback, so that nothing is exposed until someone asks for it.
const DefaultListen = "127.0.0.1:8080"

// Role is the part of the work that a process does.
type Role string

// The roles of a process.
const (
	// All does both.
	All Role = "all"
	// Web serves the console and the API, and runs no pipeline.
	Web Role = "web"
	// Worker runs pipelines, and serves only the health checks and its metrics.
	Worker Role = "worker"
)

// Config is a server's settings.
type Config struct {
	Registry *connector.Registry
	// DataDir holds the master key, the local Postgres and, by default, the files. It is made if absent.
	DataDir string
	// Listen is host:port. Default: [DefaultListen], or nowhere for a worker.
	Listen string
	// DatabaseURL is the Postgres to use. Default: a private one in DataDir.
	DatabaseURL string
	// Role defaults to [All]. The others need a DatabaseURL that the processes share.
	Role Role
	// FilesRoot confines file connections. Default: files in DataDir.
	FilesRoot string
	// SDKBridge and SNCLibrary are as in [connector.Host].
	SDKBridge, SNCLibrary string
	// AdminToken, if set, is accepted as an admin's API token.
	AdminToken string
	// Auth is single sign-on, sessions and proxies.
	Auth auth.Config
	// TLSCert and TLSKey are PEM files. Without them the server speaks plain HTTP.
	TLSCert, TLSKey string
	// Workers, Lease, StallAfter and RetryAfter are as in [jobs.Config].
	Workers                       int
	Lease, StallAfter, RetryAfter time.Duration
	// Drain is as in [jobs.Config].
	Drain time.Duration
	// Adopt makes this process's master key and folders those of the installation, whatever it had before.
	Adopt bool
	// Log defaults to [slog.Default].
	Log *slog.Logger
	// RequestLevel is the level at which requests are logged. Default: info.
	RequestLevel slog.Level
	// Keep says when old data is deleted.
	Keep retention.Policy
}

// Check refuses settings that can never work. It does no I/O.
func (c Config) Check() error {
	switch role := cmp.Or(c.Role, All); {
	case role != All && role != Web && role != Worker:
		return fmt.Errorf("--role must be all, web or worker, not %q", role)
	case role != All && c.DatabaseURL == "":
		return fmt.Errorf("--role %s needs --database-url, since processes cannot share the private Postgres", role)
	case c.DataDir == "":
		return errors.New("there is no home folder to keep data in; give --data-dir")
	case c.Drain < 0:
		return fmt.Errorf("--drain cannot be negative, as %s is", c.Drain)
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	}
	if _, _, err := net.SplitHostPort(cmp.Or(c.Listen, DefaultListen)); err != nil {
		return fmt.Errorf("--listen must be host:port, such as %s, not %q", DefaultListen, c.Listen)
	}
	if err := c.Auth.Check(); err != nil {
		return err
	}
	if c.AdminToken != "" {
		return auth.CheckPreset(c.AdminToken)
	}
	return nil
}
