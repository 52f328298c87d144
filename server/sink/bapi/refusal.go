package bapi

import (
	"context"
	"maps"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sink/outbox"
	"github.com/spile-hq/spile/server/sink/saprows"
)

// RefusesRows implements [outbox.RowRefuser].
func (*receiver) RefusesRows() {}

// sendWithoutRefused repeats a call that was rolled back, without the rows that its errors named,
// until one passes or an error names no row.
func (r *receiver) sendWithoutRefused(ctx context.Context, delivery *outbox.Delivery, parcel outbox.Parcel, request *rfc.Request) error {
	all, aside := request.Input.Rows(r.table.Parameter.Name), map[int]string{}
	for len(aside) < len(all) {
		var rows abap.Table
		var places []int
		for place, row := range all {
			if _, refused := aside[place]; !refused {
				rows, places = append(rows, row), append(places, place)
			}
		}
		request.Input[r.table.Parameter.Name] = rows
		var named map[int]string
		err := r.callAndCommit(ctx, func(caller rfc.Caller) error {
			output, err := caller.Call(ctx, request)
			if err != nil {
				return saprows.Blame(err)
			}
			if named, err = r.table.ReportRows(delivery, parcel, request, output, places); err != nil || len(aside) == 0 {
				return err
			}
			return outbox.NotArrived(delivery.SetAside(ctx, parcel, aside))
		})
		if len(named) == 0 {
			return err
		}
		maps.Copy(aside, named)
		connector.Pulse(ctx)
	}
	return outbox.NotArrived(delivery.SetAside(ctx, parcel, aside))
}
