// Package registered lets SAP call Go: it registers a program id at a gateway, and answers the calls
// that ABAP makes to a destination of type T with that id.
//
// The protocol neither encrypts nor says who calls. Only the gateway's access lists limit that.
package registered

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/spile-hq/spile/server/sap/native/ni"
	"github.com/spile-hq/spile/server/sap/native/record"
	"github.com/spile-hq/spile/server/sap/native/route"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// The defaults of a [Config].
const (
	DefaultMaxCall     = 1 << 20
	DefaultCallTimeout = time.Minute
	DefaultRetryAfter  = 500 * time.Millisecond
)

const (
	openTimeout = 30 * time.Second
	// longestRetry is the longest wait between two attempts. A registration that lasts this long
	// starts the waits over.
	longestRetry = 30 * time.Second
	// settling is how long a refusal is waited for, since a gateway does not confirm a registration.
	settling = 200 * time.Millisecond
	// silence is how long a gateway may say nothing. It pings about every five minutes.
	silence = 16 * time.Minute
	// farewell bounds the wait for a gateway to take the last records.
	farewell = 2 * time.Second
)

// Config says where to register, and as what.
type Config struct {
	// Gateway is a host and port, such as bw.example:3300.
	Gateway string
	// Route leads to the gateway.
	Route route.Route
	// ProgramID is case-sensitive. If several programs hold one id, each call goes to one of them.
	ProgramID string
	// MaxCall is the size of the longest call, in bytes. Default: [DefaultMaxCall].
	MaxCall int
	// CallTimeout ends a handler's context. Default: [DefaultCallTimeout].
	CallTimeout time.Duration
	// RetryAfter is about the first wait after a loss. It doubles up to 30 s. Default: [DefaultRetryAfter].
	RetryAfter time.Duration
	// Report, if set, gets nil once the program is registered, and the reason when an attempt has
	// failed or the registration is lost.
	Report func(error)
}

// Check refuses settings that can never work. It does no I/O.
func (c Config) Check() error {
	if host, port, err := net.SplitHostPort(c.Gateway); err != nil || host == "" || port == "" {
		return errors.New("the gateway must be host:port, such as bw.example:3300")
	}
	return record.CheckProgramID(c.ProgramID)
}

// Serve keeps the program registered and answers its calls, one at a time, until ctx ends. It then
// ends the context of a call under way, sends its answer and unregisters. Only settings that fail
// [Config.Check] make it fail.
func Serve(ctx context.Context, config Config, service rfc.Service) error {
	if err := config.Check(); err != nil {
		return err
	}
	config.MaxCall = cmp.Or(config.MaxCall, DefaultMaxCall)
	config.CallTimeout = cmp.Or(config.CallTimeout, DefaultCallTimeout)
	if config.Report == nil {
		config.Report = func(error) {}
	}
	waits := backoff.NewExponentialBackOff(backoff.WithInitialInterval(cmp.Or(config.RetryAfter, DefaultRetryAfter)),
		backoff.WithMultiplier(2), backoff.WithMaxInterval(longestRetry), backoff.WithMaxElapsedTime(0))
	for {
		p, began := &program{Config: config, service: service}, time.Now()
		err := p.run(ctx)
		select {
		case <-ctx.Done():
			return nil
		default:
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("it closed the connection")
		}
		config.Report(fmt.Errorf("gateway %s: %w", config.Gateway, err))
		if p.registered && time.Since(began) > longestRetry {
			waits.Reset()
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(waits.NextBackOff()):
		}
	}
}

// program is one registration.
type program struct {
	Config
	service    rfc.Service
	conn       *ni.Conn
	registered bool
}

func (p *program) run(ctx context.Context) (err error) {
	opening, cancel := context.WithTimeoutCause(ctx, openTimeout, fmt.Errorf("no answer within %s", openTimeout))
	defer cancel()
	if p.conn, err = p.Route.Dial(opening, p.Gateway); err != nil {
		return err
	}
	defer p.conn.Close()
	if err := p.conn.Within(opening, p.register); err != nil {
		return err
	}
	for err == nil && ctx.Err() == nil {
		err = p.serveNext(ctx)
	}
	if ctx.Err() != nil {
		// A gateway that misses this notices the closed connection.
		_ = p.write(farewell, record.Unregistration())
	}
	return err
}

func (p *program) register() error {
	host, _ := os.Hostname()
	own, _ := netip.ParseAddrPort(p.conn.LocalAddr().String())
	hello := record.Hello{Address: own.Addr(), Host: cmp.Or(host, "spile"), Program: p.ProgramID}
	if err := p.conn.WriteFrame(hello.Registering()); err != nil {
		return err
	}
	welcome, err := p.conn.ReadFrame()
	if err != nil {
		return err
	}
	if err := record.CheckWelcome(welcome); err != nil {
		return err
	}
	return p.conn.WriteFrame(hello.Registration())
}

func (p *program) write(patience time.Duration, records ...[]byte) error {
	_ = p.conn.SetWriteDeadline(time.Now().Add(patience))
	defer func() { _ = p.conn.SetWriteDeadline(time.Time{}) }()
	for _, r := range records {
		if err := p.conn.WriteFrame(r); err != nil {
			return err
		}
	}
	return nil
}

// read returns the next record, whose body is valid until the next read.
func (p *program) read(ctx context.Context, patience time.Duration) (header *record.Header, body []byte, err error) {
	_ = p.conn.SetDeadline(time.Now().Add(patience))
	err = p.conn.Within(ctx, func() error {
		frame, err := p.conn.ReadFrame()
		if err == nil {
			header, body, err = record.Split(frame)
		}
		return err
	})
	if err != nil || header.Code() == 0 || header.Code() == record.Ended {
		return header, body, err
	}
	if text, ok := ni.Complaint(body); ok {
		return nil, nil, fmt.Errorf("it refused (%s): %s", header.Code(), text)
	}
	return nil, nil, fmt.Errorf("it refused (%s; SAP code %d)", header.Code(), header.SAPCode())
}

// serveNext waits for one call and answers it.
func (p *program) serveNext(ctx context.Context) error {
	if err := p.write(openTimeout, record.WaitForCall()); err != nil {
		return err
	}
	var conversation record.Conversation
	for {
		patience := silence
		if !p.registered {
			patience = settling
		}
		header, body, err := p.read(ctx, patience)
		silent := errors.Is(err, os.ErrDeadlineExceeded)
		if silent && p.registered {
			return fmt.Errorf("it has been silent for %s", silence)
		} else if err != nil && !silent {
			return err
		}
		if !p.registered {
			p.registered = true
			p.Report(nil)
		}
		switch {
		case silent:
		case header.Function() == record.Assign:
			conversation = header.Conversation()
		case header.Function() == record.Accept:
			return p.answer(ctx, cmp.Or(conversation, header.Conversation()), body)
		}
	}
}
