package provider

import (
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw/split"
)

// maxListed keeps a statement within what every database takes.
const maxListed = 200

// selection returns ranges that hold at least the rows that meet the request's condition.
func (r Request) selection(width int) split.Selection {
	selection := split.Selection{}
	for _, part := range filter.Conjuncts(r.Where) {
		var field string
		var values []string
		op := filter.Equal
		switch e := part.(type) {
		case filter.Compare:
			field, values, op = e.Field, []string{e.Value}, e.Op
		case filter.In:
			field, values = e.Field, slices.Clone(e.Values)
		}
		position := slices.IndexFunc(r.Columns, func(c Column) bool { return c.Name == field })
		if position < 0 || len(values) == 0 || len(values) > maxListed {
			continue
		}
		column := r.Columns[position]
		key, usable := r.key(position, width)
		for i := range values {
			if column.Type.Kind == abap.Date {
				values[i] = strings.ReplaceAll(values[i], "-", "")
			}
			usable = usable && key.Writable(values[i]) && selects(column, op, values[i])
		}
		if !usable {
			continue
		}
		switch span := selection[position]; op {
		case filter.Equal:
			selection[position] = span.Among(values...)
		case filter.Greater, filter.GreaterOrEqual:
			selection[position] = span.Above(values[0], op == filter.Greater)
		case filter.Less, filter.LessOrEqual:
			selection[position] = span.Below(values[0], op == filter.Less)
		case filter.NotEqual:
		}
	}
	return selection
}

// selects reports whether a range finds every row that meets a comparison. A database NULL arrives
// as the initial value but meets no range, and only digits have the same order everywhere.
func selects(column Column, op filter.Op, value string) bool {
	t := column.Type
	switch {
	case t.Kind == abap.Time || column.InfoObject.Type == "DPA" || strings.Trim(value, "0 ") == "" || strings.HasSuffix(value, " "):
		return false
	case t.Kind == abap.Char:
		return op == filter.Equal && abap.UTF16Len(value) <= t.Length
	case len(value) != t.Length || strings.Trim(value, "0123456789") != "":
		return false
	}
	return t.Kind == abap.Date || column.Key || op != filter.Less && op != filter.LessOrEqual
}
