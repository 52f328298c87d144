package service

import (
	"cmp"
	"context"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/format/schema"
	"github.com/spile-hq/spile/server/store"
)

// Object describes an object with its sections, as its system has it now.
func (s *Service) Object(ctx context.Context, subject api.Subject) (api.Object, error) {
	object, err := s.Outline(ctx, subject)
	if err != nil {
		return api.Object{}, err
	}
	object.Sections, err = s.Sections(ctx, subject)
	return object, err
}

// Sections returns the further facts about an object, which can take longer than its fields.
func (s *Service) Sections(ctx context.Context, subject api.Subject) ([]api.Section, error) {
	if err := describeObject.on(ctx, subject.Connection); err != nil {
		return nil, err
	}
	return ask(ctx, s, subject.Connection, func(ctx context.Context, link *connector.Link) ([]api.Section, error) {
		return engine.Sections(ctx, link, subject.From)
	})
}

// Outline is [Service.Object] without the sections.
func (s *Service) Outline(ctx context.Context, subject api.Subject) (api.Object, error) {
	if err := describeObject.on(ctx, subject.Connection); err != nil {
		return api.Object{}, err
	}
	d, err := s.describeAsAsked(ctx, subject)
	if err != nil {
		return api.Object{}, err
	}
	object := api.Object{Properties: d.Properties, NoData: d.NoData, Fields: engine.Fields(d.Schema), Entry: api.Entry{
		Connection: subject.Connection, Object: d.Object.String(), Kind: d.Object.Kind, Name: d.Object.Name,
		Description: d.Description, Class: d.Class,
	}}
	parent := ""
	for _, folder := range d.Path {
		object.Path = append(object.Path, api.Folder{Name: folder.Name, Description: folder.Description, Parent: parent})
		parent = folder.Name
	}
	return object, nil
}

// Schema renders an object's schema in one format.
func (s *Service) Schema(ctx context.Context, request api.SchemaRequest) (api.SchemaFile, error) {
	if err := describeObject.on(ctx, request.Connection); err != nil {
		return api.SchemaFile{}, err
	}
	format, err := schema.Find(request.Format)
	if err != nil {
		return api.SchemaFile{}, at("format", err)
	}
	d, err := s.describeAsAsked(ctx, request.Subject)
	if err != nil {
		return api.SchemaFile{}, err
	}
	if d.NoData != "" {
		return api.SchemaFile{}, at("object", connector.NoData(d.Object, d.NoData))
	}
	content, err := schema.Render(format.Name, d.Schema)
	return api.SchemaFile{Name: nameAfter(d.Object) + format.Ending, ContentType: format.MediaType, Content: content}, err
}

// describeAsAsked keeps a viewer from the options that would show a row as the names of the fields.
func (s *Service) describeAsAsked(ctx context.Context, subject api.Subject) (*connector.Description, error) {
	read := []api.From{subject.From}
	if items := subject.Items; items != nil {
		read = append(read, api.From{Object: items.Object, Options: items.Options})
	}
	return ask(ctx, s, subject.Connection, func(ctx context.Context, link *connector.Link) (*connector.Description, error) {
		for _, from := range read {
			// Describing reports what is wrong with the object or its options.
			if _, checked, err := link.Subject(from, subject.Amounts); err == nil && checked.NamedBy != "" {
				if err := previewObject.require(ctx, accessOf(ctx).On(previewObject.needs, subject.Connection), " to set the option "+checked.NamedBy); err != nil {
					return nil, err
				}
			}
		}
		return engine.Describe(ctx, link, api.PipelineSpec{From: subject.From, Amounts: subject.Amounts})
	})
}

func (s *Service) describe(ctx context.Context, subject api.Subject) (*connector.Description, error) {
	return ask(ctx, s, subject.Connection, func(ctx context.Context, link *connector.Link) (*connector.Description, error) {
		return engine.Describe(ctx, link, api.PipelineSpec{From: subject.From, Amounts: subject.Amounts})
	})
}

// Preview returns the first rows of an object, with the cells marked that a run would refuse.
func (s *Service) Preview(ctx context.Context, request api.PreviewRequest) (api.Preview, error) {
	return s.preview(ctx, api.PipelineSpec{From: request.From, Amounts: request.Amounts, Columns: request.Columns, Where: request.Where}, request.Limit)
}

// allowPreview authorises and records a look at a pipeline's first rows, and returns how many to show.
func (s *Service) allowPreview(ctx context.Context, spec api.PipelineSpec, rows int) (int, error) {
	if err := previewObject.on(ctx, spec.From.Connection); err != nil {
		return 0, err
	}
	limit := cmp.Or(rows, api.DefaultPreviewRows)
	if limit < 1 || limit > api.MaxPreviewRows {
		return 0, invalid("limit", "a preview shows from 1 to %d rows", api.MaxPreviewRows)
	}
	request := api.PreviewRequest{Subject: subjectOf(spec), Columns: spec.Columns, Where: spec.Where, Limit: rows}
	return limit, previewObject.audit(ctx, s.store, request.Connection, store.Details{Preview: &request, Steps: spec.Steps})
}

func (s *Service) preview(ctx context.Context, spec api.PipelineSpec, rows int) (api.Preview, error) {
	limit, err := s.allowPreview(ctx, spec, rows)
	if err != nil {
		return api.Preview{}, err
	}
	preview, err := ask(ctx, s, spec.From.Connection, func(ctx context.Context, link *connector.Link) (*api.Preview, error) {
		return engine.Preview(ctx, link, spec, limit, s.store.HashKey)
	})
	if err != nil {
		return api.Preview{}, err
	}
	return *preview, nil
}
