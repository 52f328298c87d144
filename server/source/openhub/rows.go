package openhub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/openhub"
)

// errLimit ends a read that has the rows it was asked for.
var errLimit = errors.New("enough rows")

// rows puts the batches of a request in order, counts them, and makes them changes. They come one at a time.
type rows struct {
	out connector.Output
	// changes is nil unless the read is a delta. Without a record mode, every row gets op.
	changes *batch.Schema
	mode    int
	op      batch.Op
	// key holds the positions of the technical key, if there is one.
	key []int
	// left is what remains of a limit, or 0 without one.
	left int64

	request openhub.ID
	count   int64
	// last is the request's highest row so far.
	last *batch.Batch
}

// newRows completes a plan of the table's rows.
func newRows(d *openhub.Destination, request connector.ReadRequest, plan *connector.Plan) (*rows, error) {
	r := &rows{mode: plan.Schema.Index(bw.RecordModeField), op: batch.Update}
	if d.RequestField != "" {
		r.key = []int{plan.Schema.Index(d.RequestField), plan.Schema.Index(bw.PackageField), plan.Schema.Index(bw.RecordField)}
	}
	if plan.Residual == nil {
		r.left = request.Limit
	}
	if !request.Delta {
		return r, nil
	}
	if slices.Contains(request.Key, d.RequestField) {
		if r.mode >= 0 && request.Merged {
			return nil, &connector.Error{
				Origin: connector.InSettings, Err: fmt.Errorf("%s holds changes, and merged by its technical key none would replace or delete an earlier row", d.Name),
				Advice: "Set the pipeline's key to the fields that identify a row, or set write to append.",
			}
		}
		r.op, plan.OnlyNewKeys = batch.Insert, r.mode < 0
	}
	r.changes = plan.Schema.WithOp()
	plan.Schema = r.changes
	return r, nil
}

func (r *rows) begin(request openhub.ID) { r.request, r.count, r.last = request, 0, nil }

func (r *rows) emit(ctx context.Context, b *batch.Batch) (err error) {
	if b.Len() == 0 {
		b.Release()
		return nil
	}
	if r.key != nil {
		b = r.sorted(b)
		err = r.checkOrder(b)
	}
	if err == nil && r.changes != nil {
		err = r.addOps(b)
	}
	if err != nil {
		b.Release()
		return err
	}
	r.count += int64(b.Len())
	if r.left == 0 || int64(b.Len()) < r.left {
		r.left = max(r.left-int64(b.Len()), 0)
		return r.out.Emit(ctx, b)
	}
	b.Truncate(int(r.left))
	return cmp.Or(r.out.Emit(ctx, b), errLimit)
}

func (r *rows) compare(a *batch.Batch, i int32, b *batch.Batch, j int32) int {
	for _, column := range r.key {
		if order := a.Columns[column].Compare(int(i), &b.Columns[column], int(j)); order != 0 {
			return order
		}
	}
	return 0
}

// sorted takes a batch over. A later record may change what an earlier one wrote, so their order counts.
func (r *rows) sorted(b *batch.Batch) *batch.Batch {
	order := make([]int32, b.Len())
	for row := range order {
		order[row] = int32(row)
	}
	byKey := func(i, j int32) int { return r.compare(b, i, b, j) }
	if slices.IsSortedFunc(order, byKey) {
		return b
	}
	defer b.Release()
	slices.SortFunc(order, byKey)
	return b.Take(order)
}

// checkOrder makes the count a proof: rows that all rise and are all the request's hold none twice.
func (r *rows) checkOrder(b *batch.Batch) error {
	end := int32(b.Len() - 1)
	for _, row := range []int32{0, end} {
		if id, _ := openhub.ParseID(b.Columns[r.key[0]].Text(int(row))); id != r.request {
			return errors.New("SAP sent a row of another request")
		}
	}
	rises := r.last == nil || r.compare(r.last, 0, b, 0) < 0
	for row := range end {
		rises = rises && r.compare(b, row, b, row+1) < 0
	}
	if r.last = b.Take([]int32{end}); !rises {
		return errors.New("SAP sent a record twice, or packages out of order")
	}
	return nil
}

func (r *rows) addOps(b *batch.Batch) (err error) {
	ops := slices.Repeat([]batch.Op{r.op}, b.Len())
	if r.mode >= 0 {
		if ops, err = bw.TakeRecordModes(&b.Columns[r.mode]); err != nil {
			return err
		}
	}
	b.AddOps(r.changes, ops)
	return nil
}
