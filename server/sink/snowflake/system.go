// Package snowflake writes rows to Snowflake tables, each load in one transaction with its
// checkpoint. docs/snowflake.md describes the guarantee.
package snowflake

import (
	"cmp"
	"crypto/rsa"
	"encoding/pem"
	"net/url"
	"strconv"
	"strings"

	"github.com/snowflakedb/gosnowflake/v2"
	"github.com/youmark/pkcs8"

	"github.com/spile-hq/spile/server/connector"
)

const exampleURL = "snowflake://LOADER@myorg-myaccount/LAKE/SAP"

// System is the kind of connection that reaches one schema of a Snowflake account.
var System = connector.SystemKind{
	Name: "snowflake", Title: "Snowflake", Schemes: []string{"snowflake"}, Example: exampleURL, HasPassword: true,
	Options: []connector.Option{
		{Name: "warehouse", Label: "Warehouse", Contained: true, Type: connector.TextOption, Help: "Runs the loads. Empty means the user's default."},
		{Name: "role", Label: "Role", Type: connector.TextOption, Help: "Owns the tables that Spile creates. Empty means the user's default."},
		{Name: "private_key", Label: "Private key", Type: connector.LongTextOption, Secret: true,
			Help: "The PEM text of the user's RSA key, for a key-pair logon. If it is encrypted, the password is its passphrase."},
		{Name: "table_prefix", Label: "Table prefix", Type: connector.TextOption, Help: "Goes before the name of every table, such as SAP_."},
		{Name: "account", Label: "Account", Type: connector.TextOption, Address: true, Advanced: true,
			Help: "The account identifier, if the URL's host does not start with it."},
		connector.PlaintextOption,
		connector.CACertOption,
	},
	Open: open,
}

// account is an open connection. It holds no session: each run has its own, which takes its temporary objects with it.
type account struct {
	name      string
	config    gosnowflake.Config
	transport *transport
	prefix    string
	logons    *connector.Logons
}

func open(connection connector.Connection) (connector.System, error) {
	options := connection.Options
	config, err := addressOf(connection.URL, options)
	if err != nil {
		return nil, err
	}
	config.Warehouse, config.Role = strings.TrimSpace(options["warehouse"]), strings.TrimSpace(options["role"])
	if options["private_key"] == "" {
		config.Password = connection.Password
	} else if config.PrivateKey, err = parseKey(options["private_key"], connection.Password); err != nil {
		return nil, err
	} else {
		config.Authenticator = gosnowflake.AuthTypeJwt
	}
	a := &account{name: connection.Name, config: config, prefix: strings.ToUpper(strings.TrimSpace(options["table_prefix"])), logons: connector.NewLogons(connection.Host.Logon)}
	if _, err := tableOf(a.prefix, "T"); err != nil {
		return nil, connector.Invalid("option table_prefix: %w", err)
	}
	a.transport, err = newTransport(options)
	return a, err
}

func (a *account) Close() error {
	a.transport.CloseIdleConnections()
	return nil
}

// addressOf takes a host without a port or Snowflake's domain for an account identifier.
func addressOf(address *url.URL, options connector.Options) (gosnowflake.Config, error) {
	host, path := strings.ToLower(address.Hostname()), strings.Split(strings.Trim(address.Path, "/"), "/")
	port, err := strconv.ParseUint(cmp.Or(address.Port(), "443"), 10, 16)
	switch {
	case host == "" || address.User.Username() == "" || len(path) != 2 || address.Fragment != "":
		return gosnowflake.Config{}, connector.Invalid("the URL needs a user, an account, a database and a schema, as in %s", exampleURL)
	case err != nil || port == 0:
		return gosnowflake.Config{}, connector.Invalid("the URL's port must be from 1 to 65535")
	}
	identifier, _, _ := strings.Cut(host, ".")
	config := gosnowflake.Config{
		Account: cmp.Or(strings.TrimSpace(options["account"]), identifier), User: address.User.Username(), Database: path[0], Schema: path[1],
		Protocol: "https", Host: host, Port: int(port),
	}
	local := connector.IsLoopback(host)
	if address.Port() == "" && !local && !strings.Contains(host, ".snowflakecomputing.") {
		config.Host += ".snowflakecomputing.com"
	}
	if address.Port() != "" && options["ca_cert"] == "" && (local || options.Bool("plaintext")) {
		config.Protocol = "http"
	}
	return config, nil
}

func parseKey(text, passphrase string) (*rsa.PrivateKey, error) {
	block, _ := pem.Decode(connector.PEM(text))
	if block == nil || block.Type != "PRIVATE KEY" && block.Type != "ENCRYPTED PRIVATE KEY" {
		return nil, connector.Invalid("private_key needs the PEM text of a PKCS #8 key, from -----BEGIN PRIVATE KEY----- or -----BEGIN ENCRYPTED PRIVATE KEY----- on; openssl pkcs8 -topk8 converts other forms")
	}
	if block.Type == "PRIVATE KEY" {
		passphrase = ""
	} else if passphrase == "" {
		return nil, connector.Invalid("private_key is encrypted: give its passphrase as the password")
	}
	parsed, _, err := pkcs8.ParsePrivateKey(block.Bytes, []byte(passphrase))
	if err != nil {
		return nil, connector.Invalid("private_key cannot be read: %w", err)
	}
	key, ok := parsed.(*rsa.PrivateKey)
	if !ok {
		return nil, connector.Invalid("private_key must be an RSA key")
	}
	return key, nil
}
