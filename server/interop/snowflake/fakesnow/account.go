//go:build interop || bench

// Package fakesnow gives tests a database in fakesnow's server, which imitates Snowflake on DuckDB.
package fakesnow

import (
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"github.com/snowflakedb/gosnowflake/v2"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/outside"
)

// Password is the only one that an [Account] accepts.
const Password = "fakesnow-secret"

// server is shared by the tests of a process, and ends with it.
var server struct {
	once   sync.Once
	err    error
	port   int
	stages string
	input  io.Closer
	// turn lets one request through at a time, since DuckDB fails where Snowflake would wait.
	turn sync.Mutex
}

func start(python, script string) (err error) {
	if err := errors.Join(os.Setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"), os.Setenv("SF_DISABLE_MINICORE", "true")); err != nil {
		return err
	}
	command := exec.Command(python, script) //nolint:noctx // It outlives the test that starts it.
	if server.input, err = command.StdinPipe(); err != nil {
		return err
	}
	output, err := command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	if _, err := fmt.Fscan(output, &server.port, &server.stages); err != nil {
		return fmt.Errorf("fakesnow did not start: %w", err)
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	return nil
}

// Account is an empty database with the schema SAP.
type Account struct {
	*Front
	// URL is for a connection of Spile's.
	URL      string
	t        testing.TB
	database string
	reader   *sql.DB
}

// New returns an account that lasts until the test ends.
func New(t testing.TB) *Account {
	t.Helper()
	python := outside.Installed(t, "fakesnow", "bin", "python")
	server.once.Do(func() {
		server.err = start(python, filepath.Join(outside.Root(t), "server/interop/snowflake/fakesnow/serve.py"))
	})
	require.NoError(t, server.err)
	a := &Account{Front: &Front{t: t, sessions: map[string]bool{}}, t: t, database: "LAKE_" + rand.Text()}
	listener := httptest.NewServer(a.Front)
	t.Cleanup(listener.Close)
	address := listener.Listener.Addr().(*net.TCPAddr)
	a.URL = fmt.Sprintf("snowflake://LOADER@%s/%s/SAP", address, a.database)
	a.reader = sql.OpenDB(gosnowflake.NewConnector(gosnowflake.SnowflakeDriver{}, gosnowflake.Config{
		Account: "test", User: readerUser, Password: Password, Database: a.database, Schema: "SAP",
		Protocol: "http", Host: address.IP.String(), Port: address.Port, DisableOCSPChecks: true, MaxRetryCount: 1,
	}))
	t.Cleanup(func() { _ = a.reader.Close() })
	return a
}

// Exec runs a statement as somebody else.
func (a *Account) Exec(statement string) {
	a.t.Helper()
	_, err := a.reader.ExecContext(a.t.Context(), statement)
	require.NoError(a.t, err, statement)
}

// Query returns a result as text, with the given text for a null.
func (a *Account) Query(statement, null string) (records [][]string) {
	a.t.Helper()
	rows, err := a.reader.QueryContext(a.t.Context(), statement)
	require.NoError(a.t, err, statement)
	defer rows.Close()
	names, err := rows.Columns()
	require.NoError(a.t, err)
	for rows.Next() {
		cells, places, record := make([]sql.NullString, len(names)), make([]any, len(names)), make([]string, len(names))
		for i := range cells {
			places[i] = &cells[i]
		}
		require.NoError(a.t, rows.Scan(places...))
		for i, cell := range cells {
			if record[i] = null; cell.Valid {
				record[i] = cell.String
			}
		}
		records = append(records, record)
	}
	require.NoError(a.t, rows.Err())
	return records
}

// StagedFiles returns the paths of the files in the schema's stages.
func (a *Account) StagedFiles() []string {
	a.t.Helper()
	paths, err := filepath.Glob(filepath.Join(server.stages, a.database, "SAP", "*", "*"))
	require.NoError(a.t, err)
	return paths
}
