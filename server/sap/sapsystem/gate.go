package sapsystem

import (
	"cmp"
	"context"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap"
)

// interactiveCalls is the number of places kept for people who are waiting.
const interactiveCalls = 1

// placesOf names the places that connections share, whatever their user, client or protocol. Ports
// of this machine are tunnels, each to another system.
func placesOf(address *sap.Address, group string) string {
	if group = strings.TrimSpace(group); group != "" {
		return "sap group " + strings.ToLower(group)
	}
	host := (&url.URL{Host: address.Host}).Hostname()
	if connector.IsLoopback(host) {
		host = address.Host
	}
	return "sap " + cmp.Or(strings.ToLower(host), address.Folder)
}

// Limit runs one exchange with SAP in one of the system's places. Calls through [System.RFC] do this already.
func (s *System) Limit(ctx context.Context, run func() error) (err error) {
	key, limit := s.places, s.maxCalls
	if connector.IsInteractive(ctx) {
		key, limit = key+" interactive", interactiveCalls
	}
	asked := time.Now()
	release, err := s.gate.Acquire(ctx, key, limit)
	if err != nil {
		return err
	}
	defer release()
	if err := connector.CheckLease(ctx); err != nil {
		return err
	}
	defer connector.Pulse(ctx)
	if s.watch != nil && s.name != "" {
		done := s.watch(s.name, time.Since(asked))
		defer func() { done(err) }()
	}
	return run()
}

// localGate holds the limits of one system in this process.
type localGate struct {
	mu     sync.Mutex
	places map[string]chan struct{}
}

func (g *localGate) Acquire(ctx context.Context, key string, limit int) (func(), error) {
	g.mu.Lock()
	if g.places == nil {
		g.places = map[string]chan struct{}{}
	}
	if g.places[key] == nil {
		g.places[key] = make(chan struct{}, limit)
	}
	places := g.places[key]
	g.mu.Unlock()
	select {
	case places <- struct{}{}:
		return func() { <-places }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
