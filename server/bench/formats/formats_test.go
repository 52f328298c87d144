//go:build bench

// Package formats_test measures the file sink alone: encoding, syncing, reading back and committing.
package formats_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/file"
	"github.com/spile-hq/spile/server/sink/sinktest"
)

// ledger returns batches in which every ten columns are five codes, a document number, a text, a
// date and two amounts.
func ledger(columns int) []*batch.Batch {
	schema := &batch.Schema{Name: "LEDGER"}
	for i := range columns {
		field := batch.Field{Name: fmt.Sprintf("F%04d", i), Type: batch.Type{Kind: batch.Text}}
		if i%10 == 7 {
			field.Kind = batch.Date
		} else if i%10 > 7 {
			field.Type, field.Amount, field.Currency = batch.Type{Kind: batch.Decimal, Precision: 18, Scale: 5}, batch.Business, "F0000"
		}
		schema.Fields = append(schema.Fields, field)
	}
	random := rand.New(rand.NewPCG(1, 2))
	batches := make([]*batch.Batch, 4)
	for n := range batches {
		b := batch.New(schema)
		for b.Size() < batch.TargetSize {
			for i := range b.Columns {
				switch c := &b.Columns[i]; {
				case i%10 < 5:
					c.AppendBytes(fmt.Appendf(nil, "%04d", random.IntN(4<<(2*(i%10)))))
				case i%10 == 5:
					c.AppendBytes(fmt.Appendf(nil, "%010d", n<<20+c.Len()))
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
		batches[n] = b
	}
	return batches
}

func measure(t *testing.T, work string, batches []*batch.Batch, rows int, options api.Options) {
	registry := connector.Registry{Systems: []connector.SystemKind{file.System}, Sinks: []connector.SinkKind{file.Kind}}
	link, err := registry.Open(connector.Settings{URL: "file:///"}, connector.Host{FilesRoot: t.TempDir()})
	require.NoError(t, err)
	sink, target, err := link.Target(api.To{Object: "file:ledger", Options: options})
	require.NoError(t, err)
	written := 0
	result := contest.InProcess(t, func() {
		load := sinktest.Open(t, sink, sinktest.NewPipeline("bench").Lease(target)).Write(batches[0].Schema, nil).Load
		for n := 0; written < contest.Scaled(rows); n++ {
			b := batches[n%len(batches)]
			require.NoError(t, load.Write(t.Context(), b))
			written += b.Len()
		}
		staged, err := load.Stage(t.Context())
		require.NoError(t, err)
		require.EqualValues(t, written, staged.ReadBack.Rows)
		require.NoError(t, load.Commit(t.Context(), connector.Checkpoint{}))
		require.NoError(t, load.(connector.Verifier).Verify(t.Context()))
	})
	contest.Report(t, contest.Line{Part: contest.Component, Work: "File sink alone, " + work, Rows: written, Result: result})
}

func TestFileSink(t *testing.T) {
	typical := ledger(30)
	for _, name := range []string{"parquet", "csv", "jsonl", "avro", "arrow"} {
		t.Run(name, func(t *testing.T) { measure(t, name, typical, 1_000_000, api.Options{"format": name}) })
	}
	t.Run("500 columns", func(t *testing.T) {
		measure(t, "parquet, 500 columns", ledger(500), 50_000, api.Options{"format": "parquet"})
	})
	t.Run("256 partitions", func(t *testing.T) {
		measure(t, "parquet, 256 partitions", typical, 1_000_000, api.Options{"format": "parquet", "partition_by": "F0003"})
	})
}
