package table

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/readtable"
)

// Pager reads an object by other means than the table reader.
type Pager struct {
	// Needs names the columns that every read must have. There is at least one.
	Needs []string
	// Prepare returns the read of some columns, whose batches have them in this order, as SAP stores them.
	// The read must not emit during a call.
	Prepare func(columns []string, pageRows int) (func(ctx context.Context, emit readtable.EmitFunc) error, error)
}

// PlanPaged prepares a read through a pager. Its amounts are treated as a table's are, and
// conditions are left to the engine.
func (t *Tables) PlanPaged(ctx context.Context, object *Object, request connector.ReadRequest, pager Pager) (*connector.Plan, error) {
	r, plan, err := t.begin(ctx, object, request)
	if err != nil {
		return nil, err
	}
	r.request.Columns = slices.Concat(r.request.Columns, pager.Needs)
	own, added, err := r.needed()
	if err != nil {
		return nil, err
	}
	columns := slices.DeleteFunc(r.schema.Names(), func(name string) bool { return !slices.Contains(own, name) })
	read, err := pager.Prepare(columns, request.Options.Int(pageOption))
	if err != nil {
		return nil, err
	}
	r.project(slices.Concat(columns, added))
	plan.Schema, plan.Residual = r.out, request.Where
	plan.UniqueKey = len(r.schema.Keys()) > 0 && isUnique(object.Table, request.Key)
	plan.Read = func(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
		return connector.ReadResult{}, read(ctx, r.emitTo(out))
	}
	return plan, nil
}

// PagedOptions are the settings of a source that is always read through a [Pager].
var PagedOptions = append(slices.DeleteFunc(slices.Clone(Options), func(o connector.Option) bool { return o.Name == partOption }), StoredAmountsOption)
