package console

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views"
)

// readChanges takes only the fields that apply to the chosen mode and method, since those of an
// earlier choice may still be in the form.
func readChanges(r *http.Request, spec api.PipelineSpec) api.PipelineSpec {
	field := func(name string) string { return strings.TrimSpace(r.PostForm.Get(name)) }
	spec.Mode, spec.Images, spec.Delta = field("mode"), "", nil
	switch method := field("delta.method"); {
	case spec.Mode != api.DeltaMode:
	case method == "":
		spec.Images = field("images")
	case method == views.CompareMethod:
		spec.Delta = &api.Delta{Method: method, MaxDeletePercent: percentage(field("delta.max_delete_percent"))}
	default:
		spec.Delta = &api.Delta{Method: method, Columns: commaList(field("delta.columns")), Overlap: field("delta.overlap")}
	}
	return spec
}

// percentage turns what is no whole number into one that the service refuses, not into the default.
func percentage(text string) int {
	n, err := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(text, "%")))
	if text != "" && (err != nil || n == 0) {
		return -1
	}
	return n
}

func readSchedule(r *http.Request, spec api.PipelineSpec) api.PipelineSpec {
	spec.Schedule, spec.TimeZone = r.PostForm.Get("schedule"), r.PostForm.Get("time_zone")
	spec.ScheduleOff = r.PostForm.Get("schedule_off") == "true"
	spec.StartableBy = r.PostForm.Get("startable_by")
	return spec
}

func (c *console) scheduleSwitch(w http.ResponseWriter, r *http.Request) error {
	pipeline, err := c.service.Pipeline(r.Context(), pathName(r))
	if err != nil {
		return err
	}
	pipeline.Spec.ScheduleOff = r.Form.Has("off")
	if _, err := c.service.SavePipeline(r.Context(), pipeline.Name, api.PipelineInput{Spec: pipeline.Spec, Revision: pipeline.Revision}); err != nil {
		return err
	}
	return redirect(w, r, views.PipelineURL(pipeline.Name))
}

func (c *console) subscriptionShow(w http.ResponseWriter, r *http.Request) error {
	subscription, err := c.service.Subscription(r.Context(), pathName(r))
	if err != nil {
		return err
	}
	return show(w, r, views.Subscription(subscription))
}

func (c *console) subscriptionTerminate(w http.ResponseWriter, r *http.Request) error {
	if err := c.service.TerminateSubscription(r.Context(), pathName(r)); err != nil {
		return err
	}
	return redirect(w, r, views.PipelineURL(pathName(r)))
}
