package warehouse

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/bw/provider"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/source/table"
)

// PlanDSO prepares a read of a classic DataStore object through its BAPI.
func (w *Warehouse) PlanDSO(ctx context.Context, dso bw.DSO, object *Object, request connector.ReadRequest) (*connector.Plan, error) {
	keys := object.columns(func(o *bw.InfoObject) bool { return slices.Contains(dso.UniqueKey(), o.Name) })
	if len(keys) == 0 {
		keys = object.columns(func(o *bw.InfoObject) bool { return !o.IsKeyFigure() && o.Name != "0RECORDMODE" })
	}
	return w.plan(ctx, object, request, keys, keys, func(ctx context.Context, read provider.Request, emit readtable.EmitFunc) error {
		return provider.ReadDSO(ctx, w.client, read, emit)
	})
}

// PlanInfoProvider prepares a read of an object as an InfoProvider; see [provider.ReadInfoProvider].
// It asks for all InfoObjects, so that the choice of columns does not change which rows there are.
func (w *Warehouse) PlanInfoProvider(ctx context.Context, object *Object, request connector.ReadRequest, keyDate string) (*connector.Plan, error) {
	// BW partitions its facts by time.
	keys := slices.Concat(
		object.columns(func(o *bw.InfoObject) bool { return o.Type == "TIM" }),
		object.columns(func(o *bw.InfoObject) bool { return o.Type != "TIM" && !o.IsKeyFigure() }))
	keys = slices.DeleteFunc(keys, func(name string) bool { return !object.Table.Field(name).Key })
	all := object.columns(func(*bw.InfoObject) bool { return true })
	return w.plan(ctx, object, request, keys, all, func(ctx context.Context, read provider.Request, emit readtable.EmitFunc) error {
		return provider.ReadInfoProvider(ctx, w.client, read, keyDate, emit)
	})
}

// columns returns the names of the columns whose InfoObject is wanted.
func (o *Object) columns(wanted func(*bw.InfoObject) bool) (names []string) {
	for _, field := range o.Table.Fields {
		if object := o.InfoObjects[field.Name]; object != nil && wanted(object) {
			names = append(names, field.Name)
		}
	}
	return names
}

type readFunc func(context.Context, provider.Request, readtable.EmitFunc) error

func (w *Warehouse) plan(ctx context.Context, object *Object, request connector.ReadRequest, keys, needs []string, run readFunc) (*connector.Plan, error) {
	if len(needs) == 0 {
		needs = []string{object.Table.Fields[0].Name}
	}
	prepare := func(columns []string, pageRows int) (func(context.Context, readtable.EmitFunc) error, error) {
		read := provider.Request{Provider: object.Object.Object.Name, Where: request.Where, PageRows: pageRows, Parallel: w.Parallel}
		if request.Where == nil {
			read.Limit = request.Limit
		}
		for _, name := range columns {
			if object.InfoObjects[name] == nil {
				refusal := connector.Invalid("SAP shows no InfoObject for column %s of %s", name, request.Object)
				refusal.Advice = "Let the SAP user call BAPI_IOBJ_GETDETAIL and display the InfoObject, or leave the column out."
				return nil, refusal
			}
			read.Columns = append(read.Columns, provider.Column{Field: *object.Table.Field(name), InfoObject: object.InfoObjects[name]})
		}
		for _, name := range keys {
			read.Keys = append(read.Keys, slices.Index(columns, name))
		}
		return func(ctx context.Context, emit readtable.EmitFunc) error { return run(ctx, read, emit) }, nil
	}
	// Neither function says whether it shifts amounts.
	sent := object.Object
	sent.MaybeShifted = true
	return w.Tables.PlanPaged(ctx, &sent, request, table.Pager{Needs: needs, Prepare: prepare})
}
