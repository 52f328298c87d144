package bapi

import (
	"context"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sap/abap"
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

func (r *receiver) prepare(ctx context.Context) error {
	if r.table != nil {
		return nil
	}
	table, err := r.find(ctx, r.target)
	r.table = table
	return err
}

func (r *receiver) Pack(ctx context.Context, schema *batch.Schema, add outbox.AddFunc) (outbox.Packer, error) {
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	if !r.mayCut() && schema.Index(batch.OpColumn) >= 0 {
		return nil, saprows.WouldCut(r.target.Object, "a delta hands its rows over in pieces")
	}
	plan, err := planFor(r.table, r.target, schema)
	if err != nil {
		return nil, err
	}
	return r.table.Packer(plan, schema, "", add), nil
}

// mayCut reports whether the pipeline says that the rows do not belong together.
func (r *receiver) mayCut() bool { return r.target.Options.Int(saprows.RowsOption) > 0 }

// RefusesRows implements [outbox.RowRefuser].
func (*receiver) RefusesRows() {}

func (r *receiver) Send(ctx context.Context, delivery *outbox.Delivery, parcel outbox.Parcel) error {
	if err := r.prepare(ctx); err != nil {
		return outbox.NotArrived(err)
	}
	call, err := r.table.NewCall(delivery, parcel)
	if err != nil {
		return outbox.NotArrived(err)
	}
	if r.target.Options["commit"] == commitsItself {
		// Such a function may have stored some rows before it refused others.
		if err = call.Run(ctx, r.system.RFC()); saprows.NeverRan(err) {
			return outbox.NotArrived(err)
		}
		return err
	}
	for {
		known := len(call.Refused)
		err := r.inUnitOfWork(ctx, func(session *rfc.Session) error {
			if err := call.Run(ctx, session); refused(err) {
				return outbox.NotArrived(fmt.Errorf("%w; the call was rolled back", err))
			} else if err != nil || known == 0 {
				// After a lost reply, nothing shows that the function does not commit by itself after all.
				return err
			}
			return outbox.NotArrived(delivery.SetAside(ctx, parcel, call.Refused))
		})
		if len(call.Refused) == known || !parcel.CanSetAside() {
			return err
		}
	}
}

// Ask can only tell a person what to look for, since SAP keeps no record of a call.
func (r *receiver) Ask(ctx context.Context, delivery *outbox.Delivery, parcel outbox.Parcel) (outbox.Outcome, error) {
	if err := r.prepare(ctx); err != nil {
		return outbox.Unknown, err
	}
	call, err := r.table.NewCall(delivery, parcel)
	if err == nil {
		call.LogBounds()
	}
	return outbox.Unknown, err
}

// inUnitOfWork commits what work did, on its connection, unless it fails.
func (r *receiver) inUnitOfWork(ctx context.Context, work func(*rfc.Session) error) error {
	// A user who may not even look it up learns so before a document number is drawn.
	commit, err := r.system.RFC().Function(ctx, "BAPI_TRANSACTION_COMMIT")
	if err != nil {
		return outbox.NotArrived(saprows.Blame(err))
	}
	session, err := r.system.RFC().Pin(ctx)
	if err != nil {
		return outbox.NotArrived(saprows.Blame(err))
	}
	// Closing rolls back what is not committed.
	defer session.Close()
	if err := work(session); err != nil {
		return err
	}
	killpoint.Reach("function.called")
	// Only a commit that waits reports a failed update.
	output, err := session.Call(ctx, &rfc.Request{Function: commit, Input: abap.Struct{"WAIT": abap.Scalar("X")}})
	if err == nil {
		err = outbox.NotArrived(rfc.CheckReturn(commit, output))
	} else if saprows.NeverRan(err) {
		err = outbox.NotArrived(err)
	}
	return saprows.Blame(err)
}

// refused reports whether SAP itself said that a call failed.
func refused(err error) bool {
	return errors.Is(err, saprows.ErrRefused) ||
		saprows.NeverRan(err) || rfc.Is(err, rfc.Exception) || rfc.Is(err, rfc.Aborted) || rfc.Is(err, rfc.Dump)
}
