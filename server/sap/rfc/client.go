package rfc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spile-hq/spile/server/sap/abap"
)

// The defaults of [ClientOptions].
const (
	DefaultMaxConns    = 5
	DefaultCallTimeout = 15 * time.Minute
	DefaultMetadataTTL = 10 * time.Minute
)

// ErrTimeLimit is in the chain of the [Network] error of a call that ran into its time limit.
var ErrTimeLimit = errors.New("SAP gave no complete answer within the time limit")

// ClientOptions tune a [Client]. A zero field takes its default.
type ClientOptions struct {
	// MaxConns bounds the open connections, pinned ones included. Further calls wait.
	MaxConns int
	// CallTimeout ends a call that is not over by then. It includes the time spent in a
	// [RowFunc], but not the wait for a free connection.
	CallTimeout time.Duration
	// MetadataTTL is how long interfaces and types are cached. A changed one goes unseen that long.
	MetadataTTL time.Duration
	// Logon is shared with other users of the same credentials. By default the client has its own.
	Logon *LogonGuard
	// Around wraps each exchange with SAP, metadata reads included, such as to limit the load.
	// It calls run at most once, and its result is the call's.
	Around func(ctx context.Context, run func() error) error
	// Explain may wrap every error that the client returns.
	Explain func(error) error
}

// Resetter is a stateful [Conn] that can discard its unit of work without being closed.
type Resetter interface {
	Reset(ctx context.Context) error
}

// Client calls functions in one system as one user. It is safe for concurrent use.
type Client struct {
	transport Transport
	options   ClientOptions
	pool      *pool
	// pins is smaller than the pool, so that sessions cannot starve the metadata reads they need.
	pins      semaphore
	life      context.Context
	end       context.CancelFunc
	functions cache[*Function]
	types     cache[*abap.Type]
}

// NewClient returns a client. It does no I/O.
func NewClient(transport Transport, options ClientOptions) *Client {
	options.MaxConns = cmp.Or(max(options.MaxConns, 0), DefaultMaxConns)
	options.CallTimeout = cmp.Or(options.CallTimeout, DefaultCallTimeout)
	options.MetadataTTL = cmp.Or(options.MetadataTTL, DefaultMetadataTTL)
	options.Logon = cmp.Or(options.Logon, NewLogonGuard())
	if options.Around == nil {
		options.Around = func(_ context.Context, run func() error) error { return run() }
	}
	c := &Client{transport: transport, options: options, pool: newPool(options.MaxConns), pins: make(semaphore, max(options.MaxConns-1, 1))}
	c.functions.ttl, c.types.ttl = options.MetadataTTL, options.MetadataTTL
	c.life, c.end = context.WithCancel(context.Background())
	return c
}

// Stateful reports whether [Client.Pin] is possible.
func (c *Client) Stateful() bool { return c.transport.Stateful() }

// Close ends the running calls and closes every connection. Work that is not committed is lost.
func (c *Client) Close() error {
	c.end()
	c.pool.close()
	return nil
}

// Call runs one call as its own unit of work: what the function does not commit itself is lost.
// It does not look at the RETURN parameter; see [CheckReturn].
func (c *Client) Call(ctx context.Context, request *Request) (abap.Struct, error) {
	output, err := c.call(ctx, request)
	return output, c.explain(err)
}

// Invoke looks a function up and calls it. A message of type E or A in RETURN is a [Returned]
// error, which comes with the output.
func (c *Client) Invoke(ctx context.Context, name string, input abap.Struct) (abap.Struct, error) {
	return c.invoke(ctx, c.call, name, Request{Input: input})
}

// Read is [Client.Invoke] for a function that changes nothing; see [Request.ReadOnly].
func (c *Client) Read(ctx context.Context, name string, input abap.Struct) (abap.Struct, error) {
	return c.invoke(ctx, c.call, name, Request{Input: input, ReadOnly: true})
}

type callFunc func(context.Context, *Request) (abap.Struct, error)

func (c *Client) invoke(ctx context.Context, call callFunc, name string, request Request) (output abap.Struct, err error) {
	if request.Function, err = c.Function(ctx, name); err != nil {
		return nil, err
	}
	if output, err = call(ctx, &request); err == nil {
		err = CheckReturn(request.Function, output)
	}
	return output, c.explain(err)
}

func (c *Client) explain(err error) error {
	if err == nil || c.options.Explain == nil {
		return err
	}
	return c.options.Explain(err)
}

func (c *Client) call(ctx context.Context, request *Request) (output abap.Struct, err error) {
	checked, err := checkRequest(request)
	if err != nil {
		return nil, err
	}
	err = c.exchange(ctx, func(ctx context.Context) error {
		if err := c.pool.slots.acquire(ctx); err != nil {
			return err
		}
		defer c.pool.slots.release()
		if request.Before != nil {
			if err := request.Before(ctx); err != nil {
				return err
			}
		}
		return c.limited(ctx, request.Function.Name, func(ctx context.Context) (err error) {
			output, err = c.callPooled(ctx, checked)
			return err
		})
	})
	return output, err
}

// exchange runs work inside the Around hook, with a context that also ends when the client closes.
func (c *Client) exchange(ctx context.Context, work func(context.Context) error) error {
	if c.life.Err() != nil {
		return ErrClosed
	}
	if err := cmp.Or(context.Cause(ctx), c.options.Logon.Refused()); err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(c.life, func() { cancel(ErrClosed) })()
	return c.options.Around(ctx, func() error { return work(ctx) })
}

// limited applies the time limit. An ended context is reported by its reason, not as the broken
// connection that follows from it.
func (c *Client) limited(ctx context.Context, function string, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, c.options.CallTimeout, ErrTimeLimit)
	defer cancel()
	err := work(ctx)
	cause := context.Cause(ctx)
	switch {
	case err == nil || cause == nil || Is(err, Logon):
		return err
	case errors.Is(cause, ErrTimeLimit):
		return &Error{Failure: Network, Function: function, Err: fmt.Errorf("%w of %s", ErrTimeLimit, c.options.CallTimeout)}
	}
	return cause
}

// callPooled copes with a pooled connection that died unnoticed. A read is simply repeated. Anything
// else must not run twice, so its connection is tried with a ping first.
func (c *Client) callPooled(ctx context.Context, request *checkedRequest) (abap.Struct, error) {
	conn := c.pool.takeIdle()
	if conn != nil && !request.ReadOnly && c.Stateful() {
		if _, err := conn.Call(ctx, &Request{Function: Ping, ReadOnly: true}); err != nil {
			c.pool.discard(conn)
			conn = nil
		}
	}
	if conn != nil {
		output, err := c.callAndRelease(ctx, conn, request)
		if !Is(err, Network) || !request.ReadOnly || request.streamed || ctx.Err() != nil {
			return output, err
		}
	}
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}
	return c.callAndRelease(ctx, conn, request)
}

// dial opens a connection. Only on a stateful transport is that a logon; otherwise any call can be one.
func (c *Client) dial(ctx context.Context) (conn *pooled, err error) {
	open := func() (err error) {
		conn, err = c.pool.dial(ctx, c.transport)
		return err
	}
	if c.Stateful() {
		err = c.options.Logon.Try(ctx, func() error { return c.options.Logon.Alone(ctx, open) })
	} else {
		err = open()
	}
	return conn, err
}

func (c *Client) callAndRelease(ctx context.Context, conn *pooled, request *checkedRequest) (output abap.Struct, err error) {
	reusable := false
	defer func() {
		if reusable {
			c.pool.keep(conn)
		} else {
			c.pool.discard(conn)
		}
	}()
	err = c.options.Logon.Try(ctx, func() (err error) {
		output, err = conn.Call(ctx, &request.Request)
		return err
	})
	reusable = conn.Alive() && !Is(err, Network) && ctx.Err() == nil
	if reusable && !request.ReadOnly && c.Stateful() {
		// Work left on the connection would be committed by a stranger's call.
		resetter, ok := conn.Conn.(Resetter)
		reusable = ok && resetter.Reset(ctx) == nil
	}
	return output, err
}
