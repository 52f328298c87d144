//go:build bench

// Package postgres_test compares the Postgres sink with psql's \copy of the same rows.
package postgres_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/schema"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
	"github.com/spile-hq/spile/server/sink/sinktest"
)

var rows = contest.Scaled(150_000)

const (
	columns = 30
	repeats = 2
	goal    = 0.7
)

// ledger returns batches in which every ten columns are five codes, a document number, a text, a
// date and two amounts.
func ledger() (batches []*batch.Batch) {
	of := &batch.Schema{Name: "LEDGER"}
	for i := range columns {
		field := batch.Field{Name: fmt.Sprintf("F%04d", i), Type: batch.Type{Kind: batch.Text, Length: 40}, Key: i == 5}
		if i%10 == 7 {
			field.Type = batch.Type{Kind: batch.Date}
		} else if i%10 > 7 {
			field.Type, field.Amount, field.Currency = batch.Type{Kind: batch.Decimal, Precision: 18, Scale: 5}, batch.Business, "F0000"
		}
		of.Fields = append(of.Fields, field)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for row := range rows {
		if row == 0 || batches[len(batches)-1].Size() >= batch.TargetSize {
			batches = append(batches, batch.New(of))
		}
		for i := range columns {
			switch c := &batches[len(batches)-1].Columns[i]; {
			case i%10 < 5:
				c.AppendBytes(fmt.Appendf(nil, "%04d", random.IntN(4<<(2*(i%10)))))
			case i%10 == 5:
				c.AppendBytes(fmt.Appendf(nil, "%010d", row))
			case i%10 == 6:
				c.AppendBytes(fmt.Appendf(nil, "Invoice %d for order", random.IntN(100_000)))
			case i%10 == 7 && random.IntN(10) == 0:
				c.AppendNull()
			case i%10 == 7:
				c.Int32s = append(c.Int32s, 19_000+random.Int32N(1000))
			default:
				c.Decimals = append(c.Decimals, decimal128.FromI64(random.Int64N(10_000_000)*1000))
			}
		}
	}
	return batches
}

// writeText writes COPY's text format, which the server reads faster than CSV.
func writeText(t *testing.T, batches []*batch.Batch) string {
	file, err := os.Create(filepath.Join(t.TempDir(), "ledger.tsv"))
	require.NoError(t, err)
	out := bufio.NewWriter(file)
	for _, b := range batches {
		for row := range b.Len() {
			line := out.AvailableBuffer()
			for i := range b.Columns {
				line = append(b.Columns[i].AppendText(line, row), '\t')
			}
			_, _ = out.Write(append(line[:len(line)-1], '\n'))
		}
	}
	require.NoError(t, out.Flush())
	require.NoError(t, file.Close())
	return file.Name()
}

// load does all that a run asks of the sink, with both of its checks.
func load(t *testing.T, link *connector.Link, pipeline *sinktest.Pipeline, write string, batches []*batch.Batch) {
	sink, target, err := link.Target(api.To{Object: "table:ledger", Write: write})
	require.NoError(t, err)
	worker := sinktest.Open(t, sink, pipeline.Lease(target)).Write(batches[0].Schema, nil)
	var written batch.Tally
	for _, b := range batches {
		written.Add(b)
		require.NoError(t, worker.Load.Write(t.Context(), b))
	}
	staged, err := worker.Load.Stage(t.Context())
	require.NoError(t, err)
	require.Equal(t, written.Count(), *staged.ReadBack)
	require.NoError(t, worker.Load.Commit(t.Context(), connector.Checkpoint{}))
	require.NoError(t, worker.Load.(connector.Verifier).Verify(t.Context()))
	require.NoError(t, worker.Close())
}

func TestLoadingAgainstCopy(t *testing.T) {
	batches := ledger()
	path, db := writeText(t, batches), postgrestest.StartDurable(t).NewDatabase(t)
	registry := connector.Registry{Systems: []connector.SystemKind{postgres.System}, Sinks: []connector.SinkKind{postgres.Kind}}
	link, err := registry.Open(connector.Settings{URL: db.URL, Password: postgrestest.Password}, connector.Host{})
	require.NoError(t, err)
	defer link.Close()
	t.Setenv("PGPASSWORD", postgrestest.Password)
	keyless := batches[0].Schema.With()
	keyless.Fields[5].Key = false

	pipeline, times := sinktest.NewPipeline("bench"), map[string][]time.Duration{}
	measure := func(name, before string, work func()) {
		db.Exec(before)
		db.Admin("CHECKPOINT")
		start := time.Now()
		work()
		times[name] = append(times[name], time.Since(start))
	}
	spile := func(write string) func() { return func() { load(t, link, pipeline, write, batches) } }
	psql := func(commands ...string) func() {
		args := []string{"-X", "-1", "-v", "ON_ERROR_STOP=1", "-d", db.URL + "?sslmode=disable"}
		for _, command := range commands {
			args = append(args, "-c", command)
		}
		return func() { outside.Run(t, outside.Program(t, "psql"), args...) }
	}
	copyInto := func(table string) string { return `\copy ` + table + ` FROM '` + path + `' (NULL '')` }
	create := "DROP TABLE IF EXISTS ledger; " + strings.Join(schema.Postgres.CreateTable("ledger", keyless), ";")
	upsert := psql("CREATE TEMPORARY TABLE arrived (LIKE ledger)", copyInto("arrived"), `INSERT INTO ledger SELECT * FROM arrived ON CONFLICT ("F0005")
		DO UPDATE SET ("`+strings.Join(keyless.Names(), `", "`)+`") = ROW(excluded.*) WHERE ledger IS DISTINCT FROM excluded`)
	const copying, upserting, upsertingAgain = "psql's copy", "psql's copy and upsert", "psql's copy and upsert of equal rows"
	for range repeats {
		measure(copying, create, psql(copyInto("ledger")))
		measure(upserting, create+`; ALTER TABLE ledger ADD UNIQUE ("F0005")`, upsert)
		measure(upsertingAgain, "", upsert)
		measure("first load", "DROP TABLE ledger", spile("replace"))
		measure("replace as many rows", "", spile("replace"))
		measure("append to as many rows", "", spile("append"))
		measure("merge, first load with its index", "DROP TABLE ledger", spile("merge"))
		measure("merge onto equal rows", "", spile("merge"))
	}
	for _, pair := range [][2]string{
		{"first load", copying}, {"replace as many rows", copying}, {"append to as many rows", copying},
		{"merge, first load with its index", upserting}, {"merge onto equal rows", upsertingAgain},
	} {
		name, peer := pair[0], contest.Peer{Name: pair[1], Wall: slices.Min(times[pair[1]])}
		if name == "first load" {
			peer.Target = goal
		}
		contest.Report(t, contest.Line{
			Part: contest.Component, Work: "Postgres sink alone, " + name, Rows: rows, Result: contest.Result{Wall: slices.Min(times[name])}, Peer: peer,
		})
	}
}
