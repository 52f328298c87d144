//go:build bench

package paths_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/interop/databases/mariadb"
	"github.com/spile-hq/spile/server/interop/xmla/mondrian"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/openhub"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
)

const stored = "sends_stored_amounts=true"

func reportSource(t *testing.T, work string, from origin, object string, rows int, flags ...string) {
	t.Helper()
	report(t, contest.Source, work, from.extract(t, object, parquetFile(t), rows, flags...))
}

func TestSAPSources(t *testing.T) {
	for _, c := range []struct {
		work, object, generated string
		rows                    int
		flags                   []string
	}{
		{"DSO by its table", "dso:ZSALES", "ZSALES", 500_000, nil},
		{"DSO by function", "dso:ZSALES", "ZSALES", 20_000, []string{"--option", "route=function", "--option", stored}},
		{"SAP Query", "query:TRAVEL.FLIGHTS", "SFLIGHT", 100_000, []string{"--option", stored}},
	} {
		t.Run(c.work, func(t *testing.T) {
			rows := contest.Scaled(c.rows)
			reportSource(t, c.work, overHTTP(t, sized(c.generated, rows)).origin, c.object, rows, c.flags...)
		})
	}
}

// Each row of the cube is the sum of two facts, one from each request.
func TestInfoCube(t *testing.T) {
	rows := contest.Scaled(10_000)
	reportSource(t, "InfoCube", overHTTP(t, sized("ZSD_C01", 2*rows)).origin, "cube:ZSD_C01", rows, "--option", stored)
}

func TestInfoObject(t *testing.T) {
	from := overHTTP(t, sandbox.Options{})
	rows := make([][]string, contest.Scaled(100_000))
	for i := range rows {
		rows[i] = []string{fmt.Sprintf("9%09d", i), "A", "", "DE", fmt.Sprint("Customer ", i), fmt.Sprint(i, ".50"), "EUR"}
	}
	for _, table := range []string{"/BI0/PCUSTOMER", "/BI0/MCUSTOMER"} {
		require.NoError(t, from.sap.Table(table).Put(rows...))
	}
	active := slices.DeleteFunc(from.sap.Table("/BI0/PCUSTOMER").Values(), func(row []string) bool { return row[1] != "A" })
	reportSource(t, "InfoObject", from.origin, "infoobject:0CUSTOMER", len(active))
}

// These three show the typical table's rows.
func TestOtherWaysToATable(t *testing.T) {
	rows := contest.Scaled(50_000)
	from := overHTTP(t, sized(typical, rows))
	table := from.sap.Table(typical)
	t.Run("OData", func(t *testing.T) {
		reportSource(t, "OData V2", from.origin, "odata:"+from.sap.AddOData(table, hub.SetOptions{}).Path, rows)
		reportSource(t, "OData V4", from.origin, "odata:"+from.sap.AddOData(table, hub.SetOptions{V4: true}).Path, rows)
	})
	t.Run("function", func(t *testing.T) {
		from.sap.Register("ZROWS", ddic.Function("Z_ROWS", "Rows", "T DATA "+table.Type.Name, table.Type),
			func(context.Context, *sandbox.Session, abap.Struct) (rfc.Reply, error) {
				var data abap.Table
				for _, values := range table.Values() {
					row := abap.Struct{}
					for i, field := range table.Type.Fields {
						row[field.Name] = abap.Scalar(values[i])
					}
					data = append(data, row)
				}
				return rfc.Reply{Output: abap.Struct{"DATA": data}}, nil
			})
		allowed := from.origin
		allowed.URL += "&allowed_functions=Z_ROWS"
		reportSource(t, "Function", allowed, "function:Z_ROWS", rows, "--option", "table=DATA", "--amounts", "stored")
	})
	t.Run("Open Hub", func(t *testing.T) {
		hub, err := from.sap.OpenHub().Add(openhub.Design{Name: "ZROWS", Type: openhub.Table, Fields: table.Type.Fields})
		require.NoError(t, err)
		_, err = hub.Load(table.Values(), 10_000)
		require.NoError(t, err)
		reportSource(t, "Open Hub", from.origin, "openhub:ZROWS", rows)
	})
}

func TestXMLA(t *testing.T) {
	server := mondrian.Start(t, 0)
	replay := contest.StartReplay(t, "http://"+server.Address)
	from := origin{api.ConnectionSpec{URL: replay.Redirect(server.URL)}, func() int { return len(replay.Exchanges()) }}
	reportSource(t, "XMLA, Mondrian's replies", from, mondrian.Sales, len(server.Rows))
}

// ledgerColumns is SQL that both databases take, for 30 columns made from a number n.
func ledgerColumns() string {
	patterns := []string{
		"concat('A', n %% 4) AS c%d", "concat('B', n %% 64) AS c%d", "concat('C', n %% 1024) AS c%d", "concat('D', n %% 16) AS c%d", "n %% 90 AS c%d",
		"concat('90', n) AS c%d", "concat('Invoice ', n %% 99991, ' for order') AS c%d", "CAST(concat('2026-0', 1 + n %% 9, '-', 10 + n %% 19) AS date) AS c%d",
		"CAST(n %% 99991 / 100.0 AS decimal(15, 2)) AS c%d", "CAST(n %% 7919 / 8.0 AS decimal(13, 3)) AS c%d",
	}
	columns := make([]string, 3*len(patterns))
	for i := range columns {
		columns[i] = fmt.Sprintf(patterns[i%len(patterns)], i)
	}
	return strings.Join(columns, ", ")
}

func TestDatabases(t *testing.T) {
	rows := contest.Scaled(200_000)
	create := "CREATE TABLE ledger AS SELECT " + ledgerColumns() + " FROM "
	t.Run("Postgres", func(t *testing.T) {
		db := postgrestest.New(t)
		db.Exec(create + fmt.Sprintf("generate_series(1, %d) n", rows))
		reportSource(t, "Postgres", origin{ConnectionSpec: api.ConnectionSpec{URL: db.URL, Password: postgrestest.Password}}, "table:ledger", rows)
	})
	t.Run("MariaDB", func(t *testing.T) {
		db := mariadb.New(t)
		db.Exec(create + fmt.Sprintf("(SELECT CAST(seq AS signed) AS n FROM seq_1_to_%d) numbers", rows))
		reportSource(t, "MariaDB", origin{ConnectionSpec: api.ConnectionSpec{URL: db.URL, Password: mariadb.Password}}, "table:ledger", rows)
	})
}

func TestFiles(t *testing.T) {
	rows, dir := contest.Scaled(200_000), t.TempDir()
	sap, folder := overHTTP(t, sized(typical, rows)), origin{ConnectionSpec: api.ConnectionSpec{URL: "file://" + dir}}
	t.Setenv("SPILE_PASSWORD", sap.Password)
	for _, ending := range []string{"parquet", "csv", "jsonl"} {
		t.Run(ending, func(t *testing.T) {
			contest.Measure(t, contest.Build(t), "extract", sap.URL, typicalObject, "--to", filepath.Join(dir, "rows."+ending))
			reportSource(t, "File as "+ending, folder, "file:rows."+ending, rows)
		})
	}
	t.Run("xlsx", func(t *testing.T) {
		writeWorkbook(t, filepath.Join(dir, "rows.csv"), filepath.Join(dir, "rows.xlsx"), rows/10)
		reportSource(t, "File as xlsx", folder, "file:rows.xlsx", rows/10)
	})
}

// writeWorkbook copies the heading and some rows of a CSV file. What has a decimal point becomes a number.
func writeWorkbook(t *testing.T, from, to string, rows int) {
	file, err := os.Open(from)
	require.NoError(t, err)
	defer file.Close()
	book, lines := excelize.NewFile(), csv.NewReader(file)
	defer book.Close()
	sheet, err := book.NewStreamWriter("Sheet1")
	require.NoError(t, err)
	for n := range 1 + rows {
		line, err := lines.Read()
		require.NoError(t, err)
		cells := make([]any, len(line))
		for i, text := range line {
			cells[i] = text
			if number, err := strconv.ParseFloat(text, 64); err == nil && strings.Contains(text, ".") {
				cells[i] = number
			}
		}
		require.NoError(t, sheet.SetRow(fmt.Sprint("A", n+1), cells))
	}
	require.NoError(t, sheet.Flush())
	require.NoError(t, book.SaveAs(to))
}
