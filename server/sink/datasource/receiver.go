package datasource

import (
	"context"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sink/outbox"
	"github.com/spile-hq/spile/server/sink/saprows"
)

type receiver struct {
	*sink
	target connector.Target
	// table is nil until it is needed.
	table *saprows.Table
}

var _ outbox.Asker = (*receiver)(nil)

func (r *receiver) prepare(ctx context.Context) (err error) {
	if r.table == nil {
		r.table, err = r.find(ctx, r.target)
	}
	return err
}

func (r *receiver) Pack(ctx context.Context, schema *batch.Schema, add outbox.AddFunc) (outbox.Packer, error) {
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	plan, err := r.table.Convert(schema)
	if err != nil {
		return nil, err
	}
	return r.table.Packer(plan, schema, modeOf(r.table, schema), add), nil
}

func (r *receiver) Send(ctx context.Context, delivery *outbox.Delivery, parcel outbox.Parcel) error {
	if err := r.prepare(ctx); err != nil {
		return outbox.NotArrived(err)
	}
	call, err := r.table.NewCall(delivery, parcel)
	if err != nil {
		return outbox.NotArrived(err)
	}
	switch err = call.Run(ctx, r.system.RFC()); {
	case saprows.NeverRan(err):
		return outbox.NotArrived(err)
	case rfc.Is(err, rfc.Exception), rfc.Is(err, rfc.Aborted):
		// BW's daemon closes one request before it opens the next.
		return outbox.NotArrived(&connector.Error{
			Origin: connector.InDestination, Err: err, Passing: true,
			Advice: "The DataSource needs an open request. Start its InfoPackage, or see to its daemon in transaction RSRDA.",
		})
	}
	return err
}

// Ask prefers a repeat to a stream that stands still, as BW's own design of the interface does.
func (*receiver) Ask(context.Context, *outbox.Delivery, outbox.Parcel) (outbox.Outcome, error) {
	return outbox.MayDouble, nil
}
