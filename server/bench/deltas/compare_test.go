//go:build bench

// Package deltas_test measures compare alone, on rows that cost nothing to read.
package deltas_test

import (
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/engine/delta"
)

const (
	columns  = 20
	pageRows = 10_000
)

// counter drops rows, and notes the most memory that the process has taken.
type counter struct{ rows, peak uint64 }

func (c *counter) Expect(int64) {}

func (c *counter) Emit(_ context.Context, b *batch.Batch) error {
	c.rows += uint64(b.Len())
	b.Release()
	return nil
}

func (c *counter) measure() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	c.peak = max(c.peak, stats.HeapSys)
}

// table has one row in a thousand changed by each version.
func table(rows int, version *int64) *memorytest.Source {
	schema := &batch.Schema{Name: "ROWS"}
	for i := range columns {
		schema.Fields = append(schema.Fields, batch.Field{Name: fmt.Sprint("F", i), Type: batch.Type{Kind: batch.Int64}, Key: i == 0})
	}
	return &memorytest.Source{Schema: schema, Read: func(ctx context.Context, out connector.Output) (result connector.ReadResult, err error) {
		for first := 0; first < rows && err == nil; first += pageRows {
			b := batch.New(schema)
			for i := range b.Columns {
				for row := first; row < first+pageRows; row++ {
					b.Columns[i].Int64s = append(b.Columns[i].Int64s, int64(row))
				}
			}
			for row := 0; row < pageRows; row += 1000 {
				b.Columns[1].Int64s[row] = *version
			}
			err = out.Emit(ctx, b)
		}
		return result, err
	}}
}

func TestCompareInFlatMemory(t *testing.T) {
	for _, millions := range []int{1, 4} {
		t.Run(fmt.Sprint(millions, " million"), func(t *testing.T) {
			rows := contest.Scaled(millions*1_000_000/pageRows) * pageRows
			var epoch int64
			source, out := table(rows, &epoch), new(counter)
			names := source.Schema.Names()
			request := delta.Request{
				Settings: api.Delta{Method: delta.ByComparing}, Source: source, Schema: source.Schema, Chosen: names, Folder: delta.Folder(t.TempDir(), "1", api.To{}),
				Read: connector.ReadRequest{Columns: names, Key: names[:1], Log: slog.New(slog.DiscardHandler)},
			}
			run := func() {
				epoch++
				out.rows, request.Read.Writer.Epoch = 0, epoch
				plan, err := delta.Plan(t.Context(), request)
				require.NoError(t, err)
				result, err := plan.Read(t.Context(), out)
				require.NoError(t, err)
				request.Read.Position, request.Held = result.Position, result.Position
				out.measure()
			}
			run()
			result := contest.InProcess(t, run)
			result.PeakMB = int(out.peak >> 20)
			require.EqualValues(t, rows/1000, out.rows)
			contest.Report(t, contest.Line{
				Part: contest.Component, Work: fmt.Sprintf("Delta by comparing, %d million rows of 20 numbers (heap)", millions), Rows: rows, Result: result, MemoryMB: 128,
			})
		})
	}
}
