package console

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/views"
)

// pipelineNew starts from the service's proposal if the address names an object.
func (c *console) pipelineNew(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.MayAddPipelines(r.Context()); err != nil {
		return err
	}
	systems, err := c.systems(r.Context())
	if err != nil {
		return err
	}
	draft := views.PipelineDraft{Systems: systems}
	draft.Input.Spec.From.Connection, draft.Input.Spec.To.Connection = cmp.Or(systems.Readable()...), cmp.Or(systems.Writable()...)
	if r.Form.Has("object") {
		request := extractRequest(r)
		request.Ongoing = request.To != ""
		proposal, err := c.service.Propose(r.Context(), request)
		if err != nil && request.Target == "" && service.Problem(err).Field == "target" {
			return c.targetChoose(w, r, systems, request.To)
		} else if err != nil {
			return err
		}
		if proposal.Exists {
			return redirect(w, r, views.PipelineURL(proposal.Name)+"/edit")
		}
		draft.Name, draft.Input.Spec, draft.Note = proposal.Name, proposal.Spec, proposal.Note
		draft.Mapped = request.Target != ""
	}
	return show(w, r, views.PipelineForm(draft))
}

func (c *console) pipelineEdit(w http.ResponseWriter, r *http.Request) error {
	pipeline, err := c.service.PipelineToEdit(r.Context(), pathName(r))
	if err != nil {
		return err
	}
	systems, err := c.systems(r.Context())
	if err != nil {
		return err
	}
	input := api.PipelineInput{Spec: pipeline.Spec, Revision: pipeline.Revision}
	return show(w, r, views.PipelineForm(views.PipelineDraft{Name: pipeline.Name, Input: input, Systems: systems}))
}

func (c *console) pipelineSave(w http.ResponseWriter, r *http.Request) error {
	systems, err := c.systems(r.Context())
	if err != nil {
		return err
	}
	// What the form has no field for must survive an edit.
	var stored api.Pipeline
	if pathName(r) != "" {
		if stored, err = c.service.PipelineToEdit(r.Context(), pathName(r)); err != nil {
			return err
		}
	}
	draft := readPipeline(r, systems, stored)
	intent := r.PostForm.Get("intent")
	if intent == "redraw" {
		return show(w, r, views.PipelineForm(draft))
	}
	if draft.Problem != nil {
		return render(w, r, draft.Problem.Status, views.PipelineForm(draft))
	}
	if _, err := c.service.SavePipeline(r.Context(), draft.Name, draft.Input); err != nil {
		draft.Problem = c.problem(r, err)
		return render(w, r, draft.Problem.Status, views.PipelineForm(draft))
	}
	if intent == "dry" {
		r.Form.Set("dry_run", "true")
	}
	if intent == "run" || intent == "dry" {
		return c.startRun(w, r, draft.Name)
	}
	return redirect(w, r, views.PipelineURL(draft.Name))
}

// readPipeline reads the form of a pipeline, which is stored already unless it is new.
func readPipeline(r *http.Request, systems views.Systems, stored api.Pipeline) views.PipelineDraft {
	draft := views.PipelineDraft{
		Name:    cmp.Or(pathName(r), strings.TrimSpace(r.PostForm.Get("name"))),
		Input:   api.PipelineInput{Spec: readSpec(r, systems, stored.Spec), Revision: basedOn(r)},
		Systems: systems,
	}
	draft.Input.Spec, draft.Actions = views.ReadActions(r.PostForm, draft.Input.Spec)
	draft.Steps = views.ReadStepDrafts(r.PostForm)
	draft.Input.Spec.Steps, draft.Problem = views.ReadSteps(r.PostForm, stored.Spec.Steps)
	return draft
}

// readSpec lays the form's fields over a spec.
func readSpec(r *http.Request, systems views.Systems, spec api.PipelineSpec) api.PipelineSpec {
	field := func(name string) string { return strings.TrimSpace(r.PostForm.Get(name)) }
	spec.From.Connection, spec.From.Object = field("from.connection"), field("from.object")
	spec.To.Connection, spec.To.Object, spec.To.Write = field("to.connection"), field("to.object"), field("to.write")
	spec.From.Items = readItems(r, spec.From.Items)
	spec.Columns, spec.Key = commaList(field("columns")), commaList(field("key"))
	spec.Where, spec.Amounts, spec.BadValues = field("where"), field("amounts"), field("bad_values")
	spec.From.Options = systems.SourceOptions(spec.From).Read(r.PostForm)
	spec.To = views.ReadMapping(r.PostForm, spec.To)
	spec.To.Options = views.WithPlainLineEnds(systems.SinkOptions(spec.To).Read(r.PostForm))
	return withChoice(r, readSchedule(r, readChanges(r, spec)))
}

func commaList(text string) []string { return views.Split(text, ",") }
