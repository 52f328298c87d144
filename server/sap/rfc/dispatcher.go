package rfc

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime/debug"
	"strings"

	"github.com/spile-hq/spile/server/sap/abap"
)

// Dispatcher is a [Service] that hands each call to a handler by the function's name. It answers
// pings itself. The zero value is ready; once it serves, it must not be changed.
type Dispatcher struct {
	// Admit, if set, may refuse a call before its handler runs.
	Admit func(ctx context.Context, function *Function) error
	// Log learns of handlers that panic. The default is [slog.Default].
	Log *slog.Logger

	functions map[string]dispatched
}

type dispatched struct {
	function *Function
	handler  Handler
}

// Handle adds a function, or replaces the one of that name. The handler gets input in canonical form.
// The text of its error goes to the caller.
func (d *Dispatcher) Handle(function *Function, handler Handler) {
	if d.functions == nil {
		d.functions = map[string]dispatched{}
	}
	d.functions[strings.ToUpper(function.Name)] = dispatched{function, handler}
}

// Lookup implements [Service].
func (d *Dispatcher) Lookup(name string) (*Function, Handler, bool) {
	name = strings.ToUpper(name)
	if found, ok := d.functions[name]; ok {
		return found.function, func(ctx context.Context, input abap.Struct) (Reply, error) { return d.run(ctx, found, input) }, true
	}
	if name == Ping.Name || name == "RFCPING" {
		return &Function{Name: name, Text: Ping.Text}, func(context.Context, abap.Struct) (Reply, error) { return Reply{}, nil }, true
	}
	return nil, nil, false
}

// Reset implements [Service]. A dispatcher keeps no unit of work.
func (*Dispatcher) Reset() {}

func (d *Dispatcher) run(ctx context.Context, called dispatched, input abap.Struct) (reply Reply, err error) {
	name := called.function.Name
	defer func() {
		if cause := recover(); cause != nil {
			cmp.Or(d.Log, slog.Default()).Error("An inbound call panicked", "function", name, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s has a fault; the server's log has the details", name)
		}
	}()
	if d.Admit != nil {
		if err := d.Admit(ctx, called.function); err != nil {
			return Reply{}, err
		}
	}
	if input, err = called.function.CheckInput(input); err != nil {
		return Reply{}, err
	}
	return called.handler(ctx, input)
}

// BackendFunc makes a [Backend] of a function.
type BackendFunc func(ctx context.Context, credentials Credentials) (Service, error)

// Logon implements [Backend].
func (f BackendFunc) Logon(ctx context.Context, credentials Credentials) (Service, error) {
	return f(ctx, credentials)
}
