package engine

import (
	"slices"
	"sync"
	"time"

	"github.com/spile-hq/spile/api"
)

// The steps of a run.
const (
	stepPrepare = "prepare"
	stepRead    = "read"
	stepWrite   = "write"
	stepCheck   = "check"
	stepCommit  = "commit"
)

// Meter shows a run's progress while it goes on. The zero value is ready, and safe for concurrent use.
type Meter struct {
	mu          sync.Mutex
	progress    api.Progress
	stepStart   time.Time
	lastAdvance time.Time
}

// Progress returns the state at this moment.
func (m *Meter) Progress() api.Progress {
	m.mu.Lock()
	defer m.mu.Unlock()
	progress := m.progress
	progress.Steps = slices.Clone(progress.Steps)
	if progress.Step != "" {
		addTime(&progress, progress.Step, time.Since(m.stepStart))
	}
	return progress
}

// LastAdvance returns when the run last showed life, or the zero time before it starts.
func (m *Meter) LastAdvance() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.lastAdvance
}

func (m *Meter) update(change func(*api.Progress)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.progress)
	m.lastAdvance = time.Now()
}

// Pulse notes life without progress; see connector.Pulse.
func (m *Meter) Pulse() { m.update(func(*api.Progress) {}) }

// enter ends the step under way and starts another, or none for "".
func (m *Meter) enter(step string) {
	m.update(func(p *api.Progress) {
		if p.Step != "" {
			addTime(p, p.Step, time.Since(m.stepStart))
		}
		if p.Step, m.stepStart = step, time.Now(); step != "" {
			addTime(p, step, 0)
		}
	})
}

func addTime(p *api.Progress, step string, spent time.Duration) {
	i := slices.IndexFunc(p.Steps, func(s api.StepTime) bool { return s.Step == step })
	if i < 0 {
		i, p.Steps = len(p.Steps), append(p.Steps, api.StepTime{Step: step})
	}
	p.Steps[i].Seconds += spent.Seconds()
}
