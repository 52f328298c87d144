//go:build interop

package databases_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/interop/databases/mariadb"
	"github.com/spile-hq/spile/server/sink/snowflake"
	"github.com/spile-hq/spile/server/source/database/databasetest"
	"github.com/spile-hq/spile/server/source/database/mysqldb"
	"github.com/spile-hq/spile/server/source/database/snowflakedb"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

var registry = &connector.Registry{
	Systems: []connector.SystemKind{mysqldb.System, snowflake.System},
	Sources: []connector.SourceKind{mysqldb.Tables, mysqldb.Queries, snowflakedb.Tables, snowflakedb.Queries},
}

func startMariaDB(t *testing.T) (*mariadb.Database, databasetest.Server) {
	t.Parallel()
	db := mariadb.New(t)
	return db, databasetest.Server{Registry: registry, URL: db.URL, Password: mariadb.Password, Exec: db.Exec}
}

func TestMariaDBSuite(t *testing.T) {
	_, server := startMariaDB(t)
	server.Run(t, databasetest.Names{Stamp: "timestamp(6) NULL", HourAgo: "now() - INTERVAL 1 HOUR"})
}

func TestMariaDBTypes(t *testing.T) {
	db, server := startMariaDB(t)
	const bad, null = memorytest.Bad, memorytest.Null
	cases := [][3]string{
		{"bigint unsigned DEFAULT 18446744073709551615", "decimal(20,0)", "18446744073709551615"},
		{"int unsigned DEFAULT 4294967295", "int64", "4294967295"},
		{"tinyint(1) DEFAULT 2", "int32", "2"},
		{"bit(64) DEFAULT 0xFFFFFFFFFFFFFFFE", "decimal(20,0)", "18446744073709551614"},
		{"decimal(38,2) DEFAULT -999999999999999999999999999999999999.99", "decimal(38,2)", "-999999999999999999999999999999999999.99"},
		{"decimal(6,2) unsigned zerofill DEFAULT 1.5", "decimal(6,2)", "1.50"},
		{"decimal(65,1) DEFAULT 12345678901234567890123456789012345678901234.5", "decimal-text", "12345678901234567890123456789012345678901234.5"},
		{"float DEFAULT (1234567 + 0.5)", "float64", "1.2345675e+06"},
		{"year DEFAULT 2026", "int32", "2026"},
		{"date DEFAULT '0000-00-00'", "date", null},
		{"date DEFAULT '2026-00-15'", "date", bad + "2026-00-15"},
		{"datetime(3) DEFAULT '0000-00-00'", "timestamp", null},
		{"datetime(6) DEFAULT '2026-03-29 02:30:00.000001'", "timestamp", "2026-03-29T02:30:00.000001Z"},
		{"timestamp DEFAULT '2026-03-29 02:30:00'", "timestamp", "2026-03-29T02:30:00Z"},
		{"time DEFAULT '10:11:12'", "time", "10:11:12"},
		{"time DEFAULT '-838:00:00'", "time", bad + "-838:00:00"},
		{"time(2) DEFAULT '10:11:12.5'", "text", "10:11:12.50"},
		{"char(4) CHARACTER SET latin1 DEFAULT 'ä€'", "text(4)", "ä€"},
		{"enum('a','b') DEFAULT 'b'", "text", "b"},
		{`json DEFAULT '{"a": 1.10}'`, "text", `{"a": 1.10}`},
		{"uuid DEFAULT 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "text", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"varbinary(4) DEFAULT 0x00FF", "bytes", "00FF"},
		{"blob DEFAULT ''", "bytes", ""},
	}
	var columns []string
	for i, c := range cases {
		columns = append(columns, fmt.Sprintf("`c``%d?` %s", i, c[0]))
	}
	db.Exec("CREATE TABLE t (" + strings.Join(columns, ", ") + "); INSERT INTO t VALUES ()")
	server.RequireRow(t, sourcetest.Query{Object: "table:t"}, cases)
	server.RequireValues(t, [][3]string{{`'\';' "a)" # ; )` + "\n", "text", "';a)"}})
}

func TestMariaDBConditionsOnOddValues(t *testing.T) {
	db, server := startMariaDB(t)
	db.Exec(`CREATE TABLE t (d date, s timestamp NULL, n bigint unsigned, l varchar(9) CHARACTER SET latin1, u uuid); INSERT INTO t VALUES
		('0000-00-00', '0000-00-00', 18446744073709551615, 'ä', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'),
		('2026-01-01', '2026-01-01', 18446744073709551614, 'a', NULL), (NULL, NULL, 0, 'A', NULL)`)
	link := server.Open(t)
	all, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "table:t"})
	require.NoError(t, err)
	for _, where := range []string{
		`d < "2026-06-01"`, `not (d > "2026-06-01")`, `d != "2020-01-01"`, `d is null`, `not (d is null)`, `s is null`, `s < "9999-12-31"`, `s > "1900-01-01"`,
		`n == 18446744073709551615`, `n in [18446744073709551614, -1]`, `l == "a"`, `l == "ä"`, `l != "😀"`,
		`u == "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"`, `u == "nonsense"`,
	} {
		result, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "table:t", Where: where})
		require.NoError(t, err, where)
		require.Nil(t, result.Plan.Residual, where)
		sourcetest.RequireRows(t, sourcetest.Matching(t, all.Schema, all.Rows, where), result.Rows, where)
	}
}

func TestAnUnreadableTypeIsRefusedByName(t *testing.T) {
	db, server := startMariaDB(t)
	db.Exec("CREATE TABLE t (id int, place point); INSERT INTO t VALUES (1, POINT(1, 2))")
	link := server.Open(t)
	_, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "table:t"})
	require.ErrorContains(t, err, "column place of table:t is of type GEOMETRY")
	result, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "table:t", Columns: []string{"id"}})
	require.NoError(t, err)
	require.Equal(t, [][]string{{"1"}}, result.Rows)
	result, err = sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "table:t", Preview: true})
	require.NoError(t, err)
	require.True(t, strings.HasPrefix(result.Rows[0][1], memorytest.Bad))
}

func TestMariaDBQueriesCannotWrite(t *testing.T) {
	db, server := startMariaDB(t)
	db.Exec(`CREATE TABLE t ENGINE=MyISAM AS SELECT 1 n; CREATE SEQUENCE s; CREATE FUNCTION wipe() RETURNS int BEGIN DELETE FROM t; RETURN 1; END`)
	for query, want := range map[string]string{
		"SELECT wipe() w": "READ ONLY transaction", "SELECT nextval(s) n": "READ ONLY transaction",
		"SELECT 1 INTO @kept": "SQL syntax", "SELECT 1 /*! , 2 */": "hold code", "DELETE FROM t": "starts with SELECT",
	} {
		_, err := sourcetest.Read(t.Context(), server.Open(t), databasetest.Query(query))
		require.ErrorContains(t, err, want, query)
		require.Equal(t, connector.InSettings, connector.Explain(err, "").Origin, query)
	}
	var rows int
	require.NoError(t, db.Admin.QueryRowContext(t.Context(), "SELECT count(*) FROM t").Scan(&rows))
	require.Equal(t, 1, rows)
}

func TestMariaDBStallsAndCancels(t *testing.T) {
	db, server := startMariaDB(t)
	server.RunStalls(t, "SELECT sleep(60) slept", func() bool {
		var sleepers int
		err := db.Admin.QueryRowContext(t.Context(), "SELECT count(*) FROM information_schema.processlist WHERE db = DATABASE() AND state = 'User sleep'").Scan(&sleepers)
		return err != nil || sleepers > 0
	})
}

func TestMariaDBStopsAnEndlessResultAndNoticesABrokenOne(t *testing.T) {
	db, server := startMariaDB(t)
	plan, _, err := sourcetest.Plan(t.Context(), server.Open(t), databasetest.Query("SELECT seq, repeat('x', 500) pad FROM seq_1_to_100000000000"))
	require.NoError(t, err)
	enough := errors.New("enough")
	_, err = plan.Read(t.Context(), sourcetest.EmitFunc(func(context.Context, *batch.Batch) error { return enough }))
	require.ErrorIs(t, err, enough)

	_, err = plan.Read(t.Context(), sourcetest.EmitFunc(func(ctx context.Context, b *batch.Batch) error {
		defer b.Release()
		var id int
		if db.Admin.QueryRowContext(ctx, "SELECT max(id) FROM information_schema.processlist WHERE db = DATABASE() AND user = 'reader'").Scan(&id) == nil {
			_, _ = db.Admin.ExecContext(ctx, fmt.Sprint("KILL ", id))
		}
		return nil
	}))
	require.Error(t, err)
	require.True(t, connector.Explain(err, "").Passing, err)
}

func TestMariaDBConnectionTest(t *testing.T) {
	_, server := startMariaDB(t)
	server.RequireRefusal(t)
	server.Exec("CREATE TABLE t (n int)")
	checks := server.Open(t).Test(t.Context())
	require.Equal(t, api.Check{Name: "Catalogue", Result: api.Passed, Detail: "Tables and views: 1"}, checks[len(checks)-1])
	server.URL += "x"
	checks = server.Open(t).Test(t.Context())
	require.Contains(t, checks[len(checks)-1].Advice, "name after the host")
}
