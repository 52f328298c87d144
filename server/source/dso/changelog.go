package dso

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/readtable"
)

// planChanges reads the finished activations in order, each as a part of its own.
func (d *delta) planChanges(ctx context.Context, pending []bw.Activation) (*connector.Plan, error) {
	plan, err := d.planActivation(ctx, strings.Repeat("0", d.log.Field(bw.RequestField).Type.Length))
	if err != nil {
		return nil, err
	}
	pending = slices.DeleteFunc(pending, bw.Activation.Deleted)
	if i := slices.IndexFunc(pending, func(a bw.Activation) bool { return !a.Finished() }); i >= 0 {
		plan.Notes = append(plan.Notes, fmt.Sprintf(
			"Request %s is not finished (status %s), so it and the %d after it wait for a later run.", pending[i].TSN, pending[i].Status, len(pending)-i-1))
		pending = pending[:i]
	}
	plan.Schema = plan.Schema.WithOp()
	plan.Read = func(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
		for i, activation := range pending {
			if i > 0 {
				if err := commit(ctx, out, d.at); err != nil {
					return connector.ReadResult{}, err
				}
			}
			if err := d.read(ctx, activation, &changeLog{Output: out, schema: plan.Schema, overlaps: activation.TSN <= d.at.Overlap}); err != nil {
				return connector.ReadResult{}, err
			}
			d.at.Request, d.at.Settled = activation.TSN, activation.TSN
		}
		return d.at.result()
	}
	return plan, nil
}

func (d *delta) planActivation(ctx context.Context, tsn string) (*connector.Plan, error) {
	log, request := *d.active, d.request
	log.Table, log.InOrder = d.log, true
	request.Columns = slices.Concat(request.Columns, []string{bw.PackageField, bw.RecordField, bw.RecordModeField})
	request.Where = readtable.Both(readtable.Equal(bw.RequestField, tsn), request.Where)
	return d.tables.Plan(ctx, &log, request)
}

func (d *delta) read(ctx context.Context, activation bw.Activation, out *changeLog) error {
	plan, err := d.planActivation(ctx, activation.TSN)
	if err != nil {
		return err
	}
	if !slices.Equal(plan.Schema.WithOp().Fields, out.schema.Fields) {
		return &connector.Error{Origin: connector.InSource, Passing: true, Err: fmt.Errorf("the fields of %s changed while its change log was read", d.dso.Name)}
	}
	if _, err := plan.Read(ctx, out); err != nil {
		return fmt.Errorf("request %s: %w", activation.TSN, err)
	}
	if activation.Empty && out.rows == 0 {
		return nil
	}
	// An activation that changed nothing has no rows either. Asking after the read also catches a
	// clean-up during it.
	reaches, err := d.catalog.LogReaches(ctx, d.log, activation.TSN)
	if err == nil && (!reaches || activation.CleanedUp) {
		return lostTrack(fmt.Errorf("the change log of %s no longer reaches back to request %s: it was cleaned up before that was loaded", d.dso.Name, activation.TSN))
	}
	return err
}

// changeLog turns the rows of one activation into changes. Its pages come one at a time.
type changeLog struct {
	connector.Output
	schema *batch.Schema
	// overlaps means that the first load may already hold the rows that are new here.
	overlaps bool
	rows     int
	// The last row's package and record, which no later row may lie before.
	last *batch.Batch
}

func (c *changeLog) Emit(ctx context.Context, page *batch.Batch) error {
	defer page.Release()
	if page.Len() == 0 {
		return nil
	}
	order := make([]int32, page.Len())
	for row := range order {
		order[row] = int32(row)
	}
	packages, records := c.schema.Index(bw.PackageField), c.schema.Index(bw.RecordField)
	compare := func(a *batch.Batch, i int32, b *batch.Batch, j int32) int {
		return cmp.Or(a.Columns[packages].Compare(int(i), &b.Columns[packages], int(j)), a.Columns[records].Compare(int(i), &b.Columns[records], int(j)))
	}
	slices.SortFunc(order, func(i, j int32) int { return compare(page, i, page, j) })
	if c.last != nil && compare(c.last, 0, page, order[0]) >= 0 {
		return fmt.Errorf("the change log's pages did not come in the order of %s and %s", bw.PackageField, bw.RecordField)
	}
	c.last, c.rows = page.Take(order[len(order)-1:]), c.rows+page.Len()

	changes := page.Take(order)
	ops, err := bw.TakeRecordModes(&changes.Columns[c.schema.Index(bw.RecordModeField)])
	if err != nil {
		changes.Release()
		return err
	}
	for i, op := range ops {
		if op == batch.Insert && c.overlaps {
			ops[i] = batch.Update
		}
	}
	changes.AddOps(c.schema, ops)
	return c.Output.Emit(ctx, changes)
}
