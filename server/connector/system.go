package connector

import (
	"context"
	"net/url"

	"github.com/spile-hq/spile/api"
)

// SystemKind declares a kind of system that connections can reach.
type SystemKind struct {
	Name    string // such as "sap"
	Title   string
	Schemes []string
	// Example is a URL to show in an empty form.
	Example string
	// HasPassword says whether connections take a password.
	HasPassword bool
	// Options can be given in the URL's query or beside it. Secret ones only beside it.
	Options []Option
	// Open checks the settings and returns the system. It does no I/O.
	Open func(Connection) (System, error)
	// Tidy is nil for a kind that stages nothing on the host.
	Tidy Tidy
}

// Connection is what is needed to reach a system.
type Connection struct {
	Name string
	// URL holds no password and no query: the query's values are in Options.
	URL      *url.URL
	Password string
	Options  Options
	Host     Host
	// Masking is nil without rules. With them, a system must let no value out except through its sources.
	Masking Masking
}

// Host is what the process lends to the systems it opens.
type Host struct {
	// Gate limits the load on systems. Nil means limits hold in this process only.
	Gate Gate
	// Logon guards the logons of this one connection. Nil means that only this process uses it.
	Logon LogonGuard
	// WatchCall is told of every call to SAP, unless it is nil.
	WatchCall CallWatch
	// FilesRoot confines file connections. Empty means no confinement, as on the command line.
	FilesRoot string
	// WorkDir is a durable private folder for state that is too large for a checkpoint.
	WorkDir string
	// SDKBridge and SNCLibrary are the paths of code that SAP connections may run. They belong to the
	// process, so that defining a connection never means choosing a program.
	SDKBridge, SNCLibrary string
	// Masking checks a connection's masking rules. Nil refuses any.
	Masking func(rules []string) (Masking, error)
}

// System is an open connection, shared by all its users in the process and safe for concurrent use.
type System interface {
	// Test tries the connection step by step. It stops at a step that makes the rest pointless.
	Test(ctx context.Context) []api.Check
	Close() error
}

// Gate hands out a limited number of places per key, across all workers.
type Gate interface {
	// Acquire waits for one of limit places. A process that dies gives its places back.
	Acquire(ctx context.Context, key string, limit int) (release func(), err error)
}

type interactiveKey struct{}

// Interactive marks work that a person is waiting for, so that it does not queue behind bulk calls.
func Interactive(ctx context.Context) context.Context {
	return context.WithValue(ctx, interactiveKey{}, true)
}

// IsInteractive reports whether a person is waiting for the work.
func IsInteractive(ctx context.Context) bool { return ctx.Value(interactiveKey{}) != nil }

type pulseKey struct{}

// WithPulse returns a context whose [Pulse] calls beat.
func WithPulse(ctx context.Context, beat func()) context.Context {
	return context.WithValue(ctx, pulseKey{}, beat)
}

// Pulse says that work is advancing though no row has come of it, as when a call returns nothing.
// A run without rows or pulses is ended as stalled.
func Pulse(ctx context.Context) {
	if beat, ok := ctx.Value(pulseKey{}).(func()); ok {
		beat()
	}
}
