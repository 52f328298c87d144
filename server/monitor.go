package server

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"time"

	"github.com/spile-hq/spile/server/alert"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/metrics"
	"github.com/spile-hq/spile/server/retention"
	"github.com/spile-hq/spile/server/store"
)

const (
	// firstCleaning lets a process settle first, and leaves time to stop one that was given the wrong flags.
	firstCleaning = time.Minute
	cleanEvery    = time.Hour
)

// openMonitoring comes before the queue, which lends the metrics to every system.
func (s *Server) openMonitoring(context.Context) error {
	s.self = store.Presence{
		Instance: rand.Text(), Role: string(cmp.Or(s.config.Role, All)), Version: Version(),
		URL: strings.TrimSuffix(s.config.Auth.PublicURL, "/"), StartedAt: time.Now(),
	}
	if s.self.URL == "" && s.config.Role != Worker {
		s.self.URL = s.URL()
	}
	s.metrics = metrics.New(s.store, s.self, s.log)
	return nil
}

// monitor shows this process's life, sends alerts and applies retention until stop is called. Every
// role does so, since it takes a web process to tell that all the workers are gone.
func (s *Server) monitor(ctx context.Context) (stop func()) {
	// A process that is finishing its work is still alive.
	lasting := context.WithoutCancel(ctx)
	living, die := context.WithCancel(lasting)
	ctx, rest := context.WithCancel(ctx)
	if s.self.Name = s.queue.Worker(); s.config.Role != Web {
		s.self.Slots = s.queue.Slots()
	}
	lease := s.queue.Lease()
	beat, holds := max(lease/3, 200*time.Millisecond), max(lease, 5*time.Second)
	report := func(context.Context) error {
		// One that is cancelled could still arrive after the row has been removed.
		ctx, cancel := context.WithTimeout(lasting, holds)
		defer cancel()
		return s.store.ReportPresence(ctx, s.self, holds)
	}
	// The first request finds this process listed. A failure shows at the next beat.
	_ = report(ctx)
	cleaner := retention.Cleaner{Policy: s.config.Keep, Store: s.store, Registry: s.config.Registry, Host: s.queue.Host(), Log: s.log}

	var chores sync.WaitGroup
	chores.Go(func() { s.repeat(living, "heartbeat", beat, beat, report) })
	chores.Go(func() {
		s.repeat(ctx, "find alerts", beat, 2*beat, func(ctx context.Context) error { return alert.Find(ctx, s.store) })
	})
	chores.Go(func() {
		s.repeat(ctx, "send alerts", beat, beat/2, func(ctx context.Context) error { return alert.Deliver(ctx, s.store, s.log) })
	})
	chores.Go(func() { s.repeat(ctx, "retention", firstCleaning, cleanEvery, cleaner.Clean) })
	return func() {
		rest()
		die()
		chores.Wait()
		ctx, cancel := context.WithTimeout(lasting, readyPatience)
		defer cancel()
		if err := s.store.EndPresence(ctx, s.self.Instance); err != nil {
			s.log.Warn("This process could not sign off, and will be shown as lost", "error", err)
		}
	}
}

// repeat does a chore until ctx ends. Of failures in a row it logs the first.
func (s *Server) repeat(ctx context.Context, chore string, first, every time.Duration, do func(context.Context) error) {
	for wait, failing := first, false; ; wait = every {
		if connector.Sleep(ctx, wait) != nil {
			return
		}
		err := do(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.log.Warn("A chore failed; it will be tried again", "chore", chore, "error", err)
		}
		failing = err != nil
	}
}
