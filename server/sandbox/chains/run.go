package chains

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"sync"
	"time"
)

// The states of runs and processes. A process that has not begun is planned.
const (
	Planned = "P"
	Active  = "A"
	Green   = "G"
	Red     = "R"
)

// Run is one execution of a chain.
type Run struct {
	Chain, LogID string

	scheduler *Scheduler
	began     time.Time
	done      chan struct{}
	steps     []*Step

	mu       sync.Mutex
	status   string
	err      error
	messages []message
}

// Step is a process in a run.
type Step struct {
	// Chain and LogID name the run.
	Chain, LogID string

	run             *Run
	process         Process
	state, instance string
	began, ended    time.Time
}

// start needs the scheduler's lock.
func (s *Scheduler) start(chain Chain) *Run {
	now := s.now()
	// Log ids say nothing about the order of runs.
	sum := sha256.Sum256(fmt.Append(nil, chain.Name, len(s.runs), now.UnixNano()))
	run := &Run{Chain: chain.Name, LogID: base32.HexEncoding.EncodeToString(sum[:])[:25], scheduler: s, began: now, done: make(chan struct{})}
	for _, process := range chain.withTrigger() {
		run.steps = append(run.steps, &Step{Chain: run.Chain, LogID: run.LogID, run: run, process: process, state: Planned})
	}
	run.note("I", chainStarted, run.Chain)
	run.setStatus(Active, nil)
	s.runs = append(s.runs, run)
	go run.execute(s.life)
	return run
}

func (r *Run) execute(ctx context.Context) {
	defer close(r.done)
	for _, step := range r.steps {
		step.enter(Active, &step.began)
		if err := step.process.Run(ctx, step); err != nil {
			r.note("E", freeText, pieces(err.Error())...)
			r.note("E", processFailed, step.process.Type, step.process.Variant)
			step.enter(Red, &step.ended)
			r.setStatus(Red, err)
			return
		}
		r.note("S", processEnded, step.process.Type, step.process.Variant)
		step.enter(Green, &step.ended)
	}
	r.setStatus(Green, nil)
}

func (r *Run) setStatus(status string, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status, r.err = status, err
	must(r.scheduler.log.Put([]string{r.Chain, r.LogID, r.began.Format("20060102"), r.began.Format("150405"), status}))
}

func (r *Run) note(severity string, key messageKey, variables ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.messages = append(r.messages, message{key, severity, variables})
}

// Status returns [Active], [Green] or [Red].
func (r *Run) Status() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status
}

// Wait returns the error of the process that ended the run red, or nil once it is green.
func (r *Run) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-r.done:
		return r.err
	}
}

func (s *Step) enter(state string, at *time.Time) {
	now := s.run.scheduler.now()
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	s.state, *at = state, now
}

// Logf writes a line of up to 200 characters to the run's log.
func (s *Step) Logf(format string, args ...any) {
	s.run.note("I", freeText, pieces(fmt.Sprintf(format, args...))...)
}

// SetInstance names what the process made, such as a request.
func (s *Step) SetInstance(instance string) {
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	s.instance = instance
}
