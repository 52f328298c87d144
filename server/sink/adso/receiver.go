package adso

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/push"
	"github.com/spile-hq/spile/server/sink/outbox"
	"github.com/spile-hq/spile/server/sink/saprows"
)

const requestBytes = 16 << 20

type receiver struct {
	*sink
	target connector.Target
	store  *push.Store
	// object is nil until it is needed. names then holds what the interface calls each field.
	object *object
	names  map[string]string
}

var (
	_ outbox.Asker    = (*receiver)(nil)
	_ outbox.Finisher = (*receiver)(nil)
)

// note is what the journal keeps about a load.
type note struct {
	// Earlier lists the requests that were unfinished before the load's first was opened.
	Earlier []string `json:"earlier,omitempty"`
	// Requests holds each batch's request, by the batch's number. It is nil until Earlier is known.
	Requests map[int]string `json:"requests"`
	// Unread counts the batches that could not be read back.
	Unread int `json:"unread,omitempty"`
	// Chain is the journal of the chain's start.
	Chain json.RawMessage `json:"chain,omitempty"`
}

// prepare finds what is missing for a load to be confirmed, before anything is sent.
func (r *receiver) prepare(ctx context.Context) error {
	if r.object != nil {
		return nil
	}
	o, err := r.find(ctx, r.target)
	if err != nil {
		return err
	}
	if name := r.target.Options[chainOption]; name != "" {
		_, err = r.chains.Find(ctx, name)
	} else if o.activates() {
		err = connector.Invalid("rows in %s count only once they are activated: name the process chain that does it in the destination's option %s", o.dso.Name, chainOption)
	}
	if err != nil {
		return saprows.Blame(err)
	}
	if _, err := r.inboundHolds(ctx, o, strings.Repeat("0", 23)); err != nil {
		return saprows.Blame(err)
	}
	described, err := r.store.Names(ctx)
	if err != nil {
		return saprows.Blame(err)
	}
	r.object, r.names = o, map[string]string{bw.RecordModeField: bw.RecordModeField}
	for _, field := range o.Fields {
		if r.names[field.Name] = field.Name; !described[field.Name] && field.InfoObject != "" && described[field.InfoObject] {
			r.names[field.Name] = field.InfoObject
		}
	}
	return nil
}

func (r *receiver) Pack(ctx context.Context, schema *batch.Schema, add outbox.AddFunc) (outbox.Packer, error) {
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	plan, err := r.object.plan(r.target, schema)
	if err != nil {
		return nil, err
	}
	layout := saprows.Layout{
		Object: r.target.Object, Plan: plan, Name: func(field string) string { return r.names[field] }, Numbers: true,
		MostRows: r.target.Options.Int(saprows.RowsOption), MostBytes: requestBytes, InsertsOnly: r.object.dso.Model == bw.CubeLike,
	}
	if r.object.inbound.Field(bw.RecordModeField) != nil {
		layout.Mode = bw.RecordModeField
	}
	return saprows.NewPacker(layout, schema, add), nil
}

func (r *receiver) recall(ctx context.Context, delivery *outbox.Delivery) (n note, err error) {
	if err := r.prepare(ctx); err != nil {
		return n, err
	}
	return n, delivery.Recall(&n)
}

// begin notes the requests that are not this load's, so that one whose number got lost can be told from them.
func (r *receiver) begin(ctx context.Context, delivery *outbox.Delivery) (note, error) {
	n, err := r.recall(ctx, delivery)
	if err != nil || n.Requests != nil {
		return n, err
	}
	unfinished, err := r.catalog.UnfinishedLoads(ctx, r.object.dso)
	if err != nil {
		return n, err
	}
	for _, load := range unfinished {
		n.Earlier = append(n.Earlier, load.TSN)
	}
	n.Requests = map[int]string{}
	return n, delivery.Remember(ctx, n)
}

func (r *receiver) Send(ctx context.Context, delivery *outbox.Delivery, parcel outbox.Parcel) (err error) {
	n, err := r.begin(ctx, delivery)
	if err != nil {
		return outbox.NotArrived(saprows.Blame(err))
	}
	request, err := r.store.Open(ctx)
	if err != nil {
		return err
	}
	killpoint.Reach("adso.opened")
	n.Requests[parcel.Number] = request
	if err := delivery.Remember(ctx, n); err != nil {
		return err
	}
	killpoint.Reach("adso.noted")
	if err = r.store.Send(ctx, request, parcel.Body); err == nil {
		killpoint.Reach("adso.sent")
		var outcome outbox.Outcome
		if outcome, err = r.Ask(ctx, delivery, parcel); err == nil && outcome != outbox.Arrived {
			err = fmt.Errorf("BW took the rows, but request %s holds none", request)
		}
	}
	if err != nil {
		return outbox.InDoubt(saprows.Blame(fmt.Errorf("sending request %s: %w", request, err)))
	}
	return nil
}

// Ask closes the batch's request, so that nothing can join it later, and goes by what it then holds.
func (r *receiver) Ask(ctx context.Context, delivery *outbox.Delivery, parcel outbox.Parcel) (outcome outbox.Outcome, err error) {
	defer func() { err = saprows.Blame(err) }()
	n, err := r.recall(ctx, delivery)
	if err != nil {
		return outbox.Unknown, err
	}
	request := n.Requests[parcel.Number]
	if request == "" {
		return outbox.Missing, r.closeStray(ctx, delivery, n)
	}
	load, compared, err := r.settle(ctx, request, parcel)
	switch {
	case err != nil:
		return outbox.Unknown, err
	case load.Deleted() || load.Records == 0:
		delete(n.Requests, parcel.Number)
		return outbox.Missing, delivery.Remember(ctx, n)
	case load.Records != parcel.Rows:
		return outbox.Unknown, fmt.Errorf("request %s holds %d records, and %d were sent", request, load.Records, parcel.Rows)
	case !compared:
		n.Unread++
		err = delivery.Remember(ctx, n)
	}
	delivery.Log.Info("Loaded", "request", request, "rows", load.Records)
	return outbox.Arrived, err
}

// settle returns a request that is green or deleted. One that holds other values than were sent is left
// open, which keeps it from being activated.
func (r *receiver) settle(ctx context.Context, request string, parcel outbox.Parcel) (load bw.Load, compared bool, err error) {
	if load, err = r.catalog.Load(ctx, r.object.dso, request); err != nil || load.Deleted() {
		return load, false, err
	}
	found, err := r.readBack(ctx, request, parcel)
	if err != nil {
		return load, false, err
	}
	if load.Open() {
		if err := r.store.Close(ctx, request); err != nil {
			return load, false, err
		}
		killpoint.Reach("adso.closed")
		if load, err = r.catalog.Load(ctx, r.object.dso, request); err != nil {
			return load, false, err
		}
	}
	if !load.Loaded() {
		return load, false, &connector.Error{Origin: connector.InDestination, Passing: load.Open(), Err: fmt.Errorf("request %s has the status %s, and is not green", request, load.Status)}
	}
	if found == 0 && load.Records == 0 {
		// The rows may have come in just before the close, in a system that does not count them.
		found, err = r.readBack(ctx, request, parcel)
	}
	load.Records = max(load.Records, found)
	return load, found > 0, err
}

// closeStray closes the empty request that this load opened without learning its number. Left open, it
// would keep all later ones from being activated.
func (r *receiver) closeStray(ctx context.Context, delivery *outbox.Delivery, n note) error {
	if n.Requests == nil {
		return nil
	}
	loads, err := r.catalog.UnfinishedLoads(ctx, r.object.dso)
	loads = slices.DeleteFunc(loads, func(load bw.Load) bool {
		return !load.Open() || load.Records > 0 || load.User == "" || load.User != r.system.User() || slices.Contains(n.Earlier, load.TSN)
	})
	if err != nil || len(loads) != 1 {
		return err
	}
	delivery.Log.Info("Closing an empty request whose number had not been recorded", "request", loads[0].TSN)
	return r.store.Close(ctx, loads[0].TSN)
}
