package console

import (
	"net/http"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
	"github.com/spile-hq/spile/views/ui"
)

// templateGenerate fills the editor from the table of message types, and saves nothing.
func (c *console) templateGenerate(w http.ResponseWriter, r *http.Request) error {
	editor := views.ReadTemplateEditor(r.PostForm)
	generated, err := c.service.GenerateTemplates(r.Context(), api.MessageTypes{Table: editor.Types})
	if err != nil {
		editor.Problem = c.problem(r, err)
		return show(w, r, editor.Draw())
	}
	editor.Generated = generated.Templates
	chosen := slices.IndexFunc(editor.Generated, func(t api.MessageTemplate) bool { return t.Root == r.PostForm.Get("root") })
	if len(editor.Generated) == 1 {
		chosen = 0
	}
	if chosen >= 0 {
		editor.Template = editor.Generated[chosen].Template
	}
	return show(w, r, editor.Draw())
}

// messagesPreview shows a form's first messages. A half-typed template is no failure of the request.
func (c *console) messagesPreview(w http.ResponseWriter, r *http.Request) error {
	systems, err := c.systems(r.Context())
	if err != nil {
		return err
	}
	spec := readSpec(r, systems, api.PipelineSpec{})
	var problem *api.Problem
	if spec.Steps, problem = views.ReadSteps(r.PostForm, nil); problem != nil {
		return show(w, r, ui.Failure(problem.Failure))
	}
	preview, err := c.service.PreviewMessages(r.Context(), api.MessagePreviewRequest{Spec: spec})
	if err != nil {
		return show(w, r, ui.Failure(c.problem(r, err).Failure))
	}
	return show(w, r, views.MessagePreview(preview, views.ReadTemplateEditor(r.PostForm).Template))
}

// readItems lays the form's fields over the items of a source, whose options it has no fields for.
func readItems(r *http.Request, stored *api.Items) *api.Items {
	items := api.Items{Object: strings.TrimSpace(r.PostForm.Get("from.items.object")), On: commaList(r.PostForm.Get("from.items.on"))}
	if items.Object == "" {
		return nil
	}
	if stored != nil && stored.Object == items.Object {
		items.Options = stored.Options
	}
	return &items
}
