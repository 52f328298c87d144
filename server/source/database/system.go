package database

import (
	"cmp"
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

const logonTimeout = 20 * time.Second

// RedirectOption is for drivers that follow a server to another one.
var RedirectOption = connector.Option{
	Name: "follow_redirects", Label: "Follow redirects", Type: connector.BoolOption, Default: "false", Address: true, Advanced: true,
	Help: "Lets the server send the logon on to another host, as clusters and cloud gateways do.",
}

// Driver is a kind of system that only has sources, reached through database/sql.
type Driver struct {
	Name, Title, Example string
	Schemes              []string
	Port                 int
	// Path says what the URL's path names, such as "a database". Empty means that it is optional.
	Path    string
	Options []connector.Option
	Dialect *Dialect
	// Connector does no I/O.
	Connector func(Endpoint) (driver.Connector, error)
	// Begin sets a new session up, as Database.Connect describes.
	Begin  func(ctx context.Context, s *DriverSession, options connector.Options, snapshot bool) error
	Column func(*sql.ColumnType) Column
	// Judge reads an error, and returns NoReply unless it is the server's answer.
	Judge func(error) Verdict
}

// Endpoint is where and how a driver logs on.
type Endpoint struct {
	Host                 string
	Port                 int
	User, Password, Path string
	// TLS is nil for clear text. The driver may change it.
	TLS     *tls.Config
	Options connector.Options
	Dialer  *Dialer
}

// Address returns the host with its port.
func (e Endpoint) Address() string { return net.JoinHostPort(e.Host, strconv.Itoa(e.Port)) }

// System returns the kind of connection.
func (d *Driver) System() connector.SystemKind {
	return connector.SystemKind{
		Name: d.Name, Title: d.Title, Schemes: d.Schemes, Example: d.Example, HasPassword: true, Open: d.open,
		Options: slices.Concat(d.Options, []connector.Option{connector.PlaintextOption, connector.CACertOption}),
	}
}

// Of returns the database behind an open [Driver.System].
func Of(system connector.System) Database {
	s := system.(*server)
	return Database{Dialect: s.Dialect, Address: s.endpoint.Address(), Connect: s.connect}
}

// server is an open connection. It holds no session, so that nothing a query does outlasts its read.
type server struct {
	*Driver
	name     string
	endpoint Endpoint
	logons   *connector.Logons
}

func (d *Driver) open(connection connector.Connection) (connector.System, error) {
	address, options := connection.URL, connection.Options
	port, err := strconv.ParseUint(cmp.Or(address.Port(), strconv.Itoa(d.Port)), 10, 16)
	e := Endpoint{
		Host: address.Hostname(), Port: int(port), User: address.User.Username(), Password: connection.Password,
		Path: strings.Trim(address.Path, "/"), Options: options,
	}
	switch {
	case e.Host == "" || e.User == "" || strings.ContainsAny(e.Host, `/\,@()=;`) || address.Fragment != "":
		return nil, connector.Invalid("the URL needs a user and one host, as in %s", d.Example)
	case err != nil || port == 0:
		return nil, connector.Invalid("the URL's port must be from 1 to 65535")
	case e.Path == "" && d.Path != "", strings.ContainsAny(e.User+e.Path, "\x00()"), strings.Contains(e.Path, "/"):
		return nil, connector.Invalid("the URL needs a user and %s, without brackets, as in %s", cmp.Or(d.Path, "at most one name after the host"), d.Example)
	}
	if connector.CheckPlaintext(e.Host, options.Bool("plaintext")) != nil || options["ca_cert"] != "" {
		roots, err := connector.TrustedRoots(options["ca_cert"])
		if err != nil {
			return nil, err
		}
		e.TLS = &tls.Config{ServerName: e.Host, RootCAs: roots, MinVersion: tls.VersionTLS12}
	}
	return &server{Driver: d, name: connection.Name, endpoint: e, logons: connector.NewLogons(connection.Host.Logon)}, nil
}

func (s *server) Close() error { return nil }

func (s *server) logOn(ctx context.Context) (*DriverSession, error) {
	endpoint := s.endpoint
	endpoint.TLS, endpoint.Dialer = endpoint.TLS.Clone(), &Dialer{endpoint: s.endpoint}
	target, err := s.Connector(endpoint)
	if err != nil {
		// The driver's own words could quote the password.
		return nil, connector.Invalid("the driver does not take this URL; it should look like %s", s.Example)
	}
	session := &DriverSession{Pool: sql.OpenDB(target), Column: s.Column, Explain: s.explain, hangUp: endpoint.Dialer.hangUp}
	err = s.logons.Try(ctx, func() error {
		ctx, cancel := context.WithTimeoutCause(ctx, logonTimeout, s.unreachable(errSilent))
		defer cancel()
		// No statement is there to stop, and not every driver watches ctx while it logs on.
		defer context.AfterFunc(ctx, session.hangUp)()
		err := session.guard(ctx, func() (err error) {
			session.Conn, err = session.Pool.Conn(ctx)
			return err
		})
		if refusal := endpoint.Dialer.refusal.Load(); err != nil && refusal != nil {
			return refusal
		}
		return err
	}, func(err error) bool { return s.Judge(err) == RefusedLogon })
	if err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

func (s *server) connect(ctx context.Context, snapshot bool) (Session, error) {
	session, err := s.logOn(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.Begin(ctx, session, s.endpoint.Options, snapshot); err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

// Test logs on, begins as a run does, and looks for something to read.
func (s *server) Test(ctx context.Context) []api.Check {
	reached := api.Check{Name: "Reach host", Result: api.Passed, Detail: s.endpoint.Address()}
	session, err := s.logOn(ctx)
	switch {
	case err == nil:
	case isFailedEncryption(err):
		return []api.Check{reached, failure("Encryption", err)}
	case connector.Explain(err, "").Origin == connector.InNetwork:
		return []api.Check{failure(reached.Name, err)}
	default:
		return []api.Check{reached, failure("Logon", err)}
	}
	defer session.Close()
	encryption := api.Check{Name: "Encryption", Result: api.Skipped, Detail: "The server is on this machine."}
	if s.endpoint.TLS != nil {
		encryption.Result, encryption.Detail = api.Passed, "TLS, with a verified certificate."
	} else if !connector.IsLoopback(s.endpoint.Host) {
		encryption.Result, encryption.Detail = api.Warning, "The password and the data travel unencrypted."
	}
	checks := []api.Check{reached, encryption, {Name: "Logon", Result: api.Passed, Detail: s.endpoint.User}}
	if err := s.Begin(ctx, session, s.endpoint.Options, true); err != nil {
		return append(checks, failure("Consistent reads", err))
	}
	tables := 0
	if err := session.Query(ctx, s.Dialect.Tables, nil, func([][]byte) error { tables++; return nil }); err != nil {
		return append(checks, failure("Catalogue", err))
	}
	catalogue := api.Check{Name: "Catalogue", Result: api.Passed, Detail: "Tables and views: " + strconv.Itoa(tables)}
	if tables == 0 {
		catalogue.Result, catalogue.Advice = api.Warning, "Grant the user the right SELECT on what it is to read."
	}
	return append(checks, catalogue)
}

func failure(step string, err error) api.Check {
	return api.Check{Name: step, Result: api.Failed, Detail: err.Error(), Advice: connector.Explain(err, connector.InSource).Advice}
}
