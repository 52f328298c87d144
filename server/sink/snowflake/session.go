package snowflake

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/sqltable"
)

const (
	logonTimeout   = 20 * time.Second
	cleanUpTimeout = 10 * time.Second
	// retries are the driver's, of one request. Snowflake knows a repeated one by its ID.
	retries = 3
)

// ownLogger is not of the driver's type, so that no sf_client_config.json can turn it on again.
type ownLogger struct{ gosnowflake.SFLogger }

// quietDriver keeps the driver from probing cloud metadata addresses, loading its native library,
// sending a container's token, and logging. It has no settings for these but the environment.
var quietDriver = sync.OnceValue(func() error {
	silent := ownLogger{gosnowflake.CreateDefaultLogger()}
	return errors.Join(
		os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"), os.Setenv("SF_DISABLE_MINICORE", "true"), os.Unsetenv("SNOWFLAKE_RUNNING_INSIDE_SPCS"),
		silent.SetLogLevel("OFF"), gosnowflake.SetLogger(silent))
})

// parameters outvote the account's and the user's defaults.
func parameters() map[string]*string {
	return map[string]*string{
		// Snowflake aborts an idle transaction that blocks another. What its worker sends next must not commit by itself.
		"autocommit":           new("false"),
		"abort_detached_query": new("true"),
		// The staged files would end with the session while a slow source is read.
		"client_session_keep_alive":       new("true"),
		"client_telemetry_enabled":        new("false"),
		"error_on_nondeterministic_merge": new("true"),
		"query_tag":                       new("spile"),
		"quoted_identifiers_ignore_case":  new("false"),
		"rows_per_resultset":              new("0"),
		"timestamp_input_format":          new("AUTO"),
		"timezone":                        new("UTC"),
	}
}

// ownSchemaOnly keeps a query from finding a table of the same name in another schema. As a parameter of the logon, it would fail that.
const ownSchemaOnly = "ALTER SESSION SET SEARCH_PATH = '$current'"

// session is one logon. Its methods return explained errors.
type session struct {
	pool *sql.DB
	conn *sql.Conn
}

func (a *account) connect(ctx context.Context) (*session, error) {
	return a.connectWith(ctx, parameters())
}

func (a *account) connectWith(ctx context.Context, parameters map[string]*string) (*session, error) {
	if err := quietDriver(); err != nil {
		return nil, err
	}
	config := a.config
	if config.PrivateKey == nil && strings.TrimSpace(config.Password) == "" {
		return nil, connector.Invalid("the connection needs a private_key or a password")
	}
	config.Params, config.Transporter, config.Application, config.DisableOCSPChecks = parameters, a.transport, "Spile", true
	config.LoginTimeout, config.CleanupTimeout, config.MaxRetryCount = logonTimeout, cleanUpTimeout, retries //nolint:staticcheck // It has no successor yet.
	config.ClientRequestMfaToken, config.ClientStoreTemporaryCredential = gosnowflake.ConfigBoolFalse, gosnowflake.ConfigBoolFalse
	s := &session{pool: sql.OpenDB(gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, config))}
	err := a.logons.Try(ctx, func() (err error) {
		s.conn, err = s.pool.Conn(ctx)
		return a.explainLogon(err)
	}, isRefusedLogon)
	if err != nil {
		_ = s.pool.Close()
		return nil, err
	}
	if err := s.exec(ctx, ownSchemaOnly); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// close logs off, which rolls back, and drops the temporary tables and stages with their files.
func (s *session) close() {
	_ = s.conn.Close()
	_ = s.pool.Close()
}

// change runs a statement and returns the number of rows that it touched.
func (s *session) change(ctx context.Context, statement string, args ...any) (rows int64, err error) {
	err = sqltable.Patiently(ctx, func() error {
		result, err := s.conn.ExecContext(ctx, statement, args...)
		if err == nil {
			// Only a statement that cannot touch rows has no count.
			rows, _ = result.RowsAffected()
		}
		return err
	})
	return rows, explain(err)
}

func (s *session) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.change(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// query returns a small result as text, in which a null is nil.
func (s *session) query(ctx context.Context, statement string, args ...any) (result [][][]byte, err error) {
	err = sqltable.Patiently(ctx, func() error {
		rows, err := s.conn.QueryContext(ctx, statement, args...)
		if err != nil {
			return err
		}
		defer rows.Close()
		names, err := rows.Columns()
		for err == nil && rows.Next() {
			values, places := make([][]byte, len(names)), make([]any, len(names))
			for i := range values {
				places[i] = &values[i]
			}
			err, result = rows.Scan(places...), append(result, values)
		}
		return errors.Join(err, rows.Err())
	})
	return result, explain(err)
}

// transact commits what work does. work must run no DDL, which would commit at once.
func (s *session) transact(ctx context.Context, work func() error) error {
	err := s.exec(ctx, "BEGIN")
	if err == nil {
		err = work()
	}
	if err == nil {
		if err = s.exec(ctx, "COMMIT"); err == nil {
			return nil
		}
		err = unclear(err)
	}
	// A statement that got no answer could still arrive after a ROLLBACK. It cannot outlive its session.
	unanswered := ctx.Err() != nil || connector.Explain(err, connector.InDestination).Passing
	if unanswered || s.exec(ctx, "ROLLBACK") != nil {
		s.close()
	}
	return err
}
