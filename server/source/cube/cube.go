// Package cube reads InfoCubes and BW's other InfoProviders, as one row for each combination of their characteristics.
package cube

import (
	"cmp"
	"context"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/bw/provider"
	"github.com/spile-hq/spile/server/sap/recent"
	"github.com/spile-hq/spile/server/source/table"
	"github.com/spile-hq/spile/server/source/warehouse"
)

const kindName = "cube"

// Kind declares the source.
var Kind = connector.SourceKind{
	System: "sap", Kind: kindName, Title: "InfoCubes", Options: table.PagedOptions,
	New: func(system connector.System) connector.Source { return &source{Warehouse: warehouse.New(system)} },
}

type source struct {
	*warehouse.Warehouse
	cubes recent.Cache[bw.Cube]
}

func entryOf(cube bw.Cube, areas bw.Areas) connector.Entry {
	return connector.Entry{Object: connector.Object{Kind: kindName, Name: cube.Name}, Description: cube.Text, Class: cube.Class, Path: areas.Path(cube.InfoArea)}
}

func (s *source) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	cubes, err := s.Catalog.Cubes(ctx, pattern)
	if err != nil || len(cubes) == 0 {
		return err
	}
	areas, err := s.Catalog.Areas(ctx)
	if err != nil {
		return err
	}
	for _, cube := range cubes {
		if err := yield(entryOf(cube, areas)); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	cube, object, err := s.find(ctx, subject.Object.Name)
	if err != nil {
		return nil, err
	}
	schema, err := s.Tables.Schema(ctx, &object.Object, subject)
	properties := []api.Property{
		{Name: "InfoArea", Value: cube.InfoArea}, {Name: "Read from", Value: provider.InfoProviderFunction},
		{Name: "A row is", Value: "One combination of all characteristics, aggregated over the requests"},
	}
	return &connector.Description{Entry: object.Entry, Schema: schema, Properties: warehouse.Known(properties)}, err
}

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	_, object, err := s.find(ctx, request.Object.Name)
	if err != nil {
		return nil, err
	}
	for _, field := range object.Table.Fields {
		wanted := len(request.Columns) == 0 || slices.Contains(request.Columns, field.Name)
		if err := check(object.InfoObjects[field.Name], wanted && request.Amounts != batch.Stored); err != nil {
			return nil, err
		}
	}
	return s.PlanInfoProvider(ctx, object, request, "")
}

// check refuses a key figure whose rows would mislead.
func check(object *bw.InfoObject, asBusinessAmount bool) error {
	var refusal *connector.Error
	switch {
	case !object.IsKeyFigure():
		return nil
	case object.NonCumulative:
		refusal = connector.Invalid("key figure %s is non-cumulative: BW works it out in a query, and the provider's rows do not add up to it", object.Name)
	case !provider.Aggregates(object.Aggregation):
		refusal = connector.Invalid("key figure %s has the aggregation %q, so its requests cannot be combined", object.Name, object.Aggregation)
	case asBusinessAmount && object.KeyFigureType == "AMO" && object.DataType != "CURR":
		refusal = connector.Invalid("key figure %s is an amount of type %s, whose decimal point cannot be moved exactly", object.Name, object.DataType)
		refusal.Choices = []connector.Choice{{Label: "Take the amounts as SAP stores them", Amounts: string(batch.Stored)}}
		return refusal
	default:
		return nil
	}
	refusal.Advice = "Read it through a BW query, an Open Hub destination or ODP."
	return refusal
}

// Sections implements connector.Detailer.
func (s *source) Sections(ctx context.Context, object connector.Object) ([]api.Section, error) {
	cube, err := s.cube(ctx, object.Name)
	dimensions := api.Section{Title: "Dimensions", Columns: []string{"Dimension", "InfoObject"}}
	for _, dimension := range cube.Dimensions {
		for _, name := range dimension.InfoObjects {
			dimensions.Rows = append(dimensions.Rows, []api.Fact{{Text: cmp.Or(dimension.Text, dimension.Name)}, warehouse.Link(name)})
		}
	}
	sections := warehouse.NavigationSections(cube.Navigation)
	if len(dimensions.Rows) > 0 {
		sections = slices.Insert(sections, 0, dimensions)
	}
	return sections, err
}

// Now implements connector.Clock.
func (s *source) Now(ctx context.Context, subject connector.Subject) (connector.SourceTime, error) {
	return s.Tables.Now(ctx, subject)
}

func (s *source) cube(ctx context.Context, name string) (bw.Cube, error) {
	return s.cubes.Current(ctx, name, func() (bw.Cube, error) { return s.Catalog.Cube(ctx, name) })
}

func (s *source) find(ctx context.Context, name string) (bw.Cube, *warehouse.Object, error) {
	cube, err := s.cube(ctx, name)
	if err != nil {
		return cube, nil, err
	}
	objects, err := s.Catalog.FindInfoObjects(ctx, cube.InfoObjects, s.Parallel)
	if err != nil {
		return cube, nil, err
	}
	// Without its currency or unit, a key figure would be added up across them.
	var units []string
	for _, object := range objects {
		if object.Unit != "" && !slices.Contains(cube.InfoObjects, object.Unit) && !slices.Contains(units, object.Unit) {
			units = append(units, object.Unit)
		}
	}
	missing, err := s.Catalog.FindInfoObjects(ctx, units, s.Parallel)
	if err != nil {
		return cube, nil, err
	}
	isKey := func(o *bw.InfoObject) bool { return !o.IsKeyFigure() }
	keyFigures := slices.DeleteFunc(slices.Clone(objects), isKey)
	characteristics := slices.DeleteFunc(objects, (*bw.InfoObject).IsKeyFigure)
	areas, err := s.Catalog.Areas(ctx)
	if err != nil {
		return cube, nil, err
	}
	object, err := s.AssembleOf(ctx, entryOf(cube, areas), slices.Concat(characteristics, missing, keyFigures), isKey)
	return cube, object, err
}
