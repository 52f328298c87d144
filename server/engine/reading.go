package engine

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/delta"
	"github.com/spile-hq/spile/server/engine/items"
	"github.com/spile-hq/spile/server/engine/steps"
)

// reading is a source's plan with what the engine must do to its batches.
type reading struct {
	object connector.Object
	source connector.Source
	plan   *connector.Plan
	// schema describes the chosen columns, and columns finds them in the plan's batches.
	schema  *batch.Schema
	columns []int
	// residual is nil if the source applies all that it was given.
	residual *filter.Matcher
	// changes is nil unless the rows are changes.
	changes *changes
	// steps is nil without any. With them, schema describes their result.
	steps *steps.Program
}

// prepare completes the request from the pipeline's settings and has the source plan it.
func prepare(ctx context.Context, from *connector.Link, spec api.PipelineSpec, request connector.ReadRequest) (*reading, error) {
	return prepareTracked(ctx, from, spec, request, delta.Request{})
}

// prepareTracked is prepare for a run. tracking holds what a delta method needs of the run.
func prepareTracked(ctx context.Context, from *connector.Link, spec api.PipelineSpec, request connector.ReadRequest, tracking delta.Request) (*reading, error) {
	if err := checkSettings(spec); err != nil {
		return nil, err
	}
	source, subject, err := items.Subject(from, spec)
	if err != nil {
		return nil, err
	}
	description, err := connector.DescribeAt(ctx, source, subject, request.Position)
	if err != nil {
		return nil, blame(err, connector.InSource)
	}
	if description.NoData != "" {
		return nil, connector.NoData(subject.Object, description.NoData)
	}
	chosen, err := choose(description.Schema, spec)
	if err != nil {
		return nil, err
	}
	request.Subject, request.Key, request.Where = subject, chosen.key, chosen.where
	request.Columns = union(chosen.columns, filter.Fields(chosen.where))
	var beyondKey filter.Expr
	if request.Delta {
		request.Where, beyondKey = splitOnKey(chosen.where, chosen.key)
	}
	r := &reading{object: subject.Object, source: source}
	if spec.Delta != nil && !request.Preview {
		if err := delta.Fits(*spec.Delta, description.Schema, chosen.key); err != nil {
			return nil, err
		}
	}
	if request.Delta && spec.Delta != nil {
		tracking.Settings, tracking.Source, tracking.Schema = *spec.Delta, source, description.Schema
		tracking.Read, tracking.BeyondKey, tracking.Chosen = request, beyondKey, chosen.columns
		r.plan, err = delta.Plan(ctx, tracking)
	} else {
		r.plan, err = source.Plan(ctx, request)
	}
	if err != nil {
		return nil, blame(err, connector.InSource)
	}
	if request.Delta {
		if r.changes, err = newChanges(r.plan, request, spec, beyondKey); err != nil {
			return nil, err
		}
		chosen.columns = append(chosen.columns, batch.OpColumn)
	}
	if r.columns, err = positions(r.plan.Schema, chosen.columns); err != nil {
		return nil, err
	}
	r.schema = r.plan.Schema.Project(r.columns)
	r.schema.Additive = r.changes != nil && r.changes.additive
	chosen.markKey(r.schema)
	r.residual, err = newCondition(r.plan.Residual, r.plan.Schema)
	return r, err
}

// sift takes a batch over and returns the rows that pass the conditions, with only the faults that matter.
func (r *reading) sift(b *batch.Batch) *batch.Batch {
	b.Faults = slices.DeleteFunc(b.Faults, func(fault batch.Fault) bool {
		return !slices.Contains(r.columns, fault.Column) && !r.residual.Reads(fault.Column) &&
			(r.changes == nil || !r.changes.condition.Reads(fault.Column))
	})
	if r.residual != nil {
		b = b.Keep(r.residual.Passes(b))
	}
	if r.changes != nil {
		b = r.changes.sift(b)
		r.changes.excuse(b)
	}
	return b
}
