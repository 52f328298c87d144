package engine_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/engine"
)

func TestAProfileComparesValuesExactly(t *testing.T) {
	t.Parallel()
	b := batch.New(&batch.Schema{Fields: []batch.Field{
		{Name: "AMOUNT", Type: batch.Type{Kind: batch.Decimal, Precision: 31, Scale: 2}},
		{Name: "RATE", Type: batch.Type{Kind: batch.DecimalText}},
		{Name: "DAY", Type: batch.Type{Kind: batch.Date}},
		{Name: "FLOAT", Type: batch.Type{Kind: batch.Float64}},
	}})
	defer b.Release()
	for i, values := range [][]string{{"12345678901234567890.01", "9.00", "12345678901234567890.02", "9"}, {"10", "9.5", "-2", ""}, {"", "", "", ""}} {
		for _, value := range values {
			if value == "" {
				b.Columns[i].AppendNull()
			} else {
				require.NoError(t, b.Columns[i].AppendParsed([]byte(value)))
			}
		}
	}
	b.Columns[3].Float64s = append(b.Columns[3].Float64s, 2, math.NaN(), 1, 2)
	b.Faults = []batch.Fault{{Row: 1, Column: 2, Raw: "20260231"}}
	require.Equal(t, []api.ColumnProfile{
		{Distinct: 3, Min: new("9.00"), Max: new("12345678901234567890.02")},
		{Nulls: 1, Distinct: 3, Min: new("-2"), Max: new("10")},
		{Nulls: 3, Bad: 1},
		{Distinct: 3, Min: new("1"), Max: new("2")},
	}, engine.Show(b).Profile)
}
