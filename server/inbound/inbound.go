// Package inbound answers the calls that SAP makes to Spile, through a gateway or as SOAP-RFC.
// See docs/inbound.md.
package inbound

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"slices"
	"sync"

	"golang.org/x/time/rate"

	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/jobs"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/native/registered"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sap/soap"
	"github.com/spile-hq/spile/server/service"
	"github.com/spile-hq/spile/server/store"
)

// The limits of inbound calls. Those of the rate hold for each connection in each process, for the
// gateway and SOAP apart, so that callers without a token cannot crowd out those with one.
const (
	MaxCall        = registered.DefaultMaxCall
	CallsPerSecond = 20
	CallsAtOnce    = 200
)

// Path is where [Inbound.Handler] belongs.
const Path = "/sap/bc/soap/"

// Config is what inbound calls need of their process.
type Config struct {
	Service  *service.Service
	Auth     *auth.Auth
	Store    *store.Store
	Queue    *jobs.Queue
	Registry *connector.Registry
	Log      *slog.Logger
}

// Inbound is safe for concurrent use.
type Inbound struct {
	config Config

	mu        sync.Mutex
	webLimits map[string]*rate.Limiter
}

// New returns the inbound side of a process. It registers nowhere until [Inbound.KeepRegistered].
func New(config Config) *Inbound {
	return &Inbound{config: config, webLimits: map[string]*rate.Limiter{}}
}

func newLimit() *rate.Limiter { return rate.NewLimiter(CallsPerSecond, CallsAtOnce) }

var served = map[*rfc.Function]func(caller, context.Context, abap.Struct) (rfc.Reply, error){
	Notify: caller.notify, ETLNotify: caller.notify, StartPipeline: caller.start, PipelineResult: caller.result,
}

// Functions lists what SAP can call.
func Functions() []*rfc.Function {
	return slices.SortedFunc(maps.Keys(served), func(a, b *rfc.Function) int { return cmp.Compare(a.Name, b.Name) })
}

// dispatcher returns the functions as one caller on one connection sees them.
func (in *Inbound) dispatcher(connection string, principal auth.Principal, limit *rate.Limiter) *rfc.Dispatcher {
	c := caller{in.config.Service, in.config.Log.With("connection", connection), connection, principal}
	d := &rfc.Dispatcher{Log: c.log, Admit: func(context.Context, *rfc.Function) error {
		if !limit.Allow() {
			return fmt.Errorf("too many calls: Spile takes %d a second", CallsPerSecond)
		}
		return nil
	}}
	for function, serve := range served {
		d.Handle(function, func(ctx context.Context, input abap.Struct) (rfc.Reply, error) { return serve(c, ctx, input) })
	}
	return d
}

// Handler serves the functions as SOAP-RFC, with their WSDL. The user of Basic authentication names
// the connection, and the password is an API token.
func (in *Inbound) Handler() http.Handler {
	calls := http.MaxBytesHandler(soap.Handler(rfc.BackendFunc(in.logOn)), MaxCall)
	// A browser that has shown a WSDL keeps the credentials, and would add them to another site's form.
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > MaxCall {
			http.Error(w, fmt.Sprintf("the call is over the limit of %d bytes", MaxCall), http.StatusRequestEntityTooLarge)
			return
		}
		if auth.Encrypted(r) {
			r = r.Clone(r.Context())
			r.URL.Scheme = "https"
		}
		_, token, _ := r.BasicAuth()
		principal, err := in.config.Auth.Holder(r.Context(), token)
		if err == nil {
			r = r.WithContext(auth.With(r.Context(), principal))
		} else if status := service.Problem(err).Status; status != http.StatusUnauthorized {
			w.Header().Set("Retry-After", auth.RetryAfter)
			http.Error(w, fault(in.config.Log, err).Error(), status)
			return
		}
		calls.ServeHTTP(w, r)
	}))
}

func (in *Inbound) logOn(ctx context.Context, credentials rfc.Credentials) (rfc.Service, error) {
	principal, known := auth.From(ctx)
	if !known {
		return nil, &rfc.Error{Failure: rfc.Logon}
	}
	connection, err := in.config.Service.Connection(ctx, credentials.User)
	if errors.Is(err, store.ErrNotFound) || err == nil && connection.System != sapsystem.Name {
		return nil, &rfc.Error{Failure: rfc.Invalid, Text: fmt.Sprintf("the user must be the name of an SAP connection, which %.63q is not", credentials.User)}
	} else if err != nil {
		return nil, fault(in.config.Log, err)
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.webLimits[connection.Name] == nil {
		in.webLimits[connection.Name] = newLimit()
	}
	return in.dispatcher(connection.Name, principal, in.webLimits[connection.Name]), nil
}

// fault logs an error of Spile's own, and returns what a caller may know of it.
func fault(log *slog.Logger, err error) error {
	problem := service.Problem(err)
	if problem.Status >= http.StatusInternalServerError {
		log.Error("An inbound call failed", "error", err)
	}
	return errors.New(problem.Detail)
}
