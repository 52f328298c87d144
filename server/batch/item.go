package batch

import "strings"

// ItemColumn numbers the items of a header from 1, in rows that join both. It is null in the one row
// of a header without items. The header's columns stand before it.
const ItemColumn = "_item"

// Describe names a row by some of its columns, as in "VBELN=4711 POSNR=10".
func (b *Batch) Describe(row int, columns []int) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = b.Schema.Fields[column].Name + "=" + b.Columns[column].Text(row)
	}
	return strings.Join(parts, " ")
}
