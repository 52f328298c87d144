package views

import (
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
)

// MappingURL is where the mapping editor asks to be drawn.
const MappingURL = "/pipeline/mapping"

// The fields of the mapping editor. The first three come once for each of its rows.
const (
	mappingField  = "mapping-field"
	mappingFrom   = "mapping-from"
	mappingText   = "mapping-text"
	mappingIgnore = "mapping-ignore"
	// mappingShown tells a form with an empty mapping from one that has no editor.
	mappingShown = "mapping-shown"
)

// The choices for a field, apart from "" for the column of its name.
const (
	fromColumn     = "column:"
	fromConstant   = "constant"
	fromExpression = "expression"
	fromNothing    = "nothing"
)

// ReadMapping lays a form's mapping over a destination's.
func ReadMapping(form url.Values, to api.To) api.To {
	if !form.Has(mappingShown) {
		return to
	}
	to.Mapping, to.Ignore = nil, form[mappingIgnore]
	mapping := api.Mapping{}
	for field, row := range mappingRows(form) {
		switch column, isColumn := strings.CutPrefix(row.from, fromColumn); {
		case isColumn:
			mapping[field] = api.FieldSource{Column: column}
		case row.from == fromConstant:
			mapping[field] = api.FieldSource{Constant: strings.TrimSpace(row.text)}
		case row.from == fromExpression:
			mapping[field] = api.FieldSource{Expression: strings.TrimSpace(row.text)}
		case row.from == fromNothing:
			mapping[field] = api.FieldSource{}
		}
	}
	if len(mapping) > 0 {
		to.Mapping = mapping
	}
	return to
}

// mappingRow is one field's controls.
type mappingRow struct{ from, text string }

func (r mappingRow) isTyped() bool { return r.from == fromConstant || r.from == fromExpression }

func mappingRows(form url.Values) map[string]mappingRow {
	rows := map[string]mappingRow{}
	fields, froms, texts := form[mappingField], form[mappingFrom], form[mappingText]
	for i := range min(len(fields), len(froms), len(texts)) {
		rows[fields[i]] = mappingRow{froms[i], texts[i]}
	}
	return rows
}

func rowOf(source api.FieldSource) mappingRow {
	switch {
	case source.Column != "":
		return mappingRow{from: fromColumn + source.Column}
	case source.Constant != "":
		return mappingRow{fromConstant, source.Constant}
	case source.Expression != "":
		return mappingRow{fromExpression, source.Expression}
	}
	return mappingRow{from: fromNothing}
}

// MappingEditor is the part of a pipeline's form that fills a destination's own fields.
type MappingEditor struct {
	To api.To
	// Form holds the rows as they were typed.
	Form url.Values
	// Review is nil while the systems have not been asked, or if they could not tell: Problem says why.
	Review  *api.MappingReview
	Problem *api.Problem
}

// carried is the mapping as form values, for while the editor cannot be shown.
func (e MappingEditor) carried() url.Values {
	form := url.Values{}
	for _, field := range e.mapped() {
		row := rowOf(e.To.Mapping[field])
		form.Add(mappingField, field)
		form.Add(mappingFrom, row.from)
		form.Add(mappingText, row.text)
	}
	return form
}

func (e MappingEditor) mapped() []string { return slices.Sorted(maps.Keys(e.To.Mapping)) }

// key returns the name under which the mapping has a field, or "".
func (e MappingEditor) key(field api.MappedField) string {
	if _, exact := e.To.Mapping[field.Name]; exact {
		return field.Name
	}
	return find(e.mapped(), func(name string) bool {
		return strings.EqualFold(name, field.Name) || strings.EqualFold(name, field.InfoObject)
	})
}

// rows returns the destination's fields, and after them the entries of the mapping that name none.
func (e MappingEditor) rows() []api.MappedField {
	fields, strays := slices.Clone(e.Review.Fields), maps.Clone(e.To.Mapping)
	for _, field := range fields {
		delete(strays, e.key(field))
	}
	for _, name := range slices.Sorted(maps.Keys(strays)) {
		fields = append(fields, api.MappedField{Field: api.Field{Name: name, Description: "Not a field of the destination"}})
	}
	return fields
}

func (e MappingEditor) row(field api.MappedField) mappingRow {
	key := e.key(field)
	if key == "" {
		return mappingRow{}
	}
	if typed := mappingRows(e.Form)[key]; typed.isTyped() {
		return typed
	}
	row := rowOf(e.To.Mapping[key])
	// A file may spell a column in another letter case than the list of choices does.
	if column := find(e.Review.Columns, func(c api.Field) bool { return row.from == fromColumn+c.Name }); column.Name == "" {
		if column = find(e.Review.Columns, func(c api.Field) bool { return strings.EqualFold(row.from, fromColumn+c.Name) }); column.Name != "" {
			row.from = fromColumn + column.Name
		}
	}
	return row
}

func (e MappingEditor) ignores(column string) bool {
	return slices.ContainsFunc(e.To.Ignore, func(name string) bool { return strings.EqualFold(name, column) })
}

func (e MappingEditor) hasProposals() bool {
	return slices.ContainsFunc(e.Review.Fields, func(f api.MappedField) bool { return f.Proposed != "" })
}

// AcceptProposals returns a destination whose mapping has the proposal for one field, or for all if that is "*".
func AcceptProposals(to api.To, review api.MappingReview, field string) api.To {
	mapping := api.Mapping{}
	maps.Copy(mapping, to.Mapping)
	for _, f := range review.Fields {
		if f.Proposed != "" && (field == "*" || field == f.Name) {
			mapping[f.Name] = api.FieldSource{Column: f.Proposed}
		}
	}
	to.Mapping = mapping
	return to
}
