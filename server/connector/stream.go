package connector

import (
	"context"
	"time"
)

// Watcher is a Source that can tell cheaply whether a read of changes is worth starting, which makes
// its pipelines fit to run continuously.
type Watcher interface {
	// Ready reports whether enough waits after position, given how long ago the last run ended.
	Ready(ctx context.Context, subject Subject, position Position, idle time.Duration) (bool, error)
}

// Learner is a Source whose objects declare no fields. It finds them in the rows, and keeps them in its position.
type Learner interface {
	// DescribeAt is [Source.Describe] for a read of changes that goes on from position.
	DescribeAt(ctx context.Context, subject Subject, position Position) (*Description, error)
}

// DescribeAt describes an object for a read that goes on from a position, which may be empty.
func DescribeAt(ctx context.Context, source Source, subject Subject, position Position) (*Description, error) {
	if learner, ok := source.(Learner); ok && len(position) > 0 {
		return learner.DescribeAt(ctx, subject, position)
	}
	return source.Describe(ctx, subject)
}
