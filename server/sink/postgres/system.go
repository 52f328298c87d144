// Package postgres writes rows to PostgreSQL tables, each load in one transaction with its
// checkpoint. docs/postgres.md describes the guarantee.
package postgres

import (
	"cmp"
	"crypto/tls"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
)

const (
	exampleURL     = "postgres://loader@dwh.example:5432/lake"
	connectTimeout = 15 * time.Second
)

// System is the kind of connection that reaches a database. It opens a [*Database].
var System = connector.SystemKind{
	Name: "postgres", Title: "PostgreSQL", Schemes: []string{"postgres", "postgresql"}, Example: exampleURL, HasPassword: true,
	Options: []connector.Option{
		connector.PlaintextOption,
		connector.CACertOption,
		{Name: "sslmode", Label: "Encryption", Type: connector.ChoiceOption, Default: "auto", Address: true, Advanced: true,
			Choices: []string{"auto", "disable", "require", "verify-ca", "verify-full"},
			Help:    "auto encrypts unless the host is this machine or no encryption is allowed. The last three all verify the certificate and its name."},
		{Name: "max_connections", Label: "Connections", Type: connector.IntOption, Default: "8", Min: 1, Max: 256, Advanced: true,
			Help: "The most connections that one Spile process opens for writing. A run needs one, and more runs wait. Each read has its own."},
	},
	Open: func(connection connector.Connection) (connector.System, error) {
		config, err := configOf(connection)
		if err != nil {
			return nil, err
		}
		return newDatabase(connection, config)
	},
}

// neutral outvotes the PG* variables and files that pgx would read. Those belong to the process and
// its job database, and whoever saves a connection must not borrow them.
const neutral = `host=localhost port=5432 user=none password=none dbname=none passfile='' connect_timeout=0
	sslmode=disable sslnegotiation=postgres sslrootcert='' sslcert='' sslkey='' sslcertmode=allow channel_binding=prefer
	require_auth='' target_session_attrs=any min_protocol_version=3.0 max_protocol_version=3.0`

func configOf(connection connector.Connection) (*pgxpool.Config, error) {
	address := connection.URL
	port, err := portOf(address)
	if err != nil {
		return nil, err
	}
	pool, err := pgxpool.ParseConfig(neutral)
	if err != nil {
		return nil, err
	}
	pool.MaxConns, pool.MaxConnIdleTime = int32(connection.Options.Int("max_connections")), 5*time.Minute
	config := pool.ConnConfig
	config.Host, config.Port, config.Database = address.Hostname(), port, strings.TrimPrefix(address.Path, "/")
	config.User, config.Password = address.User.Username(), connection.Password
	config.Fallbacks, config.ConnectTimeout, config.DialFunc = nil, connectTimeout, egress.Dial
	config.RuntimeParams = map[string]string{"application_name": "spile", "client_encoding": "UTF8"}
	// Statements name tables that change between runs, so none is worth preparing.
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.TLSConfig, err = encryptionOf(config.Host, connection.Options)
	return pool, err
}

// portOf also checks the rest of the URL. A host with a slash would be a Unix socket, where the
// server may trust the process without a password.
func portOf(address *url.URL) (uint16, error) {
	port, err := strconv.ParseUint(cmp.Or(address.Port(), "5432"), 10, 16)
	database := strings.TrimPrefix(address.Path, "/")
	switch {
	case address.Hostname() == "" || strings.ContainsAny(address.Hostname(), `/\,@`):
		return 0, connector.Invalid("the URL needs one host that is reached over TCP, as in %s", exampleURL)
	case err != nil || port == 0:
		return 0, connector.Invalid("the URL's port must be from 1 to 65535")
	case address.User.Username() == "" || database == "" || address.Fragment != "" || strings.ContainsRune(address.User.Username()+database, 0):
		return 0, connector.Invalid("the URL needs a user and a database, as in %s", exampleURL)
	}
	return uint16(port), nil
}

// encryptionOf returns nil for a connection in clear text.
func encryptionOf(host string, options connector.Options) (*tls.Config, error) {
	refusal := connector.CheckPlaintext(host, options.Bool("plaintext"))
	if mode := options["sslmode"]; mode == "disable" || mode == "auto" && refusal == nil && options["ca_cert"] == "" {
		return nil, refusal
	}
	roots, err := connector.TrustedRoots(options["ca_cert"])
	return &tls.Config{ServerName: host, RootCAs: roots, MinVersion: tls.VersionTLS12}, err
}
