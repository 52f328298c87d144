package table

import (
	"context"

	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
)

// Pieces reads parts of one object, any number at once, all with the same schema and the same
// decimals of currencies. Every row of a piece is emitted, so that it can be counted.
type Pieces struct {
	// Plan lacks its Read.
	Plan *connector.Plan
	read *read
}

// PlanPieces prepares reads of an object's pieces. They come from its table, or else are produced.
func (t *Tables) PlanPieces(ctx context.Context, object *Object, request connector.ReadRequest, produced bool) (*Pieces, error) {
	where := request.Where
	if request.Where = nil; where != nil {
		request.Limit = 0
	}
	r, plan, err := t.begin(ctx, object, request)
	if err != nil {
		return nil, err
	}
	r.out, r.inOrder = r.schema, object.InOrder
	if !produced {
		if _, err := r.prepare(ctx); err != nil {
			return nil, err
		}
	}
	plan.Schema, plan.Residual, plan.UniqueKey = r.out, where, isUnique(object.Table, request.Key)
	return &Pieces{Plan: plan, read: r}, nil
}

// Read emits the rows of the table that meet a condition, which SAP must be able to apply.
func (p *Pieces) Read(ctx context.Context, where filter.Expr, out connector.Output) error {
	r := *p.read
	r.request.Where = where
	residual, err := r.prepare(ctx)
	if err != nil {
		return err
	}
	if residual != nil {
		return connector.Invalid("SAP's table reader cannot select rows of %s by %v", r.table.Name, filter.Fields(residual))
	}
	return r.scan.Read(ctx, r.emitTo(out))
}

// Receive emits produced rows.
func (p *Pieces) Receive(ctx context.Context, produce Producer, out connector.Output) error {
	return p.read.receive(ctx, produce, out)
}
