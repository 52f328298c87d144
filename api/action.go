package api

import (
	"cmp"
	"slices"
)

// Action is a step before or after a pipeline's load: it starts a process chain or raises an event.
type Action struct {
	StartChain string `json:"start_chain,omitempty" yaml:"start_chain,omitempty" example:"ZSALES_DAILY" doc:"The process chain to start."`
	Wait       *bool  `json:"wait,omitempty" yaml:"wait,omitempty" doc:"Wait for the chain's end, and fail if it is red. Default: true."`
	Timeout    string `json:"timeout,omitempty" yaml:"timeout,omitempty" example:"90m" doc:"The longest wait. Default: 6h."`
	RaiseEvent string `json:"raise_event,omitempty" yaml:"raise_event,omitempty" doc:"The background event to raise."`
	Parameter  string `json:"parameter,omitempty" yaml:"parameter,omitempty" doc:"Of the event."`
	Connection string `json:"connection,omitempty" yaml:"connection,omitempty" doc:"Default: the pipeline's source if that is SAP, else its destination."`
}

// DefaultChainTimeout is how long an action waits for its chain unless it says otherwise.
const DefaultChainTimeout = "6h"

// Waits reports whether the run goes on only once the action's chain has ended.
func (a Action) Waits() bool { return a.StartChain != "" && (a.Wait == nil || *a.Wait) }

// TimeLimit returns the timeout or its default.
func (a Action) TimeLimit() string { return cmp.Or(a.Timeout, DefaultChainTimeout) }

// Event returns the event that the action raises.
func (a Action) Event() Event { return Event{Name: a.RaiseEvent, Parameter: a.Parameter} }

// Actions returns the steps before the load, and then those after it.
func (s PipelineSpec) Actions() []Action { return slices.Concat(s.Before, s.After) }
