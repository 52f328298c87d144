// Package providers holds the sandbox's functions that read BW's data by InfoObject. No call of
// either was ever captured: how numbers and offsets are written is assumed, and [Quirks] has the alternatives.
package providers

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sap/abap"
)

// Quirks are other ways in which a real system might answer.
type Quirks struct {
	// ByteOffsets makes DATALAYOUT count bytes, and BinaryNumbers gives numbers their internal length there.
	ByteOffsets, BinaryNumbers bool
	// NoPoint writes decimal numbers without their point.
	NoPoint bool
	// KeyOrder picks rows in key order. Otherwise they are shuffled.
	KeyOrder bool
	// CutsBeforeAggregating applies I_MAXROWS to the facts, so that only E_END_OF_DATA shows a cut.
	CutsBeforeAggregating bool
}

// Target is the data that a call reads.
type Target struct {
	InfoObjects []*content.InfoObject
	// Tables have a column for each InfoObject. There are several in a MultiProvider.
	Tables []*database.Table
	// Fixed are conditions that always hold, on columns by their own names.
	Fixed []Range

	Quirks  Quirks
	Shuffle *rand.Rand
}

func (t Target) infoObject(name string) *content.InfoObject {
	if at := slices.IndexFunc(t.InfoObjects, func(o *content.InfoObject) bool { return o.Name == name }); at >= 0 {
		return t.InfoObjects[at]
	}
	return nil
}

// Range is a row of a range table, with its column's name.
type Range struct{ Column, Sign, Option, Low, High string }

// Options holds the comparisons of a range table.
var Options = map[string]func(value, low, high string) bool{
	"EQ": func(v, low, _ string) bool { return v == low }, "NE": func(v, low, _ string) bool { return v != low },
	"GT": func(v, low, _ string) bool { return v > low }, "GE": func(v, low, _ string) bool { return v >= low },
	"LT": func(v, low, _ string) bool { return v < low }, "LE": func(v, low, _ string) bool { return v <= low },
	"BT": func(v, low, high string) bool { return low <= v && v <= high },
	"NB": func(v, low, high string) bool { return v < low || high < v },
}

// ranges reads a selection, which takes characteristics only, in their internal form.
func (t Target) ranges(rows []abap.Struct, nameField, optionField string) (ranges []Range, ok bool) {
	for _, row := range rows {
		object := t.infoObject(row.Text(nameField))
		r := Range{Sign: row.Text("SIGN"), Option: row.Text(optionField), Low: row.Text("LOW"), High: row.Text("HIGH")}
		if object == nil || object.Type == "KYF" || r.Sign != "I" && r.Sign != "E" || Options[r.Option] == nil {
			return nil, false
		}
		if column := object.Column.Type; column.Kind != abap.Char && len(r.Low) != column.Length {
			return nil, false
		}
		r.Column = object.Column.Name
		ranges = append(ranges, r)
	}
	return append(ranges, t.Fixed...), true
}

// condition is ranges by the position of their column.
type condition map[int][]Range

func (c condition) Holds(rows database.Rows, row int) bool {
	var buffer [64]byte
	for column, ranges := range c {
		value := strings.TrimRight(string(rows.Append(buffer[:0], row, column)), " ")
		included := !slices.ContainsFunc(ranges, func(r Range) bool { return r.Sign == "I" })
		for _, r := range ranges {
			if Options[r.Option](value, r.Low, r.High) {
				if included = r.Sign == "I"; !included {
					return false
				}
			}
		}
		if !included {
			return false
		}
	}
	return true
}

func (c condition) KeyBounds() [][]database.Bound {
	var bounds []database.Bound
	for column, ranges := range c {
		including := slices.DeleteFunc(slices.Clone(ranges), func(r Range) bool { return r.Sign != "I" })
		if len(including) != 1 {
			continue
		}
		r := including[0]
		if slices.Contains([]string{"EQ", "BT", "GE", "GT"}, r.Option) {
			bounds = append(bounds, database.Bound{Column: column, Value: []byte(r.Low)})
		}
		if high, ok := map[string]string{"EQ": r.Low, "LE": r.Low, "LT": r.Low, "BT": r.High}[r.Option]; ok {
			bounds = append(bounds, database.Bound{Column: column, Value: []byte(high), Upper: true})
		}
	}
	return [][]database.Bound{bounds}
}

// rows returns the values of some InfoObjects in the selected rows of a table. A limit of 0 is none.
func (t Target) rows(ctx context.Context, table *database.Table, wanted []*content.InfoObject, ranges []Range, limit int) ([][]string, error) {
	where := condition{}
	for _, r := range ranges {
		if column := table.Type.FieldIndex(r.Column); column >= 0 {
			where[column] = append(where[column], r)
		}
	}
	query := database.Query{Where: where, Limit: limit, Shuffle: t.Shuffle}
	if t.Quirks.KeyOrder {
		query.Shuffle = nil
	}
	result, err := table.Select(ctx, query)
	rows := make([][]string, len(result.Selected))
	for _, object := range wanted {
		column := table.Type.FieldIndex(object.Column.Name)
		for i, row := range result.Selected {
			rows[i] = append(rows[i], string(result.Rows.Append(nil, row, column)))
		}
	}
	return rows, err
}

func isNumber(t *abap.Type) bool { return t.Kind == abap.Packed || t.Kind == abap.Int4 }

// written returns a value as ABAP moves it into a character field, less the blanks before it.
func (q Quirks) written(t *abap.Type, value string) string {
	if !isNumber(t) {
		return value
	}
	if q.NoPoint {
		value = strings.Replace(value, ".", "", 1)
	}
	if digits, negative := strings.CutPrefix(value, "-"); negative {
		return digits + "-"
	}
	return value + " "
}
