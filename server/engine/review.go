package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/steps"
)

// ReviewMapping shows what fills each field of a destination, proposes columns for the others, and
// converts the first rows. problem is why a run would stop before it reads. It writes nothing.
func ReviewMapping(ctx context.Context, from, to *connector.Link, spec api.PipelineSpec, limit int, keys steps.HashKeys) (review api.MappingReview, problem, err error) {
	sink, target, err := to.Target(spec.To)
	if err != nil {
		return review, nil, err
	}
	fixed, ok := sink.(connector.Fixed)
	if !ok {
		return review, nil, connector.Invalid("%s takes the columns as they are, so it has no mapping", target.Object)
	}
	spec.To.Write = string(target.Write)
	r, rows, notes, err := firstRows(ctx, from, spec, limit, keys)
	if err != nil {
		return review, nil, err
	}
	defer rows.Release()
	match, err := r.match(ctx, spec, fixed, target)
	if err != nil {
		return review, nil, err
	}
	review.Columns = Fields(r.schema)
	proposals := match.Propose()
	for i, field := range Fields(match.Fields) {
		s := match.Sources[i]
		review.Fields = append(review.Fields, api.MappedField{
			Field: field, Source: s.FieldSource, Matched: !s.Given && s.Column != "", Proposed: proposals[i].Column, Why: proposals[i].Why,
		})
	}
	for _, column := range match.Unused() {
		review.Unused = append(review.Unused, r.schema.Fields[column].Name)
	}
	m, problem := newMapper(ctx, match, sink, target)
	if problem == nil {
		review.Preview = m.preview(rows, notes)
	}
	return review, cmp.Or(match.Problem, match.Complete(), problem), nil
}

func (m *mapper) preview(rows *batch.Batch, notes []string) *api.Preview {
	mapped, converted := m.apply(rows)
	defer mapped.Release()
	preview := &api.Preview{Fields: Fields(m.Schema), Rows: [][]*string{}, Notes: slices.Clone(notes)}
	for i := range preview.Fields {
		preview.Fields[i].Type = cmp.Or(preview.Fields[i].SourceType, preview.Fields[i].Type)
	}
	shown := mapped
	if converted != nil {
		defer converted.Release()
		shown, converted.Faults = converted, mapped.Faults
		// What is sent may be shifted, so it must not be shown as a business amount.
		for i := range preview.Fields {
			preview.Fields[i].Amount = ""
		}
	}
	show(preview, shown, shown.Len())
	return preview
}
