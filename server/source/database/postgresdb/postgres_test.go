package postgresdb_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
	"github.com/spile-hq/spile/server/source/database/databasetest"
	"github.com/spile-hq/spile/server/source/database/postgresdb"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

var registry = &connector.Registry{Systems: []connector.SystemKind{postgres.System}, Sources: []connector.SourceKind{postgresdb.Tables, postgresdb.Queries}}

func start(t *testing.T) (*postgrestest.Database, databasetest.Server) {
	t.Parallel()
	db := postgrestest.New(t)
	return db, databasetest.Server{Registry: registry, URL: db.URL, Password: postgrestest.Password, Exec: db.Exec}
}

func TestSuite(t *testing.T) {
	_, server := start(t)
	server.Run(t, databasetest.Names{Schema: "public.", Stamp: "timestamptz", HourAgo: "now() - interval '1 hour'"})
}

func TestTypes(t *testing.T) {
	db, server := start(t)
	db.Admin("ALTER DATABASE " + db.Name + " SET timezone = 'Asia/Kolkata'; ALTER DATABASE " + db.Name + " SET datestyle = 'German'; ALTER DATABASE " + db.Name + " SET extra_float_digits = -3")
	db.Exec("CREATE DOMAIN price AS numeric(9,2)")
	const bad = memorytest.Bad
	server.RequireValues(t, [][3]string{
		{"'-999999999999999999999999999999999999.99'::numeric(38,2)", "decimal(38,2)", "-999999999999999999999999999999999999.99"},
		{"12345678901234567890123456789012345678901234.50", "decimal-text", "12345678901234567890123456789012345678901234.50"},
		{"1.5::numeric(50,3)", "decimal-text", "1.500"},
		{"12300::numeric(3,-2)", "decimal(5,0)", "12300"},
		{"0.00012::numeric(2,5)", "decimal(5,5)", "0.00012"},
		{"1.5::price", "decimal(9,2)", "1.50"},
		{"'NaN'::numeric(5,2)", "decimal(5,2)", bad + "NaN"},
		{"'Infinity'::numeric", "decimal-text", bad + "Infinity"},
		{"'-92233720368547758.08'::money", "decimal-text", "-92233720368547758.08"},
		{"0.1::float8 + 0.2::float8", "float64", "0.30000000000000004"},
		{"'-Infinity'::float4", "float64", "-Inf"},
		{"'NaN'::float8", "float64", "NaN"},
		{"9223372036854775807", "int64", "9223372036854775807"},
		{"true", "bool", "true"},
		{"'0001-01-01'::date", "date", "0001-01-01"},
		{"'infinity'::date", "date", bad + "infinity"},
		{"'0044-03-15 BC'::date", "date", bad + "0044-03-15 BC"},
		{"'0044-03-15 10:00 BC'::timestamp", "timestamp", bad + "0044-03-15 10:00:00 BC"},
		{"'1890-06-01 02:30:00.000001+02'::timestamptz", "timestamp", "1890-06-01T00:30:00.000001Z"},
		{"'2026-03-29 02:30'::timestamp", "timestamp", "2026-03-29T02:30:00Z"},
		{"'24:00'::time(0)", "time", "24:00:00"},
		{"'10:00:00.25'::time", "text", "10:00:00.25"},
		{"'1 day 2 hours'::interval", "text", "P1DT2H"},
		{`'\x00ff'::bytea`, "bytes", "00FF"},
		{"''::bytea", "bytes", ""},
		{"'a'::char(4)", "text(4)", "a"},
		{"'ä😀 '::varchar(4)", "text(4)", "ä😀 "},
		{"''::text", "text", ""},
		{"NULL::text", "text", memorytest.Null},
		{`'{"a": 1.10}'::jsonb`, "text", `{"a": 1.10}`},
		{"'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid", "text", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"},
		{"ARRAY[1, NULL]", "text", "{1,NULL}"},
		{`$a$;)'$a$ || E'\';' /* /* ; */ ) */`, "text", ";)'';"},
	})
}

func TestNames(t *testing.T) {
	db, server := start(t)
	db.Exec(`CREATE SCHEMA "a.b"; CREATE TABLE "a.b"."x"" {}?" ("c"" {}? $1" int PRIMARY KEY); INSERT INTO "a.b"."x"" {}?" VALUES (1), (2);
		COMMENT ON COLUMN "a.b"."x"" {}?"."c"" {}? $1" IS 'odd'; CREATE TABLE sales AS SELECT 1 n; CREATE VIEW "Sales" AS SELECT 2 n;
		CREATE TABLE "Käufe" AS SELECT 3 n`)
	link := server.Open(t)
	result, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: `table:"a.b"."x"" {}?"`, Where: "`c\" {}? $1` > 1"})
	require.NoError(t, err)
	require.Equal(t, [][]string{{"2"}}, result.Rows)
	require.Equal(t, "odd", result.Schema.Fields[0].Description)
	for name, want := range map[string]string{"sales": "1", "PUBLIC.Käufe": "3", "Sales": "2", "KäUFE": "3"} {
		result, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "table:" + name})
		require.NoError(t, err, name)
		require.Equal(t, [][]string{{want}}, result.Rows)
	}
	_, err = sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "table:SALES"})
	require.True(t, connector.Explain(err, "").NotFound, "either of two could be meant")
}

func TestAQueryCannotWrite(t *testing.T) {
	db, server := start(t)
	db.Exec(`CREATE TABLE t AS SELECT 1 n; CREATE SEQUENCE s; CREATE FUNCTION wipe() RETURNS int LANGUAGE sql AS 'DELETE FROM t RETURNING n'`)
	for query, want := range map[string]string{
		"SELECT wipe()":              "read-only transaction",
		"SELECT nextval('s')":        "read-only transaction",
		"SELECT * FROM t FOR UPDATE": "read-only transaction",
		"SELECT set_config('transaction_read_only', 'off', true), wipe()": "read-write mode must be set before any query",
		"WITH d AS (DELETE FROM t RETURNING n) SELECT * FROM d":           "must be at the top level",
		"SELECT 1 a; DELETE FROM t":                                       "only one is allowed",
		"SELECT $1::int":                                                  "cannot have parameters",
		"SELECT 1 a, 2 a":                                                 "needs a name of its own",
	} {
		_, err := sourcetest.Read(t.Context(), server.Open(t), databasetest.Query(query))
		require.ErrorContains(t, err, want, query)
		require.False(t, connector.Explain(err, "").Passing, query)
	}
	require.Equal(t, []string{"1"}, db.Rows("SELECT n FROM t"))
}

func TestStallsAndCancels(t *testing.T) {
	db, server := start(t)
	server.RunStalls(t, "SELECT pg_sleep(60)::text AS slept", func() bool {
		return len(db.Rows("SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")) > 0
	})
}

func TestRefusedLogonPauses(t *testing.T) {
	db, server := start(t)
	server.RequireRefusal(t)
	require.Equal(t, 1, db.Connections())
}

func TestOneSnapshotInOrder(t *testing.T) {
	db, server := start(t)
	db.Exec(`CREATE TABLE t AS SELECT n, (ARRAY['a', 'B', 'ä', NULL])[n % 4 + 1] COLLATE "und-x-icu" AS s, repeat('x', 1000) pad FROM generate_series(1, 12000) n`)
	source, subject, err := server.Open(t).Subject(api.From{Object: "table:t"}, "")
	require.NoError(t, err)
	plan, err := source.Plan(t.Context(), connector.ReadRequest{Subject: subject, Columns: []string{"pad"}, Order: []string{"s", "n"}})
	require.NoError(t, err)
	require.True(t, plan.Ordered)
	var keys []string
	batches := 0
	_, err = plan.Read(t.Context(), sourcetest.EmitFunc(func(_ context.Context, b *batch.Batch) error {
		db.Exec("DELETE FROM t")
		batches++
		for row := range b.Len() {
			keys = append(keys, fmt.Sprintf("%s %05d", b.Columns[1].Text(row), b.Columns[0].Int32s[row]))
		}
		return nil
	}))
	require.NoError(t, err)
	require.Greater(t, batches, 2)
	require.Len(t, keys, 12000)
	require.IsIncreasing(t, keys)
}

func TestAnErrorAfterTheFirstRowsFailsTheRead(t *testing.T) {
	_, server := start(t)
	_, err := sourcetest.Read(t.Context(), server.Open(t), databasetest.Query("SELECT 1 / (5000 - n) x, '"+strings.Repeat("x", 1000)+"' pad FROM generate_series(1, 6000) n"))
	require.ErrorContains(t, err, "division by zero")
}

func TestADeltaStopsAtAnotherDatabase(t *testing.T) {
	db, server := start(t)
	other := postgrestest.New(t)
	for _, d := range []*postgrestest.Database{db, other} {
		d.Exec("CREATE TABLE moves (id integer PRIMARY KEY); INSERT INTO moves VALUES (1)")
	}
	p := enginetest.New(server.Open(t), api.PipelineSpec{From: api.From{Object: "table:moves"}, Delta: &api.Delta{Method: "rising", Columns: []string{"id"}}})
	_, err := p.Run(t.Context())
	require.NoError(t, err)

	// An upgrade gives the server a new id, and a move a new address. Only both make it another.
	identity := p.Feed.Last.Identity
	require.NotEmpty(t, identity.Server)
	for _, was := range [][2]string{{"1", identity.Address}, {identity.Server, "old:5432"}} {
		p.Feed.Last.Identity.Server, p.Feed.Last.Identity.Address = was[0], was[1]
		_, err = p.Run(t.Context())
		require.NoError(t, err)
	}
	p.Feed.Last.Identity.Server, p.Feed.Last.Identity.Address = "1", "old:5432"
	_, err = p.Run(t.Context())
	require.ErrorContains(t, err, "loaded from "+db.Name+" at old:5432")

	p.Feed.Last.Identity, server.URL = identity, other.URL
	p.From = server.Open(t)
	_, err = p.Run(t.Context())
	require.ErrorContains(t, err, "now reaches "+other.Name)
}
