package infoobject

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/bw/provider"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/source/table"
	"github.com/spile-hq/spile/server/source/warehouse"
)

// The columns that BW adds to master data.
const (
	versionField  = "OBJVERS"
	changedField  = "CHANGED"
	languageField = "LANGU"
	fromField     = "DATEFROM"
	toField       = "DATETO"
)

const sapDate = "20060102"

// masterData is the attributes or the texts of an InfoObject, under given settings.
type masterData struct {
	infoObject *bw.InfoObject
	// basic owns the tables. It differs from infoObject if that refers to it.
	basic *bw.InfoObject
	// none says why there are no rows. The rest is then not set.
	none string

	*warehouse.Object
	part  string
	route warehouse.Route
	// language is SAP's key, and day is the key date as it was given. Both can be empty.
	language, day string
	// hidden names the table's columns that only serve to pick the rows.
	hidden []string
}

func (s *source) withBasic(ctx context.Context, name string) (object, basic *bw.InfoObject, err error) {
	if object, err = s.Catalog.FindInfoObject(ctx, name); err != nil || object.IsKeyFigure() || object.Basic == "" || object.Basic == object.Name {
		return object, object, err
	}
	basic, err = s.Catalog.FindInfoObject(ctx, object.Basic)
	return object, basic, err
}

func (s *source) find(ctx context.Context, subject connector.Subject) (*masterData, error) {
	data := &masterData{route: warehouse.RouteOf(subject.Options), part: subject.Options[dataOption]}
	err := data.readOptions(subject.Options)
	if err != nil {
		return nil, err
	}
	if data.infoObject, data.basic, err = s.withBasic(ctx, subject.Object.Name); err != nil {
		return nil, err
	}
	if data.infoObject.IsKeyFigure() {
		data.none = "A key figure has no data of its own. Its values are in the objects that use it."
		return data, nil
	}
	name, err := data.chooseTable()
	if err != nil {
		return nil, err
	}
	content, err := s.Tables.Reader.Table(ctx, name)
	if readtable.IsNotFound(err) && data.part == attributes && len(data.basic.Attributes) == 0 {
		data.none = "It has neither attributes nor texts. Its values are in the objects that use it."
		return data, nil
	} else if err != nil {
		return nil, err
	}
	infoObjects, err := s.columns(ctx, data, content)
	if err != nil {
		return nil, err
	}
	data.Object = warehouse.NewObject(entryOf(data.infoObject), content, infoObjects)
	hidden := []string{versionField, changedField}
	if data.day != "" {
		hidden = append(hidden, fromField, toField)
	}
	data.hidden = slices.DeleteFunc(hidden, func(name string) bool { return !data.has(name) })
	for _, name := range data.hidden {
		data.Details[name] = table.Detail{Pinned: true}
	}
	return data, nil
}

func (d *masterData) readOptions(options connector.Options) error {
	if given := strings.TrimSpace(options[languageOption]); given != "" {
		language, err := sap.ParseLanguage(given)
		if err != nil {
			return connector.Invalid("option %w", err)
		}
		d.language = language.Key
	}
	if d.day = strings.ToLower(strings.TrimSpace(options[keyDateOption])); d.day == "" || d.day == today {
		return nil
	}
	day, err := time.Parse(sapDate, strings.ReplaceAll(d.day, "-", ""))
	if err != nil || day.Year() < 1000 {
		return connector.Invalid("option %s must be a day such as 2026-12-31, or %s, not %.20q", keyDateOption, today, options[keyDateOption])
	}
	d.day = day.Format(sapDate)
	return nil
}

// chooseTable settles which part is read, and returns its table. That is empty for a bare characteristic.
func (d *masterData) chooseTable() (string, error) {
	basic := d.basic
	if d.part == "" && len(basic.Attributes) == 0 && basic.TextTable != "" {
		d.part = texts
	}
	switch d.part = cmp.Or(d.part, attributes); {
	case d.part == texts && basic.TextTable == "":
		refusal := connector.Invalid("InfoObject %s has no texts", d.infoObject.Name)
		refusal.Choices = []connector.Choice{{Label: "Read its attributes", Options: connector.Options{dataOption: attributes}}}
		return "", refusal
	case d.part == texts && d.route == warehouse.ByFunction:
		return "", connector.Invalid("texts can only be read from their table, %s", basic.TextTable)
	case d.part == texts:
		d.route = warehouse.ByTable
		return basic.TextTable, nil
	case slices.ContainsFunc(basic.Attributes, func(a bw.Attribute) bool { return a.TimeDependent }):
		return basic.AttributeView, nil
	}
	return basic.AttributeTable, nil
}

// columns returns the InfoObjects behind a table's columns.
func (s *source) columns(ctx context.Context, data *masterData, content *readtable.Table) (map[string]*bw.InfoObject, error) {
	names := slices.Clone(data.basic.Compounds)
	if data.part == attributes {
		for _, attribute := range data.basic.Attributes {
			names = append(names, attribute.Name)
		}
	}
	columns, err := s.Catalog.Fields(ctx, bw.DSO{InfoObjects: names}, content, s.Parallel)
	if content.Field(data.basic.Field) != nil {
		columns[data.basic.Field] = data.infoObject
	}
	return columns, err
}

// has reports whether the table has one of BW's own columns.
func (d *masterData) has(name string) bool {
	return d.Table.Field(name) != nil && d.InfoObjects[name] == nil
}

// shown returns the object without its hidden columns.
func (d *masterData) shown() *warehouse.Object {
	content := *d.Table
	content.Type = abap.NewStructure(content.Name, slices.DeleteFunc(slices.Clone(content.Fields), func(f abap.Field) bool { return slices.Contains(d.hidden, f.Name) })...)
	return warehouse.NewObject(d.Entry, &content, d.InfoObjects)
}

// keyDate returns the key date as SAP writes it, or "" if none is set or needed.
func (s *source) keyDate(ctx context.Context, data *masterData, subject connector.Subject) (string, error) {
	switch {
	case !data.has(toField):
		return "", nil
	case data.day != today:
		return data.day, nil
	}
	now, err := s.Now(ctx, subject)
	return now.Format(sapDate), err
}

// condition picks the active version, in the language and on the day that were asked for.
func (d *masterData) condition(day string) filter.Expr {
	var parts []filter.Expr
	if d.has(versionField) {
		parts = append(parts, readtable.Equal(versionField, "A"))
	}
	if d.language != "" && d.has(languageField) {
		parts = append(parts, readtable.Equal(languageField, d.language))
	}
	if day != "" {
		iso := day[:4] + "-" + day[4:6] + "-" + day[6:]
		parts = append(parts, filter.Compare{Field: toField, Op: filter.GreaterOrEqual, Value: iso},
			filter.Or{filter.IsNull{Field: fromField}, filter.Compare{Field: fromField, Op: filter.LessOrEqual, Value: iso}})
	}
	return filter.All(parts)
}

// checkAsProvider refuses what an InfoProvider cannot show: it has one day's values, not their periods.
func (d *masterData) checkAsProvider() error {
	if d.day != "" || !d.has(toField) {
		return nil
	}
	refusal := connector.Invalid("%s has attributes that depend on time, and %s shows those of one day", d.infoObject.Name, provider.InfoProviderFunction)
	refusal.Advice = "Set the option " + keyDateOption + ", or let the SAP user read " + d.Table.Name + "."
	refusal.Choices = []connector.Choice{{Label: "Read today's values", Options: connector.Options{keyDateOption: today}}}
	return refusal
}
