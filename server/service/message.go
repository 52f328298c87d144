package service

import (
	"context"
	"errors"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/sap/message"
	"github.com/spile-hq/spile/server/sap/st"
)

// GenerateTemplates returns a template for each row of a table of message types.
func (s *Service) GenerateTemplates(ctx context.Context, request api.MessageTypes) (generated api.MessageTemplates, err error) {
	if err := generateTemplates.somewhere(ctx); err != nil {
		return generated, err
	}
	types, err := message.ParseTypes(request.Table)
	if err != nil {
		return generated, invalid("table", "%s", err)
	}
	for _, t := range types {
		generated.Templates = append(generated.Templates, api.MessageTemplate{Root: t.Root, Namespace: t.Namespace, Template: t.Template()})
	}
	return generated, nil
}

// PreviewMessages renders the first messages of a pipeline, saved or not. A fault in the template is
// part of the answer, and one that needs no data is found without asking the source.
func (s *Service) PreviewMessages(ctx context.Context, request api.MessagePreviewRequest) (api.MessagePreview, error) {
	if err := previewObject.on(ctx, request.Spec.From.Connection); err != nil {
		return api.MessagePreview{}, err
	}
	preview, err := s.previewMessages(ctx, request.Spec)
	fault, inTemplate := errors.AsType[*st.Error](err)
	if _, inData := errors.AsType[*st.ValueError](err); inTemplate && !inData {
		preview.Fault = &api.TemplateFault{Line: fault.Template.Line, Column: fault.Template.Column, Message: fault.Err.Error()}
		return preview, nil
	}
	return preview, atStep(err)
}

func (s *Service) previewMessages(ctx context.Context, spec api.PipelineSpec) (preview api.MessagePreview, err error) {
	layout, err := message.LayoutOf(spec.To.Options)
	if err != nil {
		return preview, err
	}
	limit, err := s.allowPreview(ctx, spec, api.MaxPreviewRows)
	if err != nil {
		return preview, err
	}
	var notes []string
	rows, err := ask(ctx, s, spec.From.Connection, func(ctx context.Context, link *connector.Link) (rows *batch.Batch, err error) {
		rows, notes, err = engine.FirstRows(ctx, link, spec, limit, s.store.HashKey)
		return rows, err
	})
	if err != nil {
		return preview, err
	}
	defer rows.Release()
	preview, err = message.Preview(ctx, layout, rows, rows.Len() == limit)
	preview.Notes = append(preview.Notes, notes...)
	return preview, err
}
