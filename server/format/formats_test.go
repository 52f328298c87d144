package format_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/format"
	"github.com/spile-hq/spile/server/format/csv"
	"github.com/spile-hq/spile/server/format/formattest"
	"github.com/spile-hq/spile/server/format/jsonl"
	"github.com/spile-hq/spile/server/sink/file"
)

func forEachFormat(t *testing.T, test func(*testing.T, format.Format)) {
	t.Parallel()
	for _, f := range file.Formats {
		t.Run(f.Name, func(t *testing.T) {
			t.Parallel()
			test(t, f)
		})
	}
}

func write(t require.TestingT, f format.Format, schema *batch.Schema, rows []string, rowsPerBatch, buffer int) []byte {
	var out bytes.Buffer
	w, err := f.NewWriter(&out, schema, buffer)
	require.NoError(t, err)
	require.NoError(t, w.Write(batch.New(schema)))
	for chunk := range slices.Chunk(rows, rowsPerBatch) {
		b := memorytest.Batch(schema, chunk...)
		require.NoError(t, w.Write(b))
		b.Release()
	}
	require.NoError(t, w.Close())
	return out.Bytes()
}

func section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func read(f format.Format, data []byte, schema *batch.Schema) (rows []string, err error) {
	err = f.ReadAll(section(data), schema, func(b *batch.Batch) error {
		rows = append(rows, memorytest.Rows(b)...)
		return nil
	})
	return rows, err
}

func requireRoundTrip(t require.TestingT, f format.Format, schema *batch.Schema, rows []string, rowsPerBatch, buffer int) {
	rows = formattest.Passing(schema, rows, f.Screen)
	got, err := read(f, write(t, f, schema, rows, rowsPerBatch, buffer), schema)
	require.NoError(t, err)
	if !slices.Contains([]string{".csv", ".jsonl", ".xml"}, f.Ending) {
		rows = formattest.InMicroseconds(schema, rows)
	}
	require.Len(t, got, len(rows))
	for i := range rows {
		if rows[i] != got[i] {
			require.Equal(t, rows[i], got[i], "row %d", i)
		}
	}
}

func TestAwkwardValuesRoundTrip(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format.Format) {
		schema, rows := formattest.Awkward()
		requireRoundTrip(t, f, schema, rows, 100, 1<<20)
		requireRoundTrip(t, f, schema, rows, 1, 1)
		requireRoundTrip(t, f, schema, nil, 1, 1)
	})
}

func digits(t *rapid.T, n int) string {
	return rapid.StringOfN(rapid.RuneFrom([]rune("0123456789")), n, n, -1).Draw(t, "digits")
}

func drawValue(t *rapid.T, typ batch.Type) string {
	first, _ := batch.DaysOf(1, 1, 1)
	last, _ := batch.DaysOf(9999, 12, 31)
	var c batch.Column
	c.Reset(typ)
	switch typ.Kind {
	case batch.Text:
		text := rapid.OneOf(rapid.String(), rapid.StringOf(rapid.RuneFrom([]rune("a\x00\"',\\\r\n =}")))).Draw(t, "text")
		return strings.NewReplacer("|", "", memorytest.Null, "", memorytest.Bad, "").Replace(text)
	case batch.Bytes:
		c.AppendBytes(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
	case batch.Bool:
		c.Int32s = append(c.Int32s, rapid.Int32Range(0, 1).Draw(t, "flag"))
	case batch.Int32:
		c.Int32s = append(c.Int32s, rapid.Int32().Draw(t, "int"))
	case batch.Date:
		c.Int32s = append(c.Int32s, rapid.Int32Range(first, last).Draw(t, "day"))
	case batch.Int64:
		c.Int64s = append(c.Int64s, rapid.Int64().Draw(t, "long"))
	case batch.Timestamp:
		c.Int64s = append(c.Int64s, rapid.Int64Range(batch.TicksOf(batch.DayStart(first)), batch.TicksOf(batch.DayStart(last+1))-1).Draw(t, "ticks"))
	case batch.Float64:
		c.Float64s = append(c.Float64s, math.Float64frombits(rapid.Uint64().Draw(t, "bits")))
	default:
		sign := rapid.SampledFrom([]string{"", "-"}).Draw(t, "sign")
		whole := digits(t, rapid.IntRange(0, typ.Precision-typ.Scale).Draw(t, "length"))
		require.NoError(t, c.AppendParsed([]byte(sign+"0"+whole+"."+digits(t, typ.Scale))))
	}
	return c.Text(0)
}

func TestRandomTablesRoundTrip(t *testing.T) {
	kinds := []batch.Kind{batch.Text, batch.Bytes, batch.Bool, batch.Int32, batch.Int64, batch.Float64, batch.Decimal, batch.Date, batch.Timestamp}
	forEachFormat(t, func(t *testing.T, f format.Format) {
		rapid.Check(t, func(t *rapid.T) {
			schema := &batch.Schema{Name: rapid.String().Draw(t, "table")}
			for _, name := range rapid.SliceOfNDistinct(rapid.StringN(1, 8, -1), 1, 5, strings.ToUpper).Draw(t, "names") {
				typ := batch.Type{Kind: rapid.SampledFrom(kinds).Draw(t, "kind")}
				if typ.Kind == batch.Decimal {
					typ.Precision = rapid.IntRange(1, batch.MaxPrecision).Draw(t, "precision")
					typ.Scale = rapid.IntRange(0, typ.Precision).Draw(t, "scale")
				}
				schema.Fields = append(schema.Fields, batch.Field{Name: name, Type: typ})
			}
			rows := make([]string, rapid.IntRange(0, 70).Draw(t, "rows"))
			for i := range rows {
				cells := slices.Repeat([]string{memorytest.Null}, len(schema.Fields))
				for j, field := range schema.Fields {
					if rapid.IntRange(0, 3).Draw(t, "null") < 3 {
						cells[j] = drawValue(t, field.Type)
					}
				}
				rows[i] = strings.Join(cells, "|")
			}
			requireRoundTrip(t, f, schema, rows, rapid.IntRange(1, 70).Draw(t, "batch"), rapid.IntRange(1, 5000).Draw(t, "buffer"))
		})
	})
}

// Parquet's dictionaries fill up here in the middle of a row group, and the row formats cut many chunks.
func TestLongTableRoundTrips(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format.Format) {
		schema := formattest.Ledger.With(batch.Field{Name: "N", Type: batch.Type{Kind: batch.Int64}})
		rows := formattest.LedgerRows(0, 25_000)
		for i := range rows {
			rows[i] += fmt.Sprint("|", i)
		}
		requireRoundTrip(t, f, schema, rows, 1500, 200<<10)
	})
}

func TestF04EveryDigitSurvivesAndTenthsTotalExactly(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format.Format) {
		rows := append(slices.Repeat([]string{"1|0.10|EUR|2024-01-01"}, 1000), "2|123456789012345678.91|USD|2024-01-01")
		var tally batch.Tally
		require.NoError(t, f.Tally(section(write(t, f, formattest.Ledger, rows, 300, 1<<20)), formattest.Ledger, &tally))
		require.Equal(t, api.Count{Rows: 1001, Totals: []api.Total{
			{Field: "AMOUNT", Currency: "EUR", Sum: "100.00"}, {Field: "AMOUNT", Currency: "USD", Sum: "123456789012345678.91"},
		}}, tally.Count())
	})
}

func TestFileThatIsCutShortOrOfAnotherSchemaIsRefused(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format.Format) {
		data := write(t, f, formattest.Ledger, formattest.LedgerRows(0, 100), 100, 1<<20)
		_, err := read(f, data[:len(data)-5], formattest.Ledger)
		require.Error(t, err)
		_, err = read(f, data, formattest.Ledger.Project([]int{0, 2, 1, 3}))
		require.Error(t, err)
	})
}

type fullDisk struct{ room int }

var errFull = errors.New("no space left")

func (d *fullDisk) Write(data []byte) (int, error) {
	if d.room -= len(data); d.room < 0 {
		return 0, errFull
	}
	return len(data), nil
}

func TestFullDiskIsReported(t *testing.T) {
	forEachFormat(t, func(t *testing.T, f format.Format) {
		rows := formattest.LedgerRows(0, 100)
		size := len(write(t, f, formattest.Ledger, rows, 100, 1))
		for _, room := range []int{0, size / 2, size - 1} {
			w, err := f.NewWriter(&fullDisk{room}, formattest.Ledger, 1)
			if err == nil {
				err = errors.Join(w.Write(memorytest.Batch(formattest.Ledger, rows...)), w.Close())
			}
			require.ErrorContains(t, err, errFull.Error(), "room for %d bytes", room)
		}
	})
}

func TestTextFormatsSpellValuesAsDocumented(t *testing.T) {
	t.Parallel()
	schema := &batch.Schema{Fields: []batch.Field{
		{Name: "/BIC/T", Type: batch.Type{Kind: batch.Text}},
		{Name: "D", Type: batch.Type{Kind: batch.Decimal, Precision: 9, Scale: 5}},
		{Name: "L", Type: batch.Type{Kind: batch.Int64}},
		{Name: "I", Type: batch.Type{Kind: batch.Int32}},
		{Name: "TS", Type: batch.Type{Kind: batch.Timestamp}},
	}}
	rows := []string{"|-3.50125|7|7|2025-03-14T09:26:53.1234567Z", "␀|␀|␀|␀|␀", `=A1"|␀|␀|-1|␀`}
	require.Equal(t, "/BIC/T,D,L,I,TS\n\"\",-3.50125,7,7,2025-03-14T09:26:53.1234567Z\n,,,,\n\"=A1\"\"\",,,-1,\n",
		string(write(t, csv.Format, schema, rows, 9, 0)))
	require.Equal(t, "\uFEFF/BIC/T,D,L,I,TS\n\"'=A1\"\"\",,,-1,\n", string(write(t, csv.Spreadsheet, schema, rows[2:], 9, 0)))
	require.Equal(t, `{"/BIC/T":"","D":"-3.50125","L":"7","I":7,"TS":"2025-03-14T09:26:53.1234567Z"}`+"\n"+
		`{"/BIC/T":null,"D":null,"L":null,"I":null,"TS":null}`+"\n", string(write(t, jsonl.Format, schema, rows[:2], 9, 0)))
}
