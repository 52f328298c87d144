// Package databasetest holds the checks that every SQL database with a server at hand passes.
package databasetest

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

// Server is an empty database.
type Server struct {
	Registry      *connector.Registry
	URL, Password string
	// Exec runs a statement apart from the source.
	Exec func(statement string)
}

// Names is what the checks must know of a dialect.
type Names struct {
	// Schema goes before a table in the catalogue, and Upper means that it shows names in upper case.
	Schema string
	Upper  bool
	// Stamp is the type of an instant, and HourAgo such a value.
	Stamp, HourAgo string
}

func (n Names) table(name string) string {
	if n.Upper {
		name = strings.ToUpper(name)
	}
	return "table:" + n.Schema + name
}

// Open returns a link that lasts until the test ends.
func (s Server) Open(t testing.TB) *connector.Link {
	t.Helper()
	link, err := s.Registry.Open(connector.Settings{Name: "db", URL: s.URL, Password: s.Password}, connector.Host{WorkDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { _ = link.Close() })
	return link
}

// Query returns the read of a statement.
func Query(sql string) sourcetest.Query {
	return sourcetest.Query{Object: "query:test", Options: api.Options{"sql": sql}}
}

// Run checks the sources on tables that it creates.
func (s Server) Run(t *testing.T, names Names) {
	s.Exec("CREATE TABLE orders (id integer PRIMARY KEY, name varchar(20), amount decimal(20,2), due date, stamped " + names.Stamp + ")")
	var rows [][]string
	var values []string
	for i, name := range []string{"abc", "ABC", "abc ", "äbc", "Abd", "", "o''k", "b%", "bx", "😀", "z"} {
		day := fmt.Sprintf("2026-01-%02d", i+1)
		row := []string{fmt.Sprint(i + 10), strings.ReplaceAll(name, "''", "'"), fmt.Sprintf("123456789012345678.%02d", i), day, day + "T10:00:00.000123Z"}
		rows, values = append(rows, row), append(values, fmt.Sprintf("(%s, '%s', %s, '%s', '%[4]s 10:00:00.000123')", row[0], name, row[2], day))
	}
	rows = append(rows, []string{"99", memorytest.Null, memorytest.Null, memorytest.Null, memorytest.Null})
	s.Exec("INSERT INTO orders VALUES " + strings.Join(values, ", ") + ", (99, NULL, NULL, NULL, NULL)")
	sourcetest.Run(t, sourcetest.Fixture{
		Open: s.Open, Object: names.table("orders"), Missing: names.table("nothing"),
		Rows: func(testing.TB, *batch.Schema) [][]string { return rows },
	})
	t.Run("exact conditions", func(t *testing.T) { s.conditions(t, rows) })
	t.Run("views and queries", func(t *testing.T) { s.queries(t, names) })
	t.Run("deltas", func(t *testing.T) { s.deltas(t, names) })
}

func (s Server) conditions(t *testing.T, rows [][]string) {
	link := s.Open(t)
	for where, mustPush := range map[string]bool{
		`name == "abc"`: false, `name in ["abc", "o'k", "😀"]`: false, `name > "Z"`: false, `name == ""`: false,
		`name startsWith "b%"`: false, `not (name == "abc" or id > 18)`: false, `name == "' OR 1=1 --"`: false,
		`stamped > "2026-01-03T10:00:00.0001229Z"`:           false,
		`amount == 123456789012345678.03`:                    true,
		`not (id in [10, 11] or due >= "2026-01-09")`:        true,
		`stamped >= "2026-01-05T11:00:00.000123+01:00"`:      true,
		`due is null or (id < 12 and not (stamped is null))`: true,
	} {
		result, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "table:orders", Where: where})
		require.NoError(t, err, where)
		sourcetest.RequireRows(t, sourcetest.Matching(t, result.Schema, rows, where), result.Rows, where)
		require.Equal(t, []int{0}, result.Schema.Keys())
		require.Equal(t, "text(20)", result.Schema.Fields[1].String())
		if mustPush {
			require.Nil(t, result.Plan.Residual, where)
		}
	}
}

func (s Server) queries(t *testing.T, names Names) {
	s.Exec("CREATE VIEW early AS SELECT id FROM orders WHERE id < 12")
	link, query := s.Open(t), Query("\ufeff-- it's; (\r\nWITH e AS (SELECT id FROM orders)\r\nSELECT id FROM e WHERE id < 13 -- the first\r\n; -- done")
	query.Where = "id != 12"
	for _, q := range []sourcetest.Query{{Object: names.table("early")}, query} {
		result, err := sourcetest.Read(t.Context(), link, q)
		require.NoError(t, err)
		require.Equal(t, [][]string{{"10"}, {"11"}}, result.Rows)
	}
	_, err := sourcetest.Read(connector.WithFreeQueries(t.Context(), false), link, query)
	require.ErrorIs(t, err, connector.ErrFreeQuery)
}

func (s Server) deltas(t *testing.T, names Names) {
	s.Exec("CREATE TABLE moves (id integer PRIMARY KEY, amount decimal(9,2), due date, stamped " + names.Stamp + ")")
	s.Exec("INSERT INTO moves VALUES (1, 1, '2020-01-01', '2020-01-01 00:00:00'), (2, 2, CURRENT_DATE, CURRENT_TIMESTAMP)")
	link, pipelines := s.Open(t), map[string]*enginetest.Pipeline{}
	for method, columns := range map[string][]string{"date": {"due"}, "timestamp": {"stamped"}, "rising": {"id"}, "distinct": {"due"}, "compare": nil} {
		settings := &api.Delta{Method: method, Columns: columns}
		switch method {
		case "timestamp":
			settings.Overlap = "90m"
		case "compare":
			settings.MaxDeletePercent = 100
		}
		pipelines[method] = enginetest.New(link, api.PipelineSpec{From: api.From{Object: "table:moves"}, Columns: []string{"id", "amount"}, Delta: settings})
		pipelines[method].Writer.PipelineID = method
		changes, err := pipelines[method].Run(t.Context())
		require.NoError(t, err, method)
		require.ElementsMatch(t, []string{"1|1.00|insert", "2|2.00|insert"}, changes, method)
	}
	// This row was stamped before the first load, and is committed after it.
	s.Exec("INSERT INTO moves VALUES (3, 3, CURRENT_DATE + INTERVAL '1' DAY, " + names.HourAgo + ")")
	s.Exec("DELETE FROM moves WHERE id = 1")
	for method, pipeline := range pipelines {
		changes, err := pipeline.Run(t.Context())
		require.NoError(t, err, method)
		want, sent := []string{"1|1.00", "2|2.00", "3|3.00"}, 1
		if method == "compare" {
			want, sent = want[1:], 2
		}
		require.Equal(t, want, pipeline.Merged(), method)
		require.Len(t, changes, sent, method)
	}
	source, subject, err := link.Subject(api.From{Object: "table:moves"}, "")
	require.NoError(t, err)
	now, err := source.(connector.Clock).Now(t.Context(), subject)
	require.NoError(t, err)
	require.WithinDuration(t, time.Now(), now.Time, 10*time.Minute, "the clock is not in UTC")
}

// RequireValues selects expressions, each given with the type and the text that it must be read as.
func (s Server) RequireValues(t *testing.T, cases [][3]string) {
	t.Helper()
	var selected []string
	for i, c := range cases {
		selected = append(selected, fmt.Sprintf("%s AS c%d", c[0], i))
	}
	s.RequireRow(t, Query("SELECT "+strings.Join(selected, ", ")), cases)
}

// RequireRow is [Server.RequireValues] for a read of one row.
func (s Server) RequireRow(t *testing.T, query sourcetest.Query, cases [][3]string) {
	t.Helper()
	result, err := sourcetest.Read(t.Context(), s.Open(t), query)
	require.NoError(t, err)
	require.Len(t, result.Rows, 1)
	got := make([][3]string, len(cases))
	for i, c := range cases {
		got[i] = [3]string{c[0], result.Schema.Fields[i].String(), result.Rows[0][i]}
	}
	for i := range cases {
		assert.Equal(t, cases[i], got[i])
	}
}

// RunStalls ends a query that sleeps, by its timeout and by a cancel. sleeping tells whether the database still runs it.
func (s Server) RunStalls(t *testing.T, sleep string, sleeping func() bool) {
	link, query := s.Open(t), Query(sleep)
	awake := func() bool { return !sleeping() }
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		_, err := sourcetest.Read(ctx, link, Query(sleep))
		ended <- err
	}()
	require.Eventually(t, sleeping, 20*time.Second, 20*time.Millisecond)
	cancel()
	require.ErrorIs(t, <-ended, context.Canceled)
	require.Eventually(t, awake, 4*time.Second, 20*time.Millisecond, "the statement outlived its cancel")

	query.Options["timeout"] = "700ms"
	_, err := sourcetest.Read(t.Context(), link, query)
	require.ErrorContains(t, err, "the database sent nothing for 700ms")
	require.Equal(t, connector.InSource, connector.Explain(err, "").Origin)
	require.Eventually(t, awake, 4*time.Second, 20*time.Millisecond, "the statement outlived its timeout")
}

// RequireRefusal logs on with a wrong password, twice on one link.
func (s Server) RequireRefusal(t *testing.T) {
	s.Password = "wrong-4711"
	link := s.Open(t)
	_, err := sourcetest.Read(t.Context(), link, sourcetest.Query{Object: "table:orders"})
	require.Error(t, err)
	require.Equal(t, "db", connector.Explain(err, "").RefusedLogon)
	require.NotContains(t, err.Error(), s.Password)
	checks := link.Test(t.Context())
	last := checks[len(checks)-1]
	require.Equal(t, api.Check{Name: "Logon", Result: api.Failed, Detail: last.Detail, Advice: last.Advice}, last)
}
