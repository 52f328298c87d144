package service

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
)

// A viewer sees states, counts, times and whose fault it was. The functions here take out the rest.

func seesData(ctx context.Context, spec api.PipelineSpec) bool {
	return accessOf(ctx).On(auth.Operator, spec.Connections()...)
}

func shownEach[T any](ctx context.Context, items []T, shown func(context.Context, T) T) []T {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = shown(ctx, item)
	}
	return items
}

func shownOverview(ctx context.Context, o api.Overview) api.Overview {
	for _, runs := range []*[]api.Run{&o.Active, &o.Failed, &o.Recent} {
		*runs = shownEach(ctx, *runs, shownRun)
	}
	if !accessOf(ctx).Everywhere(auth.Operator) {
		// A standing does not say on which connections it lies.
		for _, p := range slices.Concat(o.Watch, o.Upcoming) {
			hidePosition(p.Checkpoint)
		}
	}
	return o
}

func shownPipeline(ctx context.Context, p api.Pipeline) api.Pipeline {
	// A pause and a position come from a run, perhaps of a version with other connections.
	whole := seesData(ctx, p.Spec) && (p.LastRun == nil || seesData(ctx, p.LastRun.Spec))
	if !whole {
		p.Paused, p.PausedBy = hidden(p.Paused), hiddenFailure(p.PausedBy)
		hidePosition(p.Checkpoint)
	}
	if p.LastRun != nil && readRuns.onSpec(ctx, p.LastRun.Spec) == nil {
		p.LastRun = new(shownRun(ctx, *p.LastRun))
	} else {
		p.LastRun = nil
	}
	p.Spec = shownSpec(ctx, p.Spec)
	return p
}

func hidePosition(checkpoint *api.Checkpoint) {
	if checkpoint != nil {
		checkpoint.Position = ""
	}
}

func shownRun(ctx context.Context, run api.Run) api.Run {
	if seesData(ctx, run.Spec) {
		return run
	}
	run.Spec, run.Failure = shownSpec(ctx, run.Spec), hiddenFailure(run.Failure)
	if whole := run.Receipt; whole != nil {
		// The names of files can hold the values that they are partitioned by.
		run.Receipt = &api.Receipt{
			Read: whole.Read, Filtered: whole.Filtered, Rejected: whole.Rejected, Written: whole.Written,
			SourceCount: whole.SourceCount, Checks: []api.Check{},
		}
		if whole.ReadBack != nil {
			run.Receipt.ReadBack = &api.Count{Rows: whole.ReadBack.Rows}
		}
		for _, check := range whole.Checks {
			run.Receipt.Checks = append(run.Receipt.Checks, api.Check{Name: check.Name, Result: check.Result})
		}
	}
	return run
}

// shownSpec keeps the names of objects and columns, and hides whatever can hold a value.
func shownSpec(ctx context.Context, spec api.PipelineSpec) api.PipelineSpec {
	if seesData(ctx, spec) {
		return spec
	}
	spec.Where = hidden(spec.Where)
	spec.From.Options, spec.To.Options = hiddenValues(spec.From.Options, hidden), hiddenValues(spec.To.Options, hidden)
	if items := spec.From.Items; items != nil {
		spec.From.Items = &api.Items{Object: items.Object, On: items.On, Options: hiddenValues(items.Options, hidden)}
	}
	spec.To.Mapping = hiddenValues(spec.To.Mapping, func(source api.FieldSource) api.FieldSource {
		return api.FieldSource{Column: source.Column, Constant: hidden(source.Constant), Expression: hidden(source.Expression)}
	})
	spec.Steps = shownEach(ctx, spec.Steps, func(_ context.Context, step api.Step) api.Step {
		step.Filter, step.Compute, step.Constant = hidden(step.Filter), hidden(step.Compute), hiddenValues(step.Constant, hidden)
		return step
	})
	for _, actions := range []*[]api.Action{&spec.Before, &spec.After} {
		*actions = shownEach(ctx, *actions, func(_ context.Context, action api.Action) api.Action {
			action.Parameter = hidden(action.Parameter)
			return action
		})
	}
	return spec
}

func hidden(text string) string {
	if text == "" {
		return ""
	}
	return api.Hidden
}

func hiddenValues[M ~map[string]V, V any](values M, hide func(V) V) M {
	if values == nil {
		return nil
	}
	shown := make(M, len(values))
	for name, value := range values {
		shown[name] = hide(value)
	}
	return shown
}

func hiddenFailure(failure *api.Failure) *api.Failure {
	if failure == nil {
		return nil
	}
	return &api.Failure{Detail: api.Hidden, Origin: failure.Origin, Advice: "An operator can read the cause."}
}

// shownError hides a fault in the data, which describing a file or a topic can meet and quote.
func shownError(ctx context.Context, connection string, err error) error {
	if fault, ok := errors.AsType[*connector.Error](err); ok && fault.Origin == connector.InData && !accessOf(ctx).On(auth.Operator, connection) {
		return blamed(connector.InData, NewProblem(http.StatusUnprocessableEntity, "something in the data keeps the object from being read", "An operator can see what it is."))
	}
	return err
}

func withoutText(err error) error {
	problem := Problem(err)
	problem.Failure = *hiddenFailure(&problem.Failure)
	return problem
}
