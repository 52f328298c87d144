package xmla

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

const (
	measuresDimension = 2
	// The aggregators under which a total is the sum of its parts.
	sumAggregator, countAggregator = 1, 2
)

// cube is what is read of one: the chosen dimensions and measures, and their columns.
type cube struct {
	row
	dimensions []dimension
	measures   []measure
	schema     *batch.Schema
	captions   bool
	// totalled means that a query without dimensions covers every row.
	totalled bool
	// variables is the clause that ends every statement.
	variables string
}

type dimension struct {
	hierarchy, level string
	// size is the server's estimate of the level's members.
	size int
}

type measure struct {
	name     string
	column   int
	hasUnit  bool // in the next column
	additive bool
}

// metadata is a cube as its server describes it.
type metadata struct{ dimensions, hierarchies, levels, measures []row }

func (c *client) cubes(ctx context.Context, wanted func(catalog string) bool) ([]row, error) {
	catalogs, err := c.discover(ctx, "DBSCHEMA_CATALOGS", "", "")
	if err != nil {
		return nil, err
	}
	var all []row
	for _, catalog := range catalogs {
		if !wanted(catalog.Catalog) {
			continue
		}
		cubes, err := c.discover(ctx, "MDSCHEMA_CUBES", catalog.Catalog, "")
		if err != nil {
			return nil, err
		}
		all = append(all, cubes...)
	}
	return all, nil
}

func (c *client) findCube(ctx context.Context, subject connector.Subject) (*cube, error) {
	name := subject.Object.Name
	cubes, err := c.cubes(ctx, func(catalog string) bool {
		return catalog == providerCatalog && strings.HasPrefix(name, "$") || strings.HasPrefix(strings.ToUpper(name), strings.ToUpper(catalog)+"/")
	})
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(cubes, func(r row) bool { return strings.EqualFold(objectName(r.Catalog, r.Cube), name) })
	if i < 0 {
		return nil, &connector.Error{Origin: connector.InSettings, NotFound: true, Err: fmt.Errorf("the server shows this user no cube %s", name),
			Advice: "A cube is named CATALOG/CUBE. In BW it is $PROVIDER, or PROVIDER/QUERY for a query that is released for external access."}
	}
	var m metadata
	for requestType, rows := range map[string]*[]row{
		"MDSCHEMA_DIMENSIONS": &m.dimensions, "MDSCHEMA_HIERARCHIES": &m.hierarchies, "MDSCHEMA_LEVELS": &m.levels, "MDSCHEMA_MEASURES": &m.measures,
	} {
		if *rows, err = c.discover(ctx, requestType, cubes[i].Catalog, cubes[i].Cube); err != nil {
			return nil, err
		}
	}
	found, err := flatten(cubes[i], m, subject.Options, c.bw)
	if err != nil {
		return nil, err
	}
	found.variables, err = c.variablesClause(ctx, found.row, subject.Options[variablesOption])
	return found, err
}

// flatten gives a cube one column per dimension and one per measure.
func flatten(about row, m metadata, options connector.Options, bw bool) (*cube, error) {
	c := &cube{row: about, captions: options[membersOption] == captionChoice, totalled: true}
	c.schema = &batch.Schema{Name: about.Cube, Description: about.Description}
	dimensions := slices.DeleteFunc(slices.Clone(m.dimensions), func(r row) bool { return r.DimensionType == measuresDimension })
	slices.SortStableFunc(dimensions, func(a, b row) int { return cmp.Compare(a.DimensionOrdinal, b.DimensionOrdinal) })
	dimensions, err := chosen(dimensionsOption, options, dimensions, func(r row) string { return lastSegment(r.Dimension) })
	if err != nil {
		return nil, err
	}
	measures, err := chosen(measuresOption, options, m.measures, func(r row) string { return lastSegment(r.Measure) })
	if err != nil {
		return nil, err
	}
	for _, d := range dimensions {
		if err := c.addDimension(d, m); err != nil {
			return nil, err
		}
	}
	for _, r := range measures {
		c.addMeasure(r, bw)
	}
	return c, nil
}

// chosen returns the rows that an option names, or all of them.
func chosen(option string, options connector.Options, rows []row, nameOf func(row) string) ([]row, error) {
	var known []string
	for _, r := range rows {
		known = append(known, nameOf(r))
	}
	var picked []row
	for _, name := range items(options[option], ",;\n") {
		i := slices.IndexFunc(known, func(k string) bool { return strings.EqualFold(k, lastSegment(name)) })
		if i < 0 {
			return nil, connector.Invalid("option %s: the cube has no %q (known: %s)", option, name, strings.Join(known, ", "))
		}
		if !slices.Contains(picked, rows[i]) {
			picked = append(picked, rows[i])
		}
	}
	switch {
	case len(rows) == 0:
		return nil, connector.Invalid("the cube has no %s, so it has no rows", option)
	case picked == nil:
		return rows, nil
	}
	return picked, nil
}

// items splits a list as people type it.
func items(text, separators string) (found []string) {
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if item = strings.TrimSpace(item); item != "" {
			found = append(found, item)
		}
	}
	return found
}

func (c *cube) addDimension(d row, m metadata) error {
	var lowest *row
	for i, level := range m.levels {
		if level.Hierarchy == d.DefaultHierarchy && (lowest == nil || level.LevelNumber > lowest.LevelNumber) {
			lowest = &m.levels[i]
		}
	}
	if lowest == nil {
		return malformed("it lists no level of hierarchy %q, the default of dimension %s", d.DefaultHierarchy, d.Dimension)
	}
	c.totalled = c.totalled && slices.ContainsFunc(m.hierarchies, func(h row) bool {
		return h.Hierarchy == d.DefaultHierarchy && h.AllMember != "" && cmp.Or(h.DefaultMember, h.AllMember) == h.AllMember
	})
	c.dimensions = append(c.dimensions, dimension{hierarchy: d.DefaultHierarchy, level: lowest.Level, size: lowest.LevelCardinality})
	c.addField(batch.Field{
		Name: lastSegment(d.Dimension), Description: d.DimensionCaption, Type: batch.Type{Kind: batch.Text}, Key: !c.captions, SourceType: lowest.Level,
	})
	return nil
}

// measureKinds goes by OLE DB's numbers and by BW's dictionary types. What it lacks is text.
var measureKinds = map[batch.Kind][]string{
	batch.Int64:       {"2", "3", "16", "17", "18", "19", "20", "INT1", "INT2", "INT4", "INT8"},
	batch.Float64:     {"4", "5", "FLTP"},
	batch.DecimalText: {"6", "14", "21", "131", "139", "CURR", "QUAN", "DEC", "D16D", "D16R", "D34D", "D34R"},
}

func (c *cube) addMeasure(r row, bw bool) {
	field := batch.Field{Name: lastSegment(r.Measure), Description: r.MeasureCaption, Type: batch.Type{Kind: batch.Text}, SourceType: r.DataType}
	for kind, types := range measureKinds {
		if slices.Contains(types, r.DataType) {
			field.Kind = kind
		}
	}
	field.Measure = field.Kind.IsNumber() && (r.Aggregator == sumAggregator || r.Aggregator == countAggregator)
	m := measure{name: r.Measure, column: len(c.schema.Fields), additive: field.Measure, hasUnit: bw && field.Kind.IsNumber() && field.Kind != batch.Int64}
	c.measures = append(c.measures, m)
	name := c.addField(field)
	if m.hasUnit {
		unit := c.addField(batch.Field{Name: name + "_UNIT", Description: "Currency or unit of " + cmp.Or(r.MeasureCaption, name), Type: batch.Type{Kind: batch.Text}})
		c.schema.Fields[m.column].Unit = unit
	}
}

// addField returns the name that the field got, which no earlier one has.
func (c *cube) addField(field batch.Field) string {
	for stem, n := field.Name, 2; slices.ContainsFunc(c.schema.Fields, func(f batch.Field) bool { return strings.EqualFold(f.Name, field.Name) }); n++ {
		field.Name = fmt.Sprintf("%s_%d", stem, n)
	}
	c.schema.Fields = append(c.schema.Fields, field)
	return field.Name
}
