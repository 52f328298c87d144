// Package dso reads BW's DataStore objects, classic and advanced, through their generated tables or a BAPI.
package dso

import (
	"context"
	"errors"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/bw/provider"
	"github.com/spile-hq/spile/server/sap/recent"
	"github.com/spile-hq/spile/server/source/table"
	"github.com/spile-hq/spile/server/source/warehouse"
)

const kindName = "dso"

// Kind declares the source.
var Kind = connector.SourceKind{
	System: "sap", Kind: kindName, Title: "DataStore objects", Options: append([]connector.Option{warehouse.RouteOption, table.StoredAmountsOption}, table.Options...),
	New: func(system connector.System) connector.Source {
		w := warehouse.New(system)
		return &source{warehouse: w, tables: w.Tables, catalog: w.Catalog}
	},
}

type source struct {
	warehouse *warehouse.Warehouse
	tables    *table.Tables
	catalog   *bw.Catalog
	dsos      recent.Cache[bw.DSO]
}

func entryOf(dso bw.DSO, areas bw.Areas) connector.Entry {
	entry := connector.Entry{Object: connector.Object{Kind: kindName, Name: dso.Name}, Description: dso.Text, Class: "DSO", Path: areas.Path(dso.InfoArea)}
	if dso.Advanced {
		entry.Class = "aDSO"
	}
	return entry
}

func (s *source) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	dsos, err := s.catalog.DSOs(ctx, pattern)
	if err != nil {
		return err
	}
	areas, err := s.catalog.Areas(ctx)
	if err != nil {
		return err
	}
	for _, dso := range dsos {
		if err := yield(entryOf(dso, areas)); err != nil {
			return err
		}
	}
	return nil
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	found, err := s.find(ctx, subject)
	if err != nil {
		return nil, err
	}
	schema, err := s.tables.Schema(ctx, &found.Object.Object, subject)
	if err != nil {
		return nil, err
	}
	properties := []api.Property{{Name: "Model", Value: string(found.dso.Model)}, {Name: "InfoArea", Value: found.dso.InfoArea}}
	properties = slices.Concat(properties, found.route.Properties(found.Table.Name, provider.DSOFunction), table.Properties(found.Table))
	return &connector.Description{
		Entry: found.Entry, Schema: schema, Properties: warehouse.Known(properties), OwnDeltas: found.dso.Advanced && found.dso.Model == bw.Standard,
	}, nil
}

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	found, err := s.find(ctx, request.Subject)
	if err != nil {
		return nil, err
	}
	if request.Delta {
		return s.planDelta(ctx, found.dso, &found.Object.Object, request)
	}
	return found.route.Plan(provider.DSOFunction,
		func() (*connector.Plan, error) { return s.tables.Plan(ctx, &found.Object.Object, request) },
		func() (*connector.Plan, error) { return s.warehouse.PlanDSO(ctx, found.dso, found.Object, request) })
}

// Sections implements connector.Detailer. The fields link their InfoObjects themselves.
func (s *source) Sections(ctx context.Context, object connector.Object) ([]api.Section, error) {
	dso, err := s.dso(ctx, object.Name)
	return warehouse.NavigationSections(dso.Navigation), err
}

// Now implements connector.Clock.
func (s *source) Now(ctx context.Context, subject connector.Subject) (connector.SourceTime, error) {
	return s.tables.Now(ctx, subject)
}

func (s *source) dso(ctx context.Context, name string) (bw.DSO, error) {
	return s.dsos.Current(ctx, name, func() (bw.DSO, error) { return s.catalog.DSO(ctx, name) })
}

// object is a DataStore object with the routes by which it can be read.
type object struct {
	*warehouse.Object
	dso   bw.DSO
	route warehouse.Route
}

func (s *source) find(ctx context.Context, subject connector.Subject) (*object, error) {
	dso, err := s.dso(ctx, subject.Object.Name)
	if err != nil {
		return nil, err
	}
	found := &object{dso: dso, route: warehouse.RouteOf(subject.Options)}
	if dso.Advanced && found.route == warehouse.ByFunction {
		refusal := connector.Invalid("%s is an aDSO, which %s cannot read", dso.Name, provider.DSOFunction)
		refusal.Advice = "Read it as cube:" + dso.Name + ", which needs no right to read tables either."
		return nil, refusal
	} else if dso.Advanced {
		found.route = warehouse.ByTable
	}
	areas, err := s.catalog.Areas(ctx)
	if err != nil {
		return nil, err
	}
	// Both routes take their columns from the dictionary, which any user may ask, so that they agree.
	content, err := s.catalog.Content(ctx, dso)
	if errors.Is(err, bw.ErrNoTable) && found.route != warehouse.ByTable {
		found.route = warehouse.ByFunction
		found.Object, err = s.warehouse.Assemble(ctx, entryOf(dso, areas), dso.InfoObjects, dso.UniqueKey())
		return found, err
	} else if err != nil {
		return nil, err
	}
	infoObjects, err := s.catalog.Fields(ctx, dso, content, s.warehouse.Parallel)
	found.Object = warehouse.NewObject(entryOf(dso, areas), content, infoObjects)
	return found, err
}
