// Package dso reads BW's DataStore objects, classic and advanced, through their generated tables.
package dso

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/recent"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/source/table"
)

const kindName = "dso"

// Kind declares the source.
var Kind = connector.SourceKind{
	System: "sap", Kind: kindName, Title: "DataStore objects", Options: table.Options,
	New: func(system connector.System) connector.Source {
		sap, tables := system.(*sapsystem.System), table.NewTables(system)
		return &source{tables: tables, catalog: bw.NewCatalog(sap.RFC(), tables.Reader, tables.Language), parallel: sap.MaxCalls()}
	},
}

type source struct {
	tables   *table.Tables
	catalog  *bw.Catalog
	parallel int
	dsos     recent.Cache[bw.DSO]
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
	dso, object, err := s.find(ctx, subject.Object.Name)
	if err != nil {
		return nil, err
	}
	schema, err := s.tables.Schema(ctx, object, subject)
	if err != nil {
		return nil, err
	}
	properties := []api.Property{{Name: "Model", Value: string(dso.Model)}, {Name: "InfoArea", Value: dso.InfoArea}, {Name: "Read from", Value: object.Table.Name}}
	properties = slices.DeleteFunc(append(properties, table.Properties(object.Table)...), func(p api.Property) bool { return p.Value == "" })
	return &connector.Description{Entry: object.Entry, Schema: schema, Properties: properties}, nil
}

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	dso, object, err := s.find(ctx, request.Object.Name)
	if err != nil {
		return nil, err
	}
	if request.Delta {
		return s.planDelta(ctx, dso, object, request)
	}
	return s.tables.Plan(ctx, object, request)
}

// Now implements connector.Clock.
func (s *source) Now(ctx context.Context, subject connector.Subject) (connector.SourceTime, error) {
	return s.tables.Now(ctx, subject)
}

func (s *source) find(ctx context.Context, name string) (bw.DSO, *table.Object, error) {
	dso, err := s.dsos.Current(ctx, name, func() (bw.DSO, error) { return s.catalog.DSO(ctx, name) })
	if err != nil {
		return dso, nil, err
	}
	content, err := s.catalog.Content(ctx, dso)
	if err != nil {
		return dso, nil, err
	}
	infoObjects, err := s.catalog.Fields(ctx, dso, content, s.parallel)
	if err != nil {
		return dso, nil, err
	}
	areas, err := s.catalog.Areas(ctx)
	return dso, &table.Object{Entry: entryOf(dso, areas), Table: content, Details: table.DetailsOf(infoObjects)}, err
}
