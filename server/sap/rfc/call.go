// Package rfc calls SAP function modules over any transport.
package rfc

import (
	"context"

	"github.com/spile-hq/spile/server/sap/abap"
)

// Request is one call. Every Export, Changing and Tables parameter is asked for.
type Request struct {
	Function *Function
	// Input holds Import, Changing and Tables parameters. Omitted ones take SAP's defaults.
	Input abap.Struct
	// Streams receives the rows of the named table parameters, which are then left out of the result.
	// The rows count only if the call then succeeds.
	Streams map[string]RowFunc
	// ReadOnly says that the call changes nothing, so it may be repeated when a pooled connection
	// turns out to be dead before any row has arrived.
	ReadOnly bool
	// Before, if set, runs in [Client.Call] once the call has its turn, such as to record an intent.
	// After an error from it nothing is sent.
	Before func(context.Context) error
}

// RowFunc receives one row: the canonical text (see [abap.Scalar]) of each field of the row type,
// in order. The bytes are valid only until it returns. An error ends the call with that error.
type RowFunc func(cells [][]byte) error

// Caller runs calls. A cancelled context ends a call at once.
type Caller interface {
	Call(ctx context.Context, request *Request) (abap.Struct, error)
}

// Conn is one logged-on connection. It runs one call at a time.
type Conn interface {
	Caller
	// Alive reports whether the connection can run another call, as far as is known without I/O.
	Alive() bool
	Close() error
}

// Transport opens connections to one system as one user.
type Transport interface {
	Open(ctx context.Context) (Conn, error)
	// Stateful reports whether calls on one Conn share a unit of work, as a commit needs.
	Stateful() bool
}
