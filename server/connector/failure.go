package connector

import (
	"context"
)

// FailureReporter is a Source whose system waits to hear whether its changes have arrived.
type FailureReporter interface {
	// ReportFailure tells the system that a run of its own deltas has failed for good. It is not
	// called for an attempt that will be repeated, or for a run that was cancelled.
	ReportFailure(ctx context.Context, failure RunFailure) error
}

// Awaiter is a Source whose system can stand still until its changes have been read.
type Awaiter interface {
	// Awaits reports whether the system waits for a read of the changes after position.
	Awaits(ctx context.Context, subject Subject, position Position, journal Journal) (bool, error)
}

// RunFailure is a failed run as its source sees it.
type RunFailure struct {
	Subject
	// Position is the last one that the job database knows of, or empty.
	Position Position
	Journal  Journal
	Message  string
}
