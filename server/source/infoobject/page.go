package infoobject

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/bw/provider"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/source/warehouse"
)

func (s *source) properties(ctx context.Context, data *masterData) ([]api.Property, error) {
	object := data.infoObject
	typeName := object.DataType
	// An InfoObject whose type is not known still has a page.
	if column, err := s.Catalog.Column(ctx, object); err == nil {
		typeName = column.Type.String()
	} else if ctx.Err() != nil {
		return nil, err
	}
	properties := []api.Property{
		{Name: "InfoArea", Value: object.InfoArea}, {Name: "Type", Value: typeName}, {Name: "Conversion", Value: object.ConversionExit},
		{Name: "Column", Value: object.Field}, {Name: "Aggregation", Value: object.Aggregation},
		{Name: "Fixed currency", Value: object.FixedCurrency}, {Name: "Fixed unit", Value: object.FixedUnit},
	}
	if data.none == "" {
		properties = append(properties, api.Property{Name: "Rows", Value: data.part})
		properties = append(properties, data.route.Properties(data.Table.Name, provider.InfoProviderFunction)...)
	}
	return warehouse.Known(properties), nil
}

// Sections implements connector.Detailer.
func (s *source) Sections(ctx context.Context, wanted connector.Object) ([]api.Section, error) {
	object, basic, err := s.withBasic(ctx, wanted.Name)
	if err != nil {
		return nil, err
	}
	p := &page{source: s}
	var sections []api.Section
	if related := p.related(ctx, object, basic); len(related.Rows) > 0 {
		sections = append(sections, related)
	}
	if !object.IsKeyFigure() {
		sections = append(sections, p.attributes(ctx, basic), p.texts(ctx, basic))
	}
	sections = append(sections, p.usage(ctx, object))
	return sections, p.err
}

// page makes sections, and keeps the first error.
type page struct {
	*source
	err error
}

func (p *page) note(err error) {
	if p.err == nil {
		p.err = err
	}
}

// row names an InfoObject, followed by plain cells.
func (p *page) row(ctx context.Context, name string, more ...string) []api.Fact {
	row := []api.Fact{warehouse.Link(name), {}}
	if p.err == nil {
		object, err := p.Catalog.InfoObject(ctx, name)
		if p.note(err); object != nil {
			row[1].Text = object.Text
		}
	}
	for _, text := range more {
		row = append(row, api.Fact{Text: text})
	}
	return row
}

func (p *page) related(ctx context.Context, object, basic *bw.InfoObject) api.Section {
	section := api.Section{Title: "Depends on", Columns: []string{"InfoObject", "Description", "As"}}
	if basic != object {
		section.Rows = append(section.Rows, p.row(ctx, basic.Name, "Reference"))
	}
	for _, name := range basic.Compounds {
		section.Rows = append(section.Rows, p.row(ctx, name, "Compounding"))
	}
	if object.Unit != "" {
		section.Rows = append(section.Rows, p.row(ctx, object.Unit, "Currency or unit"))
	}
	return section
}

func yesOrNo(yes bool) string {
	if yes {
		return "Yes"
	}
	return "No"
}

func (p *page) attributes(ctx context.Context, basic *bw.InfoObject) api.Section {
	section := api.Section{Title: "Attributes", Columns: []string{"InfoObject", "Description", "Navigation", "Depends on time"}, Empty: "It has no attributes."}
	for _, attribute := range basic.Attributes {
		section.Rows = append(section.Rows, p.row(ctx, attribute.Name, yesOrNo(attribute.Navigable), yesOrNo(attribute.TimeDependent)))
	}
	return section
}

func (p *page) texts(ctx context.Context, basic *bw.InfoObject) api.Section {
	section := api.Section{Title: "Texts", Columns: []string{"Table", "Text", "Depends on language", "Depends on time"}, Empty: "It has no texts."}
	if basic.TextTable == "" {
		return section
	}
	content, err := p.Tables.Reader.Table(ctx, basic.TextTable)
	if p.note(readtable.Optional(err)); err != nil {
		section.Empty = "Its texts are in " + basic.TextTable + ", which the dictionary does not show."
		return section
	}
	for _, text := range [][2]string{{"TXTSH", "Short"}, {"TXTMD", "Medium"}, {"TXTLG", "Long"}} {
		if content.Field(text[0]) != nil {
			section.Rows = append(section.Rows, []api.Fact{
				{Text: content.Name, Object: "table:" + content.Name}, {Text: text[1]},
				{Text: yesOrNo(content.Field(languageField) != nil)}, {Text: yesOrNo(content.Field(toField) != nil)},
			})
		}
	}
	return section
}

var kindsOfUsers = map[bw.User]string{bw.InDSO: "dso", bw.InADSO: "dso", bw.InCube: "cube", bw.InInfoObject: kindName}

func (p *page) usage(ctx context.Context, object *bw.InfoObject) api.Section {
	section := api.Section{
		Title: "Where it is used", Columns: []string{"Object", "Description", "Kind", "As"},
		Empty: "No DataStore object, InfoCube, MultiProvider or other InfoObject uses it.",
	}
	if p.err != nil {
		return section
	}
	usage, err := p.Catalog.Usage(ctx, object)
	p.note(err)
	for _, use := range usage.Uses {
		link := api.Fact{Text: use.Name, Object: kindsOfUsers[use.User] + ":" + use.Name}
		section.Rows = append(section.Rows, []api.Fact{link, {Text: use.Text}, {Text: string(use.User)}, {Text: use.Role}})
	}
	for _, user := range slices.Backward(usage.Unknown) {
		row := []api.Fact{{Text: "Not known"}, {Text: "The SAP user may not read BW's directory of these."}, {Text: string(user)}, {}}
		section.Rows = slices.Insert(section.Rows, 0, row)
	}
	return section
}
