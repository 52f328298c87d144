package engine

import (
	"math"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
)

// profile sums up each column of a batch's first rows. Values are compared in their own type, never as text or floats.
func profile(b *batch.Batch, rows int) []api.ColumnProfile {
	type cell struct{ row, column int }
	bad := make(map[cell]bool, len(b.Faults))
	for _, fault := range b.Faults {
		bad[cell{fault.Row, fault.Column}] = true
	}
	profiles, valued := make([]api.ColumnProfile, len(b.Columns)), make([]int, 0, rows)
	for i := range b.Columns {
		column, p := &b.Columns[i], &profiles[i]
		valued = valued[:0]
		for row := range rows {
			switch {
			case bad[cell{row, i}]:
				p.Bad++
			case column.IsNull(row):
				p.Nulls++
			default:
				valued = append(valued, row)
			}
		}
		order := func(a, b int) int { return column.Compare(a, column, b) }
		slices.SortFunc(valued, order)
		distinct := slices.CompactFunc(valued, func(a, b int) bool { return order(a, b) == 0 })
		p.Distinct = len(distinct)
		// NaN sorts first, and is no end of a range.
		if len(distinct) > 0 && column.Type.Kind == batch.Float64 && math.IsNaN(column.Float64s[distinct[0]]) {
			distinct = distinct[1:]
		}
		if len(distinct) > 0 {
			p.Min, p.Max = cellText(column, distinct[0]), cellText(column, distinct[len(distinct)-1])
		}
	}
	return profiles
}
