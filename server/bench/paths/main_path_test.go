//go:build bench

package paths_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/sandbox/hub"
)

const (
	timesEngines = 2
	// flat is how much of its peak memory a run may add with ten times the rows.
	flat = 1.2
)

var toParquet = api.To{Connection: "files", Object: "file:rows.parquet"}

// race reports a line against each peer. Twice the faster engine is twice each of them.
func race(t *testing.T, part contest.Part, work string, line contest.Line, job, ours string, timesPython float64) {
	require.Equal(t, contest.Excluded, line.Simulator)
	for _, peer := range []struct {
		name, script string
		target       float64
	}{{"DuckDB", "with_duckdb.py", timesEngines}, {"polars", "with_polars.py", timesEngines}, {"Python", "with_python.py", timesPython}} {
		t.Run(peer.name, func(t *testing.T) {
			theirs := parquetFile(t)
			line.Peer = contest.Peer{Name: peer.name, Wall: contest.Script(t, peer.script, job, theirs).Wall, Target: peer.target}
			contest.RequireSameRows(t, job, line.Rows, ours, theirs)
			report(t, part, work+", against "+peer.name, line)
		})
	}
}

func throughAServer(t *testing.T, from origin, size string, rows int) {
	t.Run("API", func(t *testing.T) {
		report(t, contest.MainPath, "API, live read as Arrow, "+size, serve(t, from).read(typicalObject, rows))
	})
	t.Run("queue", func(t *testing.T) {
		report(t, contest.MainPath, "Queue, "+size, serve(t, from).run(api.PipelineSpec{From: api.From{Object: typicalObject}, To: toParquet}, rows))
	})
}

func TestMainPath(t *testing.T) {
	rows := contest.Scaled(2_000_000)
	var usual contest.Line
	t.Run("large", func(t *testing.T) {
		from, ours := overHTTP(t, sized(typical, rows)), parquetFile(t)
		usual = from.extract(t, typicalObject, ours, rows)
		race(t, contest.MainPath, "CLI, large", usual, from.tableJob(t), ours, 25)
		for _, ending := range []string{"arrow", "avro", "csv", "jsonl", "spreadsheet", "asxml"} {
			t.Run(ending, func(t *testing.T) {
				line := from.extract(t, typicalObject, filepath.Join(t.TempDir(), "rows"), rows, "--format", ending)
				line.Peer = contest.Peer{Name: "Spile to Parquet", Wall: usual.Wall, Target: 0.5}
				report(t, contest.Format, "File as "+ending, line)
			})
		}
		throughAServer(t, from.origin, "large", rows)
		t.Run("narrow", func(t *testing.T) {
			report(t, contest.MainPath, "CLI, 5 columns", from.extract(t, typicalObject, ours, rows, "--columns", "MANDT,VBELN,POSNR,NETWR,WAERK"))
		})
	})
	t.Run("small", func(t *testing.T) {
		const rows = 1000
		from := overHTTP(t, sized(typical, rows))
		report(t, contest.MainPath, "CLI, small", from.extract(t, typicalObject, parquetFile(t), rows))
		throughAServer(t, from.origin, "small", rows)
	})
	t.Run("wide", func(t *testing.T) {
		report(t, contest.MainPath, "CLI, 500 columns", overHTTP(t, sized("ZWIDE", rows/40)).extract(t, "table:ZWIDE", parquetFile(t), rows/40))
	})
	t.Run("tenfold", func(t *testing.T) {
		line := overHTTP(t, sized(typical, 10*rows)).extract(t, typicalObject, parquetFile(t), 10*rows)
		line.MemoryMB = min(contest.MemoryLimitMB, int(flat*float64(usual.PeakMB)))
		report(t, contest.MainPath, "CLI, ten times large, in flat memory", line)
	})
}

func TestODP(t *testing.T) {
	rows := contest.Scaled(500_000)
	from, ours := overHTTP(t, sized(typical, rows)), parquetFile(t)
	odp := from.sap.AddODP(from.sap.Table(typical), hub.ODPOptions{})
	line := from.extract(t, "odp:"+odp.Path, ours, rows)
	race(t, contest.Source, "ODP as JSON", line, contest.WriteJob(t, from.sap, typical, odp.Columns(), from.pages(odp.Path), true), ours, 15)
}
