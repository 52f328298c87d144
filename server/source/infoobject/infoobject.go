// Package infoobject describes BW's InfoObjects, and reads the attributes and texts of characteristics.
package infoobject

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/bw/provider"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/source/table"
	"github.com/spile-hq/spile/server/source/warehouse"
)

const (
	kindName       = "infoobject"
	dataOption     = "data"
	languageOption = "language"
	keyDateOption  = "key_date"

	attributes = "attributes"
	texts      = "texts"
	today      = "today"
)

// Kind declares the source.
var Kind = connector.SourceKind{
	System: "sap", Kind: kindName, Title: "InfoObjects",
	Options: append([]connector.Option{
		{Name: dataOption, Label: "Master data", Type: connector.ChoiceOption, Choices: []string{attributes, texts}, Defining: true,
			Help: "By default the attributes, or the texts if it has no attributes."},
		{Name: languageOption, Label: "Language of the texts", Type: connector.TextOption, Defining: true, Help: "Such as EN. By default, all."},
		{Name: keyDateOption, Label: "Key date", Type: connector.TextOption, Defining: true,
			Help: "A day such as 2026-12-31, or today, for the values that are valid then. By default, every period is a row."},
		warehouse.RouteOption, table.StoredAmountsOption,
	}, table.Options...),
	New: func(system connector.System) connector.Source { return &source{warehouse.New(system)} },
}

type source struct{ *warehouse.Warehouse }

func entryOf(object *bw.InfoObject) connector.Entry {
	return connector.Entry{Object: connector.Object{Kind: kindName, Name: object.Name}, Description: object.Text, Class: object.Class()}
}

func (s *source) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	objects, err := s.Catalog.InfoObjects(ctx, pattern)
	for _, object := range objects {
		if err := yield(entryOf(object)); err != nil {
			return err
		}
	}
	return err
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	data, err := s.find(ctx, subject)
	if err != nil {
		return nil, err
	}
	description := &connector.Description{Entry: entryOf(data.infoObject), NoData: data.none, Schema: &batch.Schema{Name: data.infoObject.Name}}
	if description.Properties, err = s.properties(ctx, data); err != nil || data.none != "" {
		return description, err
	}
	description.Schema, err = s.Tables.Schema(ctx, &data.shown().Object, subject)
	return description, err
}

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	data, err := s.find(ctx, request.Subject)
	switch {
	case err != nil:
		return nil, err
	case data.none != "":
		return nil, connector.NoData(request.Object, data.none)
	}
	day, err := s.keyDate(ctx, data, request.Subject)
	if err != nil {
		return nil, err
	}
	shown := data.shown()
	return data.route.Plan(provider.InfoProviderFunction, func() (*connector.Plan, error) {
		request := request
		if len(request.Columns) == 0 {
			schema, err := s.Tables.Schema(ctx, &shown.Object, request.Subject)
			if err != nil {
				return nil, err
			}
			request.Columns = schema.Names()
		}
		// The conditions leave one row for each value of the hidden part of the key.
		request.Columns, request.Key = slices.Concat(request.Columns, data.hidden), slices.Concat(request.Key, data.hidden)
		request.Where = readtable.Both(request.Where, data.condition(day))
		return s.Tables.Plan(ctx, &data.Object.Object, request)
	}, func() (*connector.Plan, error) {
		if err := data.checkAsProvider(); err != nil {
			return nil, err
		}
		return s.PlanInfoProvider(ctx, shown, request, day)
	})
}

// Now implements connector.Clock.
func (s *source) Now(ctx context.Context, subject connector.Subject) (connector.SourceTime, error) {
	return s.Tables.Now(ctx, subject)
}
