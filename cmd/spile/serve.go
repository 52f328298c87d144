package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spile-hq/spile/server"
)

// serverFlags are the settings that demo and serve share.
type serverFlags struct {
	Listen    string `env:"SPILE_LISTEN" placeholder:"ADDR" help:"Where to listen. Default: 127.0.0.1:8080."`
	DataDir   string `env:"SPILE_DATA_DIR" placeholder:"DIR" type:"path" help:"Where data is kept. Default: a folder in ~/.local/share/spile."`
	FilesRoot string `env:"SPILE_FILES_ROOT" placeholder:"DIR" type:"path" help:"The folder that file connections stay inside. Default: files in the data folder."`
	SDKBridge string `env:"SPILE_SDK_BRIDGE" name:"sdk-bridge" placeholder:"FILE" help:"The program that sap+sdk connections run. Default: spile-nwrfc beside spile."`
	SNCLib    string `env:"SPILE_SNC_LIB" name:"snc-lib" placeholder:"FILE" type:"path" help:"The SNC library that they load. Default: the SDK's choice."`

	Workers    int           `env:"SPILE_WORKERS" placeholder:"N" help:"How many runs this process executes at a time. Default: 8."`
	Lease      time.Duration `env:"SPILE_LEASE" placeholder:"TIME" help:"How long a worker may be silent before its run is taken over. Default: 15s."`
	StallAfter time.Duration `env:"SPILE_STALL_AFTER" placeholder:"TIME" help:"End a run that shows no life for this long. Default: 30m."`
	RetryAfter time.Duration `env:"SPILE_RETRY_AFTER" placeholder:"TIME" help:"Wait this long before the second attempt of a run, and three times as long before each later one. Default: 5s."`

	monitorFlags
}

// config gives each command a data folder of its own, so that the demo never meets real data.
func (f serverFlags) config(folder string, std streams) server.Config {
	if home, err := os.UserHomeDir(); f.DataDir == "" && err == nil {
		f.DataDir = filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "spile", folder)
	}
	return server.Config{
		Registry: registry, Listen: f.Listen, DataDir: f.DataDir, FilesRoot: f.FilesRoot,
		Workers: f.Workers, Lease: f.Lease, StallAfter: f.StallAfter, RetryAfter: f.RetryAfter, SDKBridge: f.SDKBridge, SNCLibrary: f.SNCLib,
		AdminToken: os.Getenv("SPILE_ADMIN_TOKEN"), Log: f.logger(std.err), Keep: f.policy(),
	}
}

func openServer(ctx context.Context, config server.Config) (*server.Server, error) {
	if err := config.Check(); err != nil {
		return nil, usageError{err}
	}
	return server.Open(ctx, config)
}

type serveCommand struct {
	serverFlags
	signInFlags
	DatabaseURL string `env:"SPILE_DATABASE_URL" placeholder:"URL" help:"The Postgres to use. Default: a private one in the data folder."`
	Role        string `env:"SPILE_ROLE" placeholder:"all|web|worker" help:"The part of the work that this process does. Default: all."`
	TLSCert     string `env:"SPILE_TLS_CERT" placeholder:"FILE" help:"A certificate chain in PEM, to serve HTTPS."`
	TLSKey      string `env:"SPILE_TLS_KEY" placeholder:"FILE" help:"Its private key in PEM."`

	Drain time.Duration `env:"SPILE_DRAIN" default:"20s" placeholder:"TIME" help:"How long runs may go on after SIGTERM before they are handed back. Default: 20s."`
	// It has no variable and starts nothing, so that it cannot be left on.
	Adopt bool `help:"Make this process's master key and folders those of the database, and exit."`
}

func (c *serveCommand) Run(ctx context.Context, std streams) error {
	aimAtMemory(max(serverMemory, int64(c.Workers)*memoryPerWorker))
	config := c.config("server", std)
	config.DatabaseURL, config.Role, config.TLSCert, config.TLSKey = c.DatabaseURL, server.Role(c.Role), c.TLSCert, c.TLSKey
	config.Drain, config.Adopt = c.Drain, c.Adopt
	var err error
	if config.Auth, err = c.signInConfig(); err != nil {
		return usageError{err}
	}
	s, err := openServer(ctx, config)
	if err != nil {
		return err
	}
	defer s.Close()
	if c.Adopt {
		_, err := fmt.Fprintln(std.out, "The database now expects this master key and these folders. Start Spile without --adopt.")
		return err
	}
	if config.Role == server.Worker {
		fmt.Fprintln(std.out, "Spile is running as a worker.")
	} else if err := welcome(ctx, std.out, s, config, false); err != nil {
		return err
	}
	return s.Serve(ctx)
}

// welcome says how to get in. Only the demo prints credentials to something other than a terminal,
// since the output of a real server ends up in logs.
func welcome(ctx context.Context, w io.Writer, s *server.Server, config server.Config, demo bool) (err error) {
	_, terminal := asTerminal(w)
	link, token := s.URL()+"/sign-in (with an API token)", "the one in SPILE_ADMIN_TOKEN"
	if config.Auth.OIDC.Issuer != "" {
		link = cmp.Or(config.Auth.PublicURL, s.URL()) + " (with single sign-on)"
	} else if demo || terminal {
		if link, err = s.SignInLink(ctx); err != nil {
			return err
		}
	}
	if config.AdminToken == "" {
		switch token, err = s.LocalToken(ctx, demo); {
		case err != nil:
			return err
		case token == "":
			token = "one that you have made; if all are lost, set SPILE_ADMIN_TOKEN"
		case !demo && !terminal:
			token = "the one in " + s.TokenFile()
		}
	}
	_, err = fmt.Fprintf(w, "Spile is running at %s\n\n  Sign in:    %s\n  API token:  %s\n  Data:       %s\n  Files:      %s\n\n",
		s.URL(), link, token, config.DataDir, s.FilesRoot())
	return err
}
