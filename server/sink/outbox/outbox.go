// Package outbox is the destination for receivers that have no transaction and keep no checkpoint.
//
// A load is cut into parcels and spooled whole before the first is sent, so bad input sends nothing,
// and a crash resumes without reading the source again. The journal holds the checkpoint, and the
// intent before each parcel. A parcel whose outcome is unknown is sent again only if the [Asker] or a
// person says so.
package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// Config says where an outbox delivers.
type Config struct {
	// WorkDir is [connector.Host.WorkDir].
	WorkDir string
	// System names the receiving system. A checkpoint holds for one system and object only.
	System   string
	Receiver Receiver
	// Where tells a person where to look for a parcel, as in "transaction SXMB_MONI".
	Where string
}

// Receiver is the far side, for one run. One goroutine uses it at a time.
type Receiver interface {
	// Pack starts a load. The packer hands each parcel to add, which does not keep body.
	Pack(ctx context.Context, schema *batch.Schema, add AddFunc) (Packer, error)
	// Send returns nil if the parcel arrived. Any error leaves the outcome unknown unless it is marked
	// by [NotArrived], or is a refused logon or a failure to connect. Send may be called in a
	// process that never called Pack. It calls [connector.CheckLease] after any wait of its own.
	Send(ctx context.Context, delivery *Delivery, parcel Parcel) error
}

// AddFunc spools a parcel that holds so many of the load's rows.
type AddFunc func(rows int, body []byte) error

// Packer cuts rows into parcels. It may be a [connector.Screener].
type Packer interface {
	// Write must not keep the batch.
	Write(ctx context.Context, b *batch.Batch) error
	// Flush adds the last parcel.
	Flush(ctx context.Context) error
}

// Parcel is what is sent in one piece.
type Parcel struct {
	// ID is 32 upper-case hex digits, unique, and the same whenever this parcel is sent.
	ID string
	// Number counts the load's parcels from 1, and FirstRow its rows.
	Number   int
	FirstRow int64
	Rows     int
	Body     []byte
	// Repeated means that an earlier try may have arrived.
	Repeated bool

	tickets [][]byte
}

// Outcome is what a receiver can tell about a parcel that was sent and not confirmed.
type Outcome int

// The outcomes.
const (
	// Unknown pauses the pipeline until a person answers.
	Unknown Outcome = iota
	// Arrived means that the parcel is there.
	Arrived
	// Missing means that it is not there and can no longer arrive.
	Missing
	// Deduplicated means that it may be there, and the receiver would not take it twice.
	Deduplicated
	// MayDouble means that it may be there, and is sent again all the same. The receipt warns of it.
	MayDouble
)

// Asker is a Receiver that can tell more than [Unknown].
type Asker interface {
	Ask(ctx context.Context, delivery *Delivery, parcel Parcel) (Outcome, error)
}

// Finisher is a Receiver with work to do after a load's last parcel, such as activating it.
type Finisher interface {
	// Finish returns checks for the receipt. It is called again after a crash or an error.
	Finish(ctx context.Context, delivery *Delivery) ([]api.Check, error)
}

// Delivery is a load on its way.
type Delivery struct {
	Log        *slog.Logger
	d          *destination
	checkpoint connector.Checkpoint
}

// Remember durably replaces the receiver's note about this load by a value that marshals to JSON.
func (v *Delivery) Remember(ctx context.Context, note any) (err error) {
	if v.d.entry.Open.Note, err = json.Marshal(note); err != nil {
		return err
	}
	return v.d.record(ctx)
}

// Recall reads the note, and leaves its argument alone if there is none.
func (v *Delivery) Recall(note any) error {
	if len(v.d.entry.Open.Note) == 0 {
		return nil
	}
	return json.Unmarshal(v.d.entry.Open.Note, note)
}

type notArrivedError struct{ error }

func (e notArrivedError) Unwrap() error { return e.error }

// NotArrived marks an error of [Receiver.Send] after which nothing of this try is or will be at the
// receiver. The queue tries again if the error is passing. It leaves nil alone.
func NotArrived(err error) error {
	if err == nil {
		return nil
	}
	return notArrivedError{err}
}

type inDoubtError struct{ error }

func (e inDoubtError) Unwrap() error { return e.error }

// InDoubt marks an error of a [Receiver.Send] that makes several calls, once one of them may have carried
// rows. A refused logon or a failure to connect then no longer shows that nothing arrived.
func InDoubt(err error) error { return inDoubtError{err} }

func surelyNotArrived(err error) bool {
	if _, doubted := errors.AsType[inDoubtError](err); doubted {
		return false
	}
	_, marked := errors.AsType[notArrivedError](err)
	socket, broken := errors.AsType[*net.OpError](err)
	return marked || broken && socket.Op == "dial" || explain(err).RefusedLogon != ""
}

func explain(err error) *connector.Error { return connector.Explain(err, connector.InDestination) }
