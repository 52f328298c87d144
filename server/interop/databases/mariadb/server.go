//go:build interop || bench

// Package mariadb gives tests a database in a real MariaDB on loopback.
package mariadb

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/outside"
)

// User has every right in each database, and logs on with Password.
const (
	User     = "reader"
	Password = "maria-secret-4711"
)

// supervisor ends the server and removes its files when standard input ends, as it does with the test binary.
const supervisor = `folder=$1; shift; "$@" & read -r _; kill -9 $!; wait; rm -rf "$folder"`

// shared is the server of all tests in a process.
var shared struct {
	once    sync.Once
	socket  string
	port    int
	running *exec.Cmd
}

func start(t testing.TB, install, daemon string) {
	folder, err := os.MkdirTemp("", "spile-mariadb-")
	require.NoError(t, err)
	me, err := user.Current()
	require.NoError(t, err)
	settings := []string{"--no-defaults", "--datadir=" + filepath.Join(folder, "data"), "--user=" + me.Username, "--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0", "--debug-no-sync"}
	outside.Run(t, install, append(settings, "--auth-root-authentication-method=normal", "--skip-test-db", "--force")...)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	shared.port, shared.socket = listener.Addr().(*net.TCPAddr).Port, filepath.Join(folder, "socket")
	require.NoError(t, listener.Close())
	// The unusual defaults are those that a source must outvote.
	settings = append(settings, "--bind-address=127.0.0.1", fmt.Sprint("--port=", shared.port), "--socket="+shared.socket, "--skip-name-resolve",
		"--character-set-server=utf8mb4", "--default-time-zone=+05:30", "--sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES,NO_ZERO_DATE,PAD_CHAR_TO_FULL_LENGTH")
	shared.running = exec.Command("sh", append([]string{"-c", supervisor, "sh", folder, daemon}, settings...)...)
	_, err = shared.running.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, shared.running.Start())
	admin := connect(t, "")
	require.Eventually(t, func() bool { return admin.PingContext(t.Context()) == nil }, time.Minute, 50*time.Millisecond)
	_, err = admin.ExecContext(t.Context(), fmt.Sprintf("DROP USER IF EXISTS root@'127.0.0.1'; CREATE USER %s IDENTIFIED BY '%s'; SET GLOBAL sql_select_limit = 5", User, Password))
	require.NoError(t, err)
}

func connect(t testing.TB, database string) *sql.DB {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.User, config.DBName, config.MultiStatements = "unix", shared.socket, "root", database, true
	config.Params = map[string]string{"time_zone": "'+00:00'", "sql_mode": "''", "sql_select_limit": "1000000"}
	target, err := mysql.NewConnector(config)
	require.NoError(t, err)
	pool := sql.OpenDB(target)
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

// Database is an empty database.
type Database struct {
	// URL is for a connection of Spile's, and holds no password.
	URL string
	// Admin is a session of the server's root, in UTC.
	Admin *sql.DB
	t     testing.TB
}

// New creates a database.
func New(t testing.TB) *Database {
	t.Helper()
	install, daemon := outside.Program(t, "mariadb-install-db"), outside.Program(t, "/usr/sbin/mariadbd")
	shared.once.Do(func() { start(t, install, daemon) })
	name := "shop" + strings.ToLower(rand.Text())
	_, err := connect(t, "").ExecContext(t.Context(), fmt.Sprintf("CREATE DATABASE %s; GRANT ALL ON %[1]s.* TO %s", name, User))
	require.NoError(t, err)
	return &Database{URL: fmt.Sprintf("mysql://%s@127.0.0.1:%d/%s", User, shared.port, name), Admin: connect(t, name), t: t}
}

// Exec runs statements as root.
func (d *Database) Exec(statements string) {
	d.t.Helper()
	_, err := d.Admin.ExecContext(d.t.Context(), statements)
	require.NoError(d.t, err, statements)
}
