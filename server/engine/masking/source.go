package masking

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/steps"
)

// source stands between a source and all that read from it.
type source struct {
	connector.Source
	rules *Rules
}

// Wrap implements connector.Masking.
func (r *Rules) Wrap(inner connector.Source) connector.Source {
	if _, rowless := inner.(connector.Scheduler); rowless {
		return inner
	}
	return &source{inner, r}
}

// Unwrap serves [connector.Ability].
func (s *source) Unwrap() connector.Source { return s.Source }

// look returns an object as its source describes it, and its hidden fields.
func (s *source) look(ctx context.Context, subject connector.Subject, position connector.Position) (*connector.Description, hidden, error) {
	lineage := connector.Lineage{Unknown: "objects of this kind do not tell"}
	var err error
	if tracer, ok := s.Source.(connector.Tracer); ok {
		if lineage, err = tracer.Trace(ctx, subject); err != nil {
			return nil, nil, err
		}
	}
	if err := s.rules.admit(subject.Object, lineage); err != nil {
		return nil, nil, err
	}
	description, err := connector.DescribeAt(ctx, s.Source, subject, position)
	if inData(err) || err != nil && s.rules.couldBeEvaded(subject) {
		// A source that finds its fields in the rows can quote them, and which are hidden is not known yet.
		return nil, nil, withhold(subject.Object, err)
	} else if err != nil {
		return nil, nil, err
	}
	if err := s.rules.checkNames(subject, description.Schema); err != nil {
		return nil, nil, err
	}
	fields, err := s.rules.match(subject.Object, description, lineage)
	return description, fields, err
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	return s.DescribeAt(ctx, subject, nil)
}

// DescribeAt implements connector.Learner.
func (s *source) DescribeAt(ctx context.Context, subject connector.Subject, position connector.Position) (*connector.Description, error) {
	description, fields, err := s.look(ctx, subject, position)
	if err != nil || len(fields) == 0 {
		return description, err
	}
	program, err := s.compile(description.Schema, fields, false)
	if err != nil {
		return nil, err
	}
	masked := *description
	masked.Schema = program.Schema
	return &masked, nil
}

// compile returns the steps that hide the fields of a schema. They leave every column in its place.
func (s *source) compile(schema *batch.Schema, fields hidden, additive bool) (*steps.Program, error) {
	seen := *schema
	seen.Additive = seen.Additive || additive
	input := steps.Input{Batches: schema, Schema: &seen, HashKeys: s.rules.keys}
	var list []api.Step
	for i, field := range schema.Fields {
		if input.Columns = append(input.Columns, i); fields.has(field.Name) {
			list = append(list, fields[field.Name].step(field.Name))
		}
	}
	program, err := steps.CompileAll(list, input)
	if err != nil {
		return nil, connector.Invalid("the connection's masking rules: %w", err)
	}
	program.Schema.Additive = schema.Additive
	for i, field := range schema.Fields {
		program.Schema.Fields[i].Masked = fields.verb(field.Name)
	}
	return program, nil
}

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	description, fields, err := s.look(ctx, request.Subject, request.Position)
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 {
		return s.planKnown(ctx, description.Schema, request)
	}
	if at := slices.IndexFunc(request.Key, func(name string) bool { return fields.verb(name) == maskVerb }); at >= 0 {
		return nil, keyRefusal(request.Key[at])
	}
	local := fields.keepFromSource(&request, description.Schema)
	inner, err := s.planKnown(ctx, description.Schema, request)
	if inData(err) {
		return nil, withhold(request.Object, err)
	} else if err != nil {
		return nil, err
	}
	program, err := s.compile(inner.Schema, fields, request.Additive)
	if err != nil {
		return nil, err
	}
	plan := *inner
	plan.Schema, plan.Ordered = program.Schema, inner.Ordered && request.Order != nil
	plan.Residual = filter.All(slices.Concat(filter.Conjuncts(inner.Residual), local))
	plan.Read = func(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
		return read(ctx, request.Object, inner, &output{Output: out, program: program})
	}
	return &plan, nil
}

// planKnown refuses columns that have come since the rules were matched. Callers take only the
// columns that they ask for, so others in the plan do no harm.
func (s *source) planKnown(ctx context.Context, known *batch.Schema, request connector.ReadRequest) (*connector.Plan, error) {
	if len(request.Columns) == 0 {
		request.Columns = known.Names()
	}
	for _, name := range request.Columns {
		if known.Index(name) < 0 {
			return nil, connector.Invalid("%s has no field %q", request.Object, name)
		}
	}
	return s.Source.Plan(ctx, request)
}

func keyRefusal(name string) error {
	refusal := connector.Invalid("%s is masked by a rule of the connection, so it cannot be part of a key: different rows would become one", name)
	refusal.Advice = "Choose another key, or have an admin change the rule from mask to hash."
	return refusal
}

// keepFromSource takes out of a request whatever would tell something about a hidden value. It
// returns the conditions that are to be applied to the masked rows instead.
func (h hidden) keepFromSource(request *connector.ReadRequest, schema *batch.Schema) (local []filter.Expr) {
	var pushed []filter.Expr
	for _, part := range filter.Conjuncts(request.Where) {
		if slices.ContainsFunc(filter.Fields(part), h.has) {
			local, request.Limit = append(local, part), 0
		} else {
			pushed = append(pushed, part)
		}
	}
	request.Where = filter.All(pushed)
	if slices.ContainsFunc(request.Order, h.has) {
		request.Order = nil
	}
	// The position after a part of a load is a key as it was read.
	if slices.ContainsFunc(schema.Fields, func(f batch.Field) bool { return f.Key && h.has(f.Name) }) {
		request.Resumable, request.InOnePiece = false, true
	}
	request.Log = withoutErrors(request.Log)
	return local
}
