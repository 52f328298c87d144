// Package chains simulates BW's process chains and background events. A chain is a row of Go
// functions, so other parts of the sandbox, and tests, can define their own.
package chains

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
)

// Chain is a process chain. Its processes run one after the other, until one fails.
type Chain struct {
	// Name has at most 25 characters, and Text 60.
	Name, Text string
	Processes  []Process
	// Event, if set, is a background event that starts the chain. With EventParameter, only an event
	// raised with that parameter does.
	Event, EventParameter string
}

// withTrigger returns the processes behind the start process that every chain has.
func (c Chain) withTrigger() []Process {
	trigger := Process{Type: "TRIGGER", Variant: c.Name, Run: func(context.Context, *Step) error { return nil }}
	return slices.Concat([]Process{trigger}, c.Processes)
}

// Process is one step of a chain.
type Process struct {
	// Type is BW's name for the kind of process, such as DTP_LOAD, ADSOACT or ABAP.
	Type string
	// Variant names what it works on, such as the DTP.
	Variant string
	// Run may block, and the process is active until it returns. An error ends the chain red and
	// is written to its log.
	Run func(ctx context.Context, step *Step) error
}

// Pause returns a process that only takes time.
func Pause(kind, variant string, length time.Duration) Process {
	return Process{Type: kind, Variant: variant, Run: func(ctx context.Context, _ *Step) error {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(length):
			return nil
		}
	}}
}

// Event is a background event that was raised.
type Event struct{ Name, Parameter string }

// Scheduler holds a system's chains, events and runs. It is safe for concurrent use.
type Scheduler struct {
	now        func() time.Time
	texts, log *database.Table
	life       context.Context
	stop       context.CancelFunc

	mu     sync.Mutex
	chains map[string]Chain
	events map[string]bool
	raised []Event
	runs   []*Run
}

// New adds the tables of process chains to a system's content.
func New(company *content.Company, now func() time.Time) (*Scheduler, error) {
	s := &Scheduler{
		now: now, chains: map[string]Chain{}, events: map[string]bool{},
		texts: database.New(ddic.Structure("RSPCCHAINT", `*LANGU LANG Language; *CHAIN_ID CHAR(25) Process chain; *OBJVERS CHAR Version
			TXTLG CHAR(60) Description`), "Texts of process chains", nil),
		log: database.New(ddic.Structure("RSPCLOGCHAIN", `*CHAIN_ID CHAR(25) Process chain; *LOG_ID CHAR(25) Log id; DATUM DATS Date
			ZEIT TIMS Time; ANALYZED_STATUS CHAR Status`), "Runs of process chains", nil),
	}
	s.life, s.stop = context.WithCancel(context.Background())
	if err := addMessages(company); err != nil {
		return nil, err
	}
	return s, company.Add(s.texts, s.log)
}

// Close ends the context of every process.
func (s *Scheduler) Close() { s.stop() }

// Define adds a chain, or replaces the one of that name, and creates its event. It panics if the
// name or text is too long.
func (s *Scheduler) Define(chain Chain) {
	must(s.texts.Put([]string{"E", chain.Name, "A", chain.Text}))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.chains[chain.Name] = chain
	if chain.Event != "" {
		s.events[chain.Event] = true
	}
}

// DefineEvent creates a background event, as transaction SM62 does.
func (s *Scheduler) DefineEvent(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events[name] = true
}

// Start runs a chain in the background. Each call makes a new run, as in BW.
func (s *Scheduler) Start(name string) (*Run, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	chain, ok := s.chains[name]
	if !ok {
		return nil, fmt.Errorf("process chain %s does not exist", name)
	}
	return s.start(chain), nil
}

// Raise raises an event and starts the chains that wait for it.
func (s *Scheduler) Raise(event Event) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.events[event.Name] {
		return fmt.Errorf("event %s does not exist", event.Name)
	}
	s.raised = append(s.raised, event)
	for _, name := range slices.Sorted(maps.Keys(s.chains)) {
		if chain := s.chains[name]; chain.Event == event.Name && (chain.EventParameter == "" || chain.EventParameter == event.Parameter) {
			s.start(chain)
		}
	}
	return nil
}

// Raised returns the events raised so far, in order.
func (s *Scheduler) Raised() []Event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.raised)
}

// Runs returns a chain's runs, oldest first.
func (s *Scheduler) Runs(chain string) []*Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.runs), func(run *Run) bool { return run.Chain != chain })
}

func must(err error) {
	if err != nil {
		panic("sandbox: " + err.Error())
	}
}
