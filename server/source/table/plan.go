package table

import (
	"context"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/readtable"
)

// read is a planned read of one object.
type read struct {
	*Tables
	*shape
	table *readtable.Table
	// inDoubt says that nobody knows yet whether the amounts arrive as stored.
	inDoubt bool
	request connector.ReadRequest
	scan    *readtable.Scan
	// out describes the scan's columns, followed by the added currencies.
	out              *batch.Schema
	inParts, inOrder bool
}

// begin does what every read needs first: it settles the schema, and refuses amounts without a currency.
func (t *Tables) begin(ctx context.Context, object *Object, request connector.ReadRequest) (*read, *connector.Plan, error) {
	if request.Delta {
		return nil, nil, connector.Invalid("%s does not report its own changes: choose a delta method, such as compare", object.Object)
	}
	s, err := t.shape(ctx, object, request.Subject)
	if err != nil {
		return nil, nil, err
	}
	if len(request.Columns) == 0 {
		request.Columns = s.schema.Names()
	}
	r := &read{Tables: t, shape: s, table: object.Table, inDoubt: object.MaybeShifted && !request.Options.Bool(storedOption), request: request}
	plan := &connector.Plan{}
	unresolved := s.unresolved.Among(request.Columns)
	if len(unresolved) > 0 {
		if !request.Preview {
			currencies := slices.DeleteFunc(slices.Clone(s.schema.Fields), func(f batch.Field) bool {
				own := object.Table.Field(f.Name)
				return own == nil || own.Type.DataType != "CUKY"
			})
			return nil, nil, s.unresolved.Refusal(request.Subject, s.schema, unresolved, currencies)
		}
		plan.Notes = append(plan.Notes, s.unresolved.Note(unresolved))
	}
	return r, plan, nil
}

// Plan prepares a read of an object.
func (t *Tables) Plan(ctx context.Context, object *Object, request connector.ReadRequest) (*connector.Plan, error) {
	r, plan, err := t.begin(ctx, object, request)
	if err != nil {
		return nil, err
	}
	plan.Read, plan.UniqueKey = r.run, isUnique(object.Table, request.Key)
	r.inParts, r.inOrder = request.Resumable && plan.UniqueKey, object.InOrder
	plan.Resumed = r.inParts && len(request.Position) > 0
	if plan.Residual, err = r.prepare(ctx); err != nil {
		return nil, err
	}
	if calls := r.scan.Calls(); calls > 1 && !request.Preview {
		plan.Notes = append(plan.Notes, fmt.Sprintf("Each row takes %d calls, so a row that is updated meanwhile can mix old and new values.", calls))
	}
	plan.Schema = r.out
	return plan, nil
}

// isUnique reports whether the database keeps two rows of one client from sharing these fields.
func isUnique(table *readtable.Table, key []string) bool {
	return !table.IsView() && !slices.ContainsFunc(table.Fields, func(field abap.Field) bool {
		return field.Key && !table.IsClient(&field) && !slices.Contains(key, field.Name)
	})
}

// prepare plans the scan and its schema, and returns the conditions that SAP does not apply.
func (r *read) prepare(ctx context.Context) (residual filter.Expr, err error) {
	scan := readtable.Request{
		Table: r.table, Limit: r.request.Limit, Preview: r.request.Preview, Currencies: map[string]string{},
		PageRows: r.request.Options.Int(pageOption), Parallel: r.parallel, Log: r.request.Log,
	}
	if r.inOrder {
		scan.Parallel = 1
	}
	for _, field := range r.schema.Fields {
		scan.Currencies[field.Name] = field.Currency
	}
	var added []string
	if scan.Columns, added, err = r.needed(); err != nil {
		return nil, err
	}
	if scan.Columns == nil { // A fixed currency alone still needs its rows.
		scan.Columns = []string{r.table.Fields[0].Name}
	}
	var stored, local []filter.Expr
	for _, part := range filter.Conjuncts(r.request.Where) {
		if slices.ContainsFunc(filter.Fields(part), r.computed) {
			local, scan.Limit = append(local, part), 0
		} else {
			stored = append(stored, part)
		}
	}
	scan.Where = filter.All(stored)
	if r.scan, err = r.Reader.Prepare(ctx, scan); err != nil {
		return nil, err
	}
	r.project(slices.Concat(r.scan.Schema.Names(), added))
	return readtable.Both(append(local, r.scan.Residual)...), nil
}

// needed returns the table's columns that the request takes, some of them twice, and the currencies to add.
func (r *read) needed() (own, added []string, err error) {
	// The key is always read, so an amount in the key needs its currency too.
	names := slices.Clone(r.request.Columns)
	for _, field := range r.schema.Fields {
		if field.Key && field.Amount != "" {
			names = append(names, field.Name)
		}
	}
	for _, name := range names {
		position := r.schema.Index(name)
		if position < 0 {
			return nil, nil, connector.Invalid("%s has no field %q", r.schema.Name, name)
		}
		for _, needed := range []string{name, r.schema.Fields[position].Currency} {
			if a := r.added[needed]; a != nil && !slices.Contains(added, needed) {
				added, own = append(added, needed), append(own, a.key...)
			} else if a == nil && needed != "" {
				own = append(own, needed)
			}
		}
	}
	return own, added, nil
}

// project settles the columns of the batches.
func (r *read) project(names []string) {
	positions := make([]int, len(names))
	for i, name := range names {
		positions[i] = r.schema.Index(name)
	}
	r.out = r.schema.Project(positions)
}

// computed reports whether a column's values are not those that SAP stores.
func (r *read) computed(name string) bool {
	position := r.schema.Index(name)
	return r.added[name] != nil || r.unresolved[name] != "" || position >= 0 && r.schema.Fields[position].Amount == batch.Business
}

func (r *read) run(ctx context.Context, out connector.Output) (result connector.ReadResult, err error) {
	if !r.request.Preview && r.request.Limit == 0 && !r.scan.Filtered() {
		if count, ok := r.Reader.Count(ctx, r.table); ok {
			result.Count = &count
			out.Expect(count)
		}
	}
	emit := r.emitTo(out)
	committer, ok := out.(connector.Committer)
	if !ok || !r.inParts {
		return result, r.scan.Read(ctx, emit)
	}
	// SAP's count is of the whole table, which says nothing about a part.
	if len(r.request.Position) > 0 {
		result.Count = nil
	}
	err = r.scan.ReadParts(ctx, emit, readtable.Parts{
		Rows: int64(r.request.Options.Int(partOption)), Rest: r.request.Position,
		Commit: func(ctx context.Context, rest connector.Position) error {
			result.Count = nil
			return committer.Commit(ctx, connector.ReadResult{Position: rest})
		},
	})
	return result, err
}

func (r *read) emitTo(out connector.Output) readtable.EmitFunc {
	return func(ctx context.Context, b *batch.Batch) error {
		if err := r.complete(ctx, b); err != nil {
			b.Release()
			return err
		}
		return out.Emit(ctx, b)
	}
}

// complete adds the currencies that the table lacks, and shifts the amounts.
func (r *read) complete(ctx context.Context, b *batch.Batch) error {
	for _, field := range r.out.Fields[len(b.Columns):] {
		column, err := r.added[field.Name].column(ctx, r.Reader, b, field.Type)
		if err != nil {
			return fmt.Errorf("currency %s: %w", field.Name, err)
		}
		b.Columns = append(b.Columns, column)
	}
	b.Schema = r.out
	return r.unresolved.Shift(b, r.shape.decimals, BlankPlaces(r.request.Options), r.checkDoubt)
}
