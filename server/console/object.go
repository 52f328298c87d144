package console

import (
	"net/http"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
)

func objectShow(w http.ResponseWriter, r *http.Request) error {
	request := views.ReadPreview(r.Form)
	// A preview would call the function, which nobody has asked for yet.
	if name, ok := strings.CutPrefix(request.Object, views.FunctionPrefix); ok && len(request.Options) == 0 {
		return redirect(w, r, views.FunctionURL(api.FunctionRef{Connection: request.Connection, Function: name}))
	}
	if name, ok := strings.CutPrefix(request.Object, views.ChainPrefix); ok {
		return redirect(w, r, views.ChainURL(api.ChainRunRef{ChainRef: api.ChainRef{Connection: request.Connection, Chain: name}}))
	}
	return show(w, r, views.Object(request))
}

func (c *console) objectDetails(w http.ResponseWriter, r *http.Request) error {
	ctx, request := r.Context(), views.ReadPreview(r.Form)
	systems, err := c.systems(ctx)
	if err != nil {
		return err
	}
	object, err := c.service.Outline(ctx, request.Subject)
	if err != nil {
		problem := c.problem(r, err)
		return render(w, r, problem.Status, views.ObjectProblem(request, systems, problem))
	}
	pipelines, err := c.service.Pipelines(ctx, api.PipelineQuery{Connection: request.Connection, Object: object.Object})
	if err != nil {
		return err
	}
	return show(w, r, views.ObjectDetails(views.ObjectPage{Request: request, Object: object, Systems: systems, Pipelines: pipelines.Items}))
}

func (c *console) objectSections(w http.ResponseWriter, r *http.Request) error {
	request := views.ReadPreview(r.Form)
	sections, err := c.service.Sections(r.Context(), request.Subject)
	if err != nil {
		problem := c.problem(r, err)
		return render(w, r, problem.Status, views.SectionsProblem(request, problem))
	}
	return show(w, r, views.Sections(request.Connection, sections))
}

func (c *console) objectPreview(w http.ResponseWriter, r *http.Request) error {
	request, start := views.ReadPreview(r.Form), time.Now()
	// The filter and the columns then survive a reload, and can be shared as a link.
	w.Header().Set("HX-Replace-Url", views.ObjectURL(request))
	preview, err := c.service.Preview(r.Context(), request)
	if err != nil {
		problem := c.problem(r, err)
		return render(w, r, problem.Status, views.PreviewProblem(request, problem))
	}
	return show(w, r, views.Preview(request, preview, time.Since(start)))
}

func (c *console) objectSchema(w http.ResponseWriter, r *http.Request) error {
	file, err := c.service.Schema(r.Context(), api.SchemaRequest{Subject: views.ReadPreview(r.Form).Subject, Format: r.Form.Get("format")})
	return sendFile(w, file, err)
}

func extractRequest(r *http.Request) api.ExtractRequest {
	shown := views.ReadPreview(r.Form)
	return api.ExtractRequest{
		Subject: shown.Subject, Columns: shown.Columns, Where: shown.Where, Format: r.Form.Get("format"),
		To: r.Form.Get("to"), Target: strings.TrimSpace(r.Form.Get("target")), DryRun: r.Form.Get("dry_run") == "true",
	}
}

func (c *console) objectExtract(w http.ResponseWriter, r *http.Request) error {
	request := extractRequest(r)
	run, err := c.service.Extract(r.Context(), request, "")
	if err != nil {
		problem := c.problem(r, err)
		return render(w, r, problem.Status, views.ExtractProblem(views.ReadPreview(r.Form), request, problem))
	}
	return redirect(w, r, views.RunURL(run.ID))
}
