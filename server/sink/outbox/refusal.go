package outbox

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// RowRefuser is a Receiver that can leave single rows out of a parcel; see [Delivery.SetAside].
// Its packer must keep the rows in their order.
type RowRefuser interface {
	RefusesRows()
}

// Omitter is a Packer that puts some rows into no parcel.
type Omitter interface {
	Omits(b *batch.Batch, row int) bool
}

// Refuses implements [connector.Refuser].
func (l *load) Refuses() bool {
	_, ok := l.d.Receiver.(RowRefuser)
	return ok
}

// WriteWithTickets implements [connector.Refuser].
func (l *load) WriteWithTickets(ctx context.Context, b *batch.Batch, tickets [][]byte) error {
	omitter, omits := l.packer.(Omitter)
	for row, ticket := range tickets {
		if !omits || !omitter.Omits(b, row) {
			l.tickets = append(l.tickets, ticket)
		}
	}
	return l.Write(ctx, b)
}

// appendTickets starts a parcel's body with a line for the ticket of each of its rows, if they have any.
func (l *load) appendTickets(dst []byte, rows int) []byte {
	if len(l.tickets) == 0 {
		return dst
	}
	for _, ticket := range l.tickets[:rows] {
		dst = append(append(dst, ticket...), '\n')
	}
	l.tickets = l.tickets[rows:]
	return dst
}

// takeTickets undoes appendTickets.
func (s *sending) takeTickets(parcel Parcel) Parcel {
	if s.summary.Checkpoint.Unmapped != nil {
		lines := bytes.SplitN(parcel.Body, []byte("\n"), parcel.Rows+1)
		parcel.tickets, parcel.Body = lines[:len(lines)-1], lines[len(lines)-1]
	}
	return parcel
}

// CanSetAside reports whether the pipeline wants refused rows left out, rather than to stop at them.
func (p Parcel) CanSetAside() bool { return p.tickets != nil }

// SetAside durably rejects rows of the parcel that is being sent. messages holds all that the
// receiver leaves out of it, by their index from 0. It must be called before the others take
// effect, and counts only if the parcel then arrives.
func (v *Delivery) SetAside(ctx context.Context, parcel Parcel, messages map[int]string) error {
	var rows []connector.Refusal
	for _, row := range slices.Sorted(maps.Keys(messages)) {
		if row < 0 || row >= len(parcel.tickets) {
			return errors.New("a refused row is not one that can be set aside")
		}
		rows = append(rows, connector.Refusal{Ticket: parcel.tickets[row], Message: messages[row]})
	}
	receipt, err := v.d.Refuse(ctx, v.d.entry.Open.amend(v.checkpoint), rows)
	if err != nil {
		return err
	}
	v.d.entry.Open.Pending = &refusals{Receipt: receipt, Rows: len(rows)}
	return v.d.record(ctx)
}

// refusals is what a load's receipt becomes if the next parcel arrives without so many of its rows.
type refusals struct {
	Receipt api.Receipt `json:"receipt"`
	Rows    int         `json:"rows"`
}

// amend takes the rows refused so far out of the load's checkpoint.
func (o *openLoad) amend(checkpoint connector.Checkpoint) connector.Checkpoint {
	if o != nil && o.Receipt != nil {
		checkpoint.Receipt = *o.Receipt
	}
	return checkpoint
}

// settleRefusals is called once a parcel is known to have arrived. It returns how many rows it lacked.
func (o *openLoad) settleRefusals() (rows int) {
	if o.Pending != nil {
		o.Receipt, rows, o.Pending = &o.Pending.Receipt, o.Pending.Rows, nil
	}
	return rows
}
