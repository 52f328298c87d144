package engine

import (
	"context"
	"fmt"
	"log/slog"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/spill"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/steps"
)

// previewScan is how many rows a preview looks through for a condition that the source cannot apply.
const previewScan = 100_000

// filteredScan is the same for a filter step, whose preview is drawn anew as a person types.
const filteredScan = 5000

// Preview returns the first rows that a pipeline would write in a full load, with bad values marked.
// Of spec.To it reads only Write. keys may be nil unless a step hashes.
func Preview(ctx context.Context, from *connector.Link, spec api.PipelineSpec, limit int, keys steps.HashKeys) (*api.Preview, error) {
	r, rows, notes, err := firstRows(ctx, from, spec, limit, keys)
	if err != nil {
		return nil, err
	}
	defer rows.Release()
	preview := &api.Preview{Fields: Fields(r.schema), Rows: [][]*string{}, Notes: notes}
	show(preview, rows, rows.Len())
	return preview, nil
}

// firstRows reads the rows of a preview, and says what a person should know about them.
func firstRows(ctx context.Context, from *connector.Link, spec api.PipelineSpec, limit int, keys steps.HashKeys) (*reading, *batch.Batch, []string, error) {
	if limit < 1 {
		return nil, nil, nil, connector.Invalid("a preview needs a limit of at least 1 row")
	}
	ctx = connector.Interactive(ctx)
	request := connector.ReadRequest{Limit: int64(limit), Preview: true, Log: slog.New(slog.DiscardHandler)}
	searched := previewScan
	if slices.ContainsFunc(spec.Steps, func(s api.Step) bool { return s.Filter != "" }) {
		searched = max(limit, filteredScan)
		request.Limit = int64(searched)
	}
	r, err := prepare(ctx, from, spec, request)
	if err != nil {
		return nil, nil, nil, err
	}
	if err := r.addSteps(spec, keys); err != nil {
		return nil, nil, nil, err
	}
	found, notes, scanned := batch.New(r.schema), slices.Clone(r.plan.Notes), 0
	defer found.Release()
	_, err = flow(ctx, r.plan, new(Meter), consumer{batch: func(_ context.Context, b *batch.Batch) error {
		scanned += b.Len()
		b = r.transform(r.sift(b))
		defer b.Release()
		appendFirst(found, r.project(b), limit-found.Len())
		switch {
		case found.Len() == limit:
			return errEnough
		case scanned >= searched:
			notes = append(notes, fmt.Sprintf(
				"The source cannot apply this condition, so only its first %d rows were searched. A run searches all.", scanned))
			return errEnough
		}
		return nil
	}})
	if err != nil {
		return nil, nil, nil, err
	}
	if r.order() != nil {
		notes = append(notes, "Only the rows shown were sorted. A run sorts all.")
	}
	return r, found.Take(spill.Order(found, r.order())), notes, nil
}

// appendFirst copies the first rows of a batch, with their faults.
func appendFirst(to, from *batch.Batch, most int) {
	rows := make([]int32, min(most, from.Len()))
	for i := range rows {
		rows[i] = int32(i)
	}
	for _, fault := range from.Faults {
		if fault.Row < len(rows) {
			fault.Row += to.Len()
			to.Faults = append(to.Faults, fault)
		}
	}
	for i := range to.Columns {
		to.Columns[i].AppendRows(&from.Columns[i], rows)
	}
}

// Show returns all rows of a batch as a preview.
func Show(b *batch.Batch) api.Preview {
	preview := api.Preview{Fields: Fields(b.Schema)}
	show(&preview, b, b.Len())
	return preview
}

func show(preview *api.Preview, b *batch.Batch, rows int) {
	preview.Profile = profile(b, rows)
	for _, fault := range b.Faults {
		if fault.Row < rows {
			preview.Faults = append(preview.Faults, api.CellFault{
				Row: len(preview.Rows) + fault.Row, Column: fault.Column, Raw: printable(fault.Raw), Reason: fault.Reason,
			})
		}
	}
	for row := range rows {
		cells := make([]*string, len(b.Columns))
		for i := range cells {
			cells[i] = cellText(&b.Columns[i], row)
		}
		preview.Rows = append(preview.Rows, cells)
	}
}
