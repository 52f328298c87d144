package console

import (
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
)

// mappingDraw draws the mapping editor for a pipeline's form as it stands, and saves nothing.
func (c *console) mappingDraw(w http.ResponseWriter, r *http.Request) error {
	systems, err := c.systems(r.Context())
	if err != nil {
		return err
	}
	spec := readSpec(r, systems, api.PipelineSpec{})
	editor := views.MappingEditor{To: spec.To, Form: r.PostForm}
	// A half-typed destination has no fields to show, but must not cost the mapping typed so far.
	switch fixed, err := c.service.HasFixedFields(r.Context(), spec.To); {
	case !fixed && (err == nil || len(spec.To.Mapping)+len(spec.To.Ignore) == 0):
		return show(w, r, views.NoMapping())
	case err != nil:
		editor.Problem = c.problem(r, err)
		return show(w, r, editor.Draw())
	}
	if spec.Steps, editor.Problem = views.ReadSteps(r.PostForm, nil); editor.Problem != nil {
		return show(w, r, editor.Draw())
	}
	review, err := c.service.ReviewMapping(r.Context(), api.PipelinePreviewRequest{Spec: spec, Limit: stepsPreviewRows})
	if field := r.PostForm.Get("accept"); field != "" && err == nil {
		spec.To = views.AcceptProposals(spec.To, review, field)
		review, err = c.service.ReviewMapping(r.Context(), api.PipelinePreviewRequest{Spec: spec, Limit: stepsPreviewRows})
	}
	if editor.To = spec.To; err != nil {
		editor.Problem = c.problem(r, err)
	} else {
		editor.Review = &review
	}
	return show(w, r, editor.Draw())
}
