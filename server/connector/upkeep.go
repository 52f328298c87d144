package connector

import (
	"context"
	"time"
)

// RestingPipeline is one that no worker is writing for.
type RestingPipeline struct {
	ID      string
	Deleted bool
	// Journal is the last entry of its destination's journal, or empty.
	Journal []byte
}

// Tidy removes what the pipelines staged on this host before a time and can no longer commit. It counts the loads.
type Tidy func(ctx context.Context, host Host, resting []RestingPipeline, before time.Time) (int64, error)

// CallWatch is told that a call of a connection begins, after waiting so long for its place, and returns what to tell of its end.
type CallWatch func(connection string, waited time.Duration) (done func(error))
