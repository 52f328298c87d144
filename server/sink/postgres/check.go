package postgres

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

// Test logs on and names the rights that are missing. It changes nothing, and has a connection of
// its own, so that it does not wait behind runs.
func (d *Database) Test(ctx context.Context) []api.Check {
	conn, err := d.Connect(ctx)
	reached := api.Check{Name: "Reach host", Result: api.Passed, Detail: net.JoinHostPort(d.config.Host, strconv.Itoa(int(d.config.Port)))}
	if _, answered := errors.AsType[*pgconn.PgError](err); answered {
		return []api.Check{reached, failure("Logon", err)}
	} else if err != nil && isFailedEncryption(err) {
		return []api.Check{reached, failure("Encryption", err)}
	} else if err != nil {
		return []api.Check{failure(reached.Name, err)}
	}
	defer conn.Close(ctx)
	logon := api.Check{Name: "Logon", Result: api.Passed, Detail: fmt.Sprintf("%s on PostgreSQL %s", d.config.User, conn.PgConn().ParameterStatus("server_version"))}
	return append([]api.Check{reached, d.encryptionCheck(conn), logon}, d.rightsChecks(ctx, conn)...)
}

func failure(step string, err error) api.Check {
	return api.Check{Name: step, Result: api.Failed, Detail: err.Error(), Advice: connector.Explain(err, connector.InDestination).Advice}
}

func (d *Database) encryptionCheck(conn *pgx.Conn) api.Check {
	check := api.Check{Name: "Encryption", Result: api.Skipped, Detail: "The server is on this machine."}
	if secure, ok := conn.PgConn().Conn().(*tls.Conn); ok {
		check.Result, check.Detail = api.Passed, tls.VersionName(secure.ConnectionState().Version)
	} else if d.plaintext {
		check.Result, check.Detail = api.Warning, "The password and the data travel unencrypted."
	}
	return check
}

func (d *Database) rightsChecks(ctx context.Context, conn *pgx.Conn) []api.Check {
	var schema string
	var readOnly, create, temporary bool
	err := conn.QueryRow(ctx, `SELECT coalesce(current_schema(), 'public'), current_setting('transaction_read_only')::bool,
		coalesce(has_schema_privilege(current_schema(), 'CREATE'), false), has_database_privilege(current_database(), 'TEMPORARY')`,
	).Scan(&schema, &readOnly, &create, &temporary)
	if err != nil {
		return []api.Check{failure("Create tables", d.Explain(err))}
	}
	tables := api.Check{Name: "Create tables", Result: api.Passed, Detail: "Allowed in the default schema, " + schema + "."}
	switch {
	case readOnly:
		tables.Result, tables.Detail, tables.Advice = api.Warning, "The database is read-only.", "To write, connect to the primary server."
	case !create:
		tables.Result, tables.Detail = api.Warning, "The user lacks the right CREATE on the default schema, "+schema+"."
		tables.Advice = fmt.Sprintf("Name another schema in each pipeline, or run: GRANT USAGE, CREATE ON SCHEMA %s TO %s", quote(schema), quote(d.config.User))
	}
	merge := api.Check{Name: "Merge", Result: api.Passed, Detail: "Temporary tables are allowed."}
	if !temporary {
		merge.Result, merge.Detail = api.Warning, "The user lacks the right TEMPORARY, which merging needs."
		merge.Advice = fmt.Sprintf("Run: GRANT TEMPORARY ON DATABASE %s TO %s", quote(d.config.Database), quote(d.config.User))
	}
	return []api.Check{tables, merge}
}
