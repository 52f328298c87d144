package openhub

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/openhub"
)

// lookEvery is how often a continuous pipeline asks BW.
const lookEvery = 5 * time.Second

// looks holds when each question was last put to BW.
type looks struct {
	mu   sync.Mutex
	last map[string]time.Time
}

func (l *looks) due(question string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.last, func(_ string, at time.Time) bool { return time.Since(at) >= lookEvery })
	if _, asked := l.last[question]; asked {
		return false
	}
	if l.last == nil {
		l.last = map[string]time.Time{}
	}
	l.last[question] = time.Now()
	return true
}

// glance prepares a reading that only lists requests.
func (s *source) glance(ctx context.Context, subject connector.Subject, at connector.Position) (r *reading, err error) {
	r = &reading{source: s, request: connector.ReadRequest{Subject: subject, Delta: true}}
	if r.at, err = parsePosition(at); err != nil {
		return nil, err
	}
	if r.skipped, err = parseSkipped(subject.Options[skipOption]); err != nil {
		return nil, err
	}
	r.from, err = s.hub.Destination(ctx, subject.Object.Name)
	return r, err
}

// hasWork reports whether a read would load a request, answer BW, or fail over what holds it up.
func (r *reading) hasWork() bool {
	stuck := r.stop != nil && (isOverdue(*r.stop) || r.stop.State != openhub.Running && r.behind > 0)
	return stuck || r.at.Unreported || slices.ContainsFunc(r.steps, func(s step) bool { return !s.leaveOut })
}

// Ready implements connector.Watcher.
func (s *source) Ready(ctx context.Context, subject connector.Subject, at connector.Position, _ time.Duration) (bool, error) {
	question := fmt.Sprint(subject.Object, subject.Options, string(at))
	if !s.looks.due(question) {
		return false, nil
	}
	r, err := s.glance(ctx, subject, at)
	if err == nil {
		err = r.draw(ctx)
	}
	return err == nil && r.hasWork(), err
}

// Awaits implements connector.Awaiter.
func (s *source) Awaits(ctx context.Context, subject connector.Subject, at connector.Position, journal connector.Journal) (bool, error) {
	r, err := s.glance(ctx, subject, at)
	if err == nil && reports(r.from, subject) {
		r.request.Journal = journal
		err = r.draw(ctx)
	} else if err == nil {
		return false, nil
	}
	if err != nil && connector.Explain(err, connector.InSource).Pause {
		return true, nil // The read explains it, unless it starts over.
	}
	return err == nil && r.hasWork(), err
}
