package mapping

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/spile-hq/spile/server/batch"
)

// label is an amount that has a currency in every row, and arrives under a fixed one.
type label struct {
	// field is a position in the result. amounts and currencies are positions in the rows.
	field, amounts, currencies int
	code                       string
}

// labelOf leaves expressions alone, since one may convert the amount.
func (m *Match) labelOf(field batch.Field, s Source) (label, bool) {
	if s.column < 0 {
		return label{}, false
	}
	l := label{amounts: s.column, currencies: m.Columns.Index(m.Columns.Fields[s.column].Currency), code: field.FixedCurrency}
	if holder := m.Fields.Index(field.Currency); holder >= 0 {
		l.code = strings.TrimSpace(m.Sources[holder].Constant)
	}
	return l, l.currencies >= 0 && l.code != ""
}

// check adds a fault to out for each amount of b that would change its currency.
func (l label) check(b, out *batch.Batch) {
	var amount []byte
	for row := range b.Len() {
		own := bytes.TrimSpace(b.Columns[l.currencies].Bytes(row))
		if string(own) == l.code || b.Columns[l.amounts].IsNull(row) {
			continue
		}
		if amount = b.Columns[l.amounts].AppendText(amount[:0], row); len(bytes.Trim(amount, "-0.")) > 0 {
			out.Faults = append(out.Faults, batch.Fault{Row: row, Column: l.field, Raw: string(amount),
				Reason: fmt.Sprintf("column %s gives it another currency than %s", b.Schema.Fields[l.currencies].Name, l.code)})
		}
	}
}
