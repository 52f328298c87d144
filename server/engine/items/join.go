package items

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
)

// copiedAtOnce bounds how far a wide header, repeated for each item, takes a batch past its size.
const copiedAtOnce = 1024

// join merges two sorted sides.
type join struct {
	headers, items *side
	planItems      func(context.Context, filter.Expr) (*side, error)
	// partial means that only the first headers are read, so that other items are no fault.
	partial bool
	workDir string

	schema      *batch.Schema
	itemColumns []int

	out    connector.Output
	joined *batch.Batch
	// headerRows and itemRows are pairs from the sides' current batches that are still to be copied.
	headerRows, itemRows []int32
}

func (j *join) read(ctx context.Context, out connector.Output) (result connector.ReadResult, err error) {
	defer func() { j.headers.close(); j.items.close() }()
	if err := j.headers.load(ctx, j.workDir); err != nil {
		return result, err
	}
	if j.partial {
		if len(j.headers.firstKeys) == 0 {
			return result, nil
		}
		narrowed, err := j.planItems(ctx, filter.In{Field: j.items.schema.Fields[j.items.key[0]].Name, Values: j.headers.firstKeys})
		if err != nil {
			return result, err
		}
		j.items = narrowed
	}
	j.items.expect = out.Expect
	if err := j.items.open(ctx, j.workDir); err != nil {
		return result, err
	}
	j.out, j.joined = out, batch.New(j.schema)
	for j.headers.current != nil {
		if err := j.addHeader(ctx); err != nil {
			return result, err
		}
		if err := j.nextHeader(ctx); err != nil {
			return result, err
		}
	}
	if j.items.current != nil && !j.partial {
		return result, j.orphan()
	}
	return result, out.Emit(ctx, j.joined)
}

func (j *join) checkKey() error {
	h := j.headers
	if slices.ContainsFunc(h.key, func(column int) bool { return h.current.Columns[column].IsNull(h.row) }) {
		return badData("Correct the row, or join on other columns.", "%s has a row whose key is missing or impossible: %s", h.object, h.describe())
	}
	return nil
}

func (j *join) orphan() error {
	return badData("Correct the data. If the source changed while it was read, run the pipeline again.",
		"%s has an item with %s, and %s has no such header", j.items.object, j.items.describe(), j.headers.object)
}

func badData(advice, format string, args ...any) error {
	return &connector.Error{Origin: connector.InData, Err: fmt.Errorf(format, args...), Advice: advice}
}

// addHeader adds the rows of the current header.
func (j *join) addHeader(ctx context.Context) error {
	if err := j.checkKey(); err != nil {
		return err
	}
	h, items := j.headers, j.items
	numbers, count := &j.joined.Columns[len(h.columns)], int32(0)
	for items.current != nil {
		order := compareKeys(items.current, items.row, items.key, h.current, h.row, h.key)
		if order > 0 {
			break
		}
		if order < 0 && !j.partial {
			return j.orphan()
		}
		if order == 0 {
			count++
			numbers.Int32s = append(numbers.Int32s, count)
			j.headerRows, j.itemRows = append(j.headerRows, int32(h.row)), append(j.itemRows, int32(items.row))
		}
		items.row++
		if items.row < items.current.Len() && len(j.itemRows) < copiedAtOnce {
			continue
		}
		if err := j.copyPairs(ctx); err != nil {
			return err
		}
		if numbers = &j.joined.Columns[len(h.columns)]; items.row == items.current.Len() {
			if err := items.nextBatch(ctx); err != nil {
				return err
			}
		}
	}
	if count > 0 {
		return nil
	}
	j.headerRows = append(j.headerRows, int32(h.row))
	numbers.AppendNull()
	return j.copyPairs(ctx)
}

// copyPairs takes the rows that wait. The last header among them may be one without items.
func (j *join) copyPairs(ctx context.Context) error {
	if len(j.headerRows) == 0 {
		return nil
	}
	first, width := j.joined.Columns[0].Len(), len(j.headers.columns)
	for i := range width {
		j.joined.Columns[i].AppendRows(&j.headers.current.Columns[i], j.headerRows)
	}
	j.copyFaults(j.headers, j.headerRows, first, func(column int) int { return column })
	for i, from := range j.itemColumns {
		to := &j.joined.Columns[width+1+i]
		if len(j.itemRows) > 0 {
			to.AppendRows(&j.items.current.Columns[from], j.itemRows)
		}
		if len(j.itemRows) < len(j.headerRows) {
			to.AppendNull()
		}
	}
	// An item whose key is at fault has no header, so every fault here is in one of itemColumns.
	j.copyFaults(j.items, j.itemRows, first, func(column int) int { return width + 1 + slices.Index(j.itemColumns, column) })
	if j.headerRows, j.itemRows = j.headerRows[:0], j.itemRows[:0]; j.joined.Size() < batch.TargetSize {
		return nil
	}
	full := j.joined
	j.joined = batch.New(j.schema)
	return j.out.Emit(ctx, full)
}

func (j *join) copyFaults(from *side, rows []int32, first int, place func(column int) int) {
	if len(rows) == 0 || !from.hasFaults() {
		return
	}
	for i, row := range rows {
		for _, fault := range from.faults(row) {
			fault.Row, fault.Column = first+i, place(fault.Column)
			j.joined.Faults = append(j.joined.Faults, fault)
		}
	}
}

func (j *join) nextHeader(ctx context.Context) error {
	h := j.headers
	previous, row := h.current, h.row
	if h.row++; h.row == h.current.Len() {
		previous, row = previous.Take([]int32{int32(row)}), 0
		defer previous.Release()
		if err := j.copyPairs(ctx); err != nil {
			return err
		}
		if err := h.nextBatch(ctx); err != nil || h.current == nil {
			return err
		}
	}
	if compareKeys(previous, row, h.key, h.current, h.row, h.key) == 0 {
		return badData("Join on all the columns that identify a header.", "%s has two headers with %s", h.object, h.describe())
	}
	return nil
}

func compareKeys(a *batch.Batch, i int, aKey []int, b *batch.Batch, j int, bKey []int) int {
	for k := range aKey {
		x, y := &a.Columns[aKey[k]], &b.Columns[bKey[k]]
		var order int
		if x.Type.Kind == y.Type.Kind || x.IsNull(i) || y.IsNull(j) {
			order = x.Compare(i, y, j)
		} else {
			order = cmp.Compare(integer(x, i), integer(y, j))
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

func integer(c *batch.Column, row int) int64 {
	if c.Type.Kind == batch.Int32 {
		return int64(c.Int32s[row])
	}
	return c.Int64s[row]
}
