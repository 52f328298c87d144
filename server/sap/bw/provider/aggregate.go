package provider

import (
	"bytes"
	"math/big"
	"strconv"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw/split"
	"github.com/spile-hq/spile/server/sap/columns"
)

// Aggregates reports whether rows can be combined by a key figure's kind of aggregation.
func Aggregates(aggregation string) bool {
	return aggregation == "SUM" || aggregation == "MIN" || aggregation == "MAX"
}

// aggregate finishes what BW leaves undone when it splits a query: it combines the rows that share
// their characteristics. Ranges select by characteristics, so a whole answer holds all of them.
func aggregate(page *split.Page, fields []Column) error {
	first := make(map[string]int, page.Len())
	kept := make([]int, 0, page.Len())
	var key []byte
	for row := range page.Len() {
		key = key[:0]
		for i := range fields {
			if !fields[i].InfoObject.IsKeyFigure() {
				key = append(append(key, page.Cell(row, i)...), 0xFF)
			}
		}
		into, known := first[string(key)]
		if !known {
			first[string(key)], kept = row, append(kept, row)
			continue
		}
		for i := range fields {
			if !fields[i].InfoObject.IsKeyFigure() {
				continue
			}
			value, ok := fields[i].combine(page.Cell(into, i), page.Cell(row, i))
			if !ok {
				return mismatch("two values of %s cannot be aggregated by %q", fields[i].InfoObject.Name, fields[i].InfoObject.Aggregation)
			}
			page.Set(into, i, value)
		}
	}
	page.Keep(kept)
	return nil
}

func (c *Column) combine(a, b []byte) ([]byte, bool) {
	x, y := rational(a), rational(b)
	how := c.InfoObject.Aggregation
	switch {
	case x == nil || y == nil || !Aggregates(how):
		return nil, false
	case how != "SUM" && (x.Cmp(y) < 0) == (how == "MIN"):
		return a, true
	case how != "SUM":
		return b, true
	case c.Type.Kind == abap.Float:
		sum, _ := x.Add(x, y).Float64()
		return strconv.AppendFloat(nil, sum, 'E', -1, 64), true
	}
	decimals, _ := x.Add(x, y).FloatPrec()
	return []byte(x.FloatString(max(decimals, c.Type.Decimals))), !isText(c.Type)
}

// rational returns nil for what is no number.
func rational(cell []byte) *big.Rat {
	const longestExponent = len("+308")
	digits, negative := columns.Unsigned(cell)
	_, exponent, _ := bytes.Cut(digits, []byte("E"))
	if len(exponent) > longestExponent || bytes.ContainsFunc(digits, func(r rune) bool { return (r < '0' || r > '9') && r != '.' && r != 'E' && r != '+' && r != '-' }) {
		return nil
	}
	value, ok := new(big.Rat).SetString(string(digits))
	if ok && negative {
		value.Neg(value)
	}
	return value
}
