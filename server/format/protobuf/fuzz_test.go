package protobuf_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format/protobuf"
)

func FuzzDecodeRow(f *testing.F) {
	schema, row := &batch.Schema{}, []string{"a\"ü", "-7", "1.5", "true", "2026-02-28"}
	for _, kind := range []batch.Kind{batch.Text, batch.Int64, batch.Float64, batch.Bool, batch.Date} {
		schema = schema.With(batch.Field{Name: string(kind), Type: batch.Type{Kind: kind}})
	}
	schema, row = schema.With(batch.Field{Name: "amount", Type: batch.Type{Kind: batch.Decimal, Precision: 9, Scale: 2}}), append(row, "-1.25")
	seed, encoder := batch.New(schema), protobuf.NewEncoder(schema, []int{1, 2, 3, 4, 5, 6})
	for i, text := range row {
		require.NoError(f, seed.Columns[i].AppendParsed([]byte(text)))
	}
	f.Add(encoder.AppendRow(nil, seed, 0))
	f.Fuzz(func(t *testing.T, data []byte) {
		b := batch.New(schema)
		defer b.Release()
		var columns []*batch.Column
		for i := range b.Columns {
			columns = append(columns, &b.Columns[i])
		}
		if _, err := encoder.DecodeRow(data, columns); err == nil {
			for _, column := range columns {
				require.Equal(t, 1, column.Len())
			}
		}
	})
}
