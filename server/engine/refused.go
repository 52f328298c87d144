package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// ticket is what it takes to reject a row that was counted as written, in any process.
type ticket struct {
	Row    map[string]*string `json:"row"`
	Totals []api.Total        `json:"totals,omitempty"`
}

// refuser returns the load if the rows that its destination refuses are to be set aside.
func (t *transfer) refuser() connector.Refuser {
	refuser, ok := t.part.load.(connector.Refuser)
	if !ok || t.mapper == nil || t.Rejects == nil || t.Spec.BadValues != rejectBadValues || !refuser.Refuses() {
		return nil
	}
	return refuser
}

// send writes the mapped form of b's rows.
func (t *transfer) send(ctx context.Context, b, mapped *batch.Batch) (err error) {
	refuser := t.refuser()
	if refuser == nil {
		return t.part.load.Write(ctx, mapped)
	}
	tickets := make([][]byte, b.Len())
	for row := range tickets {
		var tally batch.Tally
		one := mapped.Take([]int32{int32(row)})
		tally.Add(one)
		one.Release()
		if tickets[row], err = json.Marshal(ticket{rowTexts(b, row), tally.Count().Totals}); err != nil {
			return err
		}
	}
	return refuser.WriteWithTickets(ctx, mapped, tickets)
}

// refuse implements [connector.WriteRequest.Refuse].
func (t *Task) refuse(ctx context.Context, checkpoint connector.Checkpoint, rows []connector.Refusal) (api.Receipt, error) {
	receipt := checkpoint.Receipt
	written := api.Count{Rows: receipt.Written, Totals: receipt.Totals}
	var lines bytes.Buffer
	for _, refused := range rows {
		var given ticket
		if err := json.Unmarshal(refused.Ticket, &given); err != nil {
			return receipt, blame(err, connector.InSpile)
		}
		for i := range given.Totals {
			sum, negative := strings.CutPrefix(given.Totals[i].Sum, "-")
			if given.Totals[i].Sum = sum; !negative {
				given.Totals[i].Sum = "-" + sum
			}
		}
		written = batch.AddCounts(written, api.Count{Rows: -1, Totals: given.Totals})
		rejected := api.RejectedRow{Row: given.Row, Faults: []api.RejectedCell{{Reason: refused.Message, Mapped: true}}}
		if err := json.NewEncoder(&lines).Encode(rejected); err != nil {
			return receipt, err
		}
	}
	checkpoint.Run = t.Writer.Run
	if err := t.adoptRejects(ctx, &checkpoint); err != nil {
		return receipt, err
	}
	switch kept, err := t.Rejects.Keep(ctx, RejectedPiece{checkpoint.RejectedBy, checkpoint.Unmapped, receipt.Rejected, lines.Bytes(), len(rows)}); {
	case err != nil:
		return receipt, blame(err, connector.InSpile)
	case !kept:
		return receipt, noRoom()
	}
	receipt.Written, receipt.Totals, receipt.Rejected = written.Rows, written.Totals, receipt.Rejected+int64(len(rows))
	return receipt, nil
}

// countRefused takes the rows that the destination refused out of a committed receipt, and returns their number.
func (t *transfer) countRefused(receipt *api.Receipt) int64 {
	if t.refuser() == nil {
		return 0
	}
	final := t.destination.Checkpoint().Receipt
	refused := receipt.Written - final.Written
	t.Meter.update(func(p *api.Progress) { p.Written -= refused })
	receipt.Written, receipt.Totals, receipt.Rejected = final.Written, final.Totals, final.Rejected
	return refused
}
