package views

import (
	"slices"
	"time"

	"github.com/spile-hq/spile/api"
)

// ChainPrefix starts the name of every object that is a process chain.
const ChainPrefix = "chain:"

// ChainURL returns the address of a chain's page. Without a log id it shows the latest run.
func ChainURL(ref api.ChainRunRef) string {
	return withQuery("/chain", values("connection", ref.Connection, "chain", ref.Chain, "log_id", ref.LogID))
}

// EventURL returns the address of the form that raises an event.
func EventURL(connection string) string { return withQuery("/event", values("connection", connection)) }

// ChainPage is a process chain with one of its runs.
type ChainPage struct {
	// Ref is what the address asks for.
	Ref   api.ChainRunRef
	Chain api.Chain
	// Report is nil if the chain has not run, or with a Problem.
	Report  *api.ChainReport
	Problem *api.Problem
	// Key makes a second press of the start button harmless.
	Key string
}

// interval is slow while nothing runs, since each look costs SAP several calls.
func (p ChainPage) interval() time.Duration {
	if p.Report != nil && !p.Report.State.Ended() || slices.ContainsFunc(p.runs(), func(run api.ChainRun) bool { return run.State == api.ChainActive }) {
		return time.Second
	}
	return 30 * time.Second
}

// runs gives the shown run the state of its report, which is the newer.
func (p ChainPage) runs() []api.ChainRun {
	runs := slices.Clone(p.Chain.Runs)
	for i := range runs {
		if p.shows(runs[i]) {
			runs[i].State = p.Report.State
		}
	}
	return runs
}

func (p ChainPage) shows(run api.ChainRun) bool {
	return p.Report != nil && p.Report.LogID == run.LogID
}

func (p ChainPage) runURL(run api.ChainRun) string {
	return ChainURL(api.ChainRunRef{ChainRef: p.Ref.ChainRef, LogID: run.LogID})
}

// EventPage is the form that raises an event.
type EventPage struct {
	Request api.EventRequest
	// Raised names the event that was just raised, if any.
	Raised  string
	Problem *api.Problem
	// Key is as in [ChainPage].
	Key string
}
