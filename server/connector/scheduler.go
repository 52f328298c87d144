package connector

import (
	"context"
	"errors"

	"github.com/spile-hq/spile/api"
)

// ChainKind is the kind of object whose source is a [Scheduler].
const ChainKind = "chain"

// ErrUndecided is in the chain of an error that asking again in a moment may settle.
var ErrUndecided = errors.New("one may still appear")

// Scheduler is a Source whose system runs jobs of its own: BW's process chains and background events.
type Scheduler interface {
	// CheckAction refuses what could never be started or raised through this connection. It does no I/O.
	CheckAction(action api.Action) error
	// Start starts a chain and returns the run's log id. Start and Raise act at most once per
	// journal, and fail if they cannot tell whether an earlier call did.
	Start(ctx context.Context, chain string, journal Journal) (logID string, err error)
	Raise(ctx context.Context, event api.Event, journal Journal) error
	// Ended reports whether a run is over. For one that failed, the error says why.
	Ended(ctx context.Context, chain, logID string) (bool, error)
	Chain(ctx context.Context, name string) (api.Chain, error)
	Report(ctx context.Context, chain, logID string) (api.ChainReport, error)
}

// Scheduler returns the system's scheduler, or refuses a system that has none.
func (l *Link) Scheduler() (Scheduler, error) {
	if kind, err := l.Source(ChainKind); err == nil {
		if scheduler, ok := kind.Source().(Scheduler); ok {
			return scheduler, nil
		}
	}
	return nil, Invalid("%s connections have no process chains or events", l.Kind.Title)
}

// ActsOn returns the name of the connection through which a step of a pipeline acts. from is the
// pipeline's source.
func ActsOn(action api.Action, spec api.PipelineSpec, from *Link) string {
	if action.Connection != "" {
		return action.Connection
	}
	if _, err := from.Scheduler(); err != nil {
		return spec.To.Connection
	}
	return spec.From.Connection
}
