package jobs

import (
	"context"
	"log/slog"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

// Worker returns the name under which this process executes runs.
func (q *Queue) Worker() string { return q.worker }

// Slots returns how many runs it executes at a time.
func (q *Queue) Slots() int { return q.config.Workers }

// Lease returns how long a process may be silent.
func (q *Queue) Lease() time.Duration { return q.config.Lease }

// logOutcome writes the end of an attempt to the process's log. It leaves out a failure's text, which can quote a row.
func (q *Queue) logOutcome(ctx context.Context, run api.Run, outcome store.Outcome) {
	facts := []any{"run", run.ID, "pipeline", run.Pipeline, "attempt", run.Attempt, "status", outcome.Status}
	level := slog.LevelInfo
	if outcome.Failure != nil {
		level, facts = slog.LevelWarn, append(facts, "origin", outcome.Failure.Origin)
	}
	switch {
	case outcome.Status.Ended():
		q.config.Log.Log(ctx, level, "Run ended", append(facts, "written", outcome.Progress.Written, "ms", time.Since(*run.StartedAt).Milliseconds())...)
	case outcome.Waiting == "":
		q.config.Log.Log(ctx, level, "Run queued again", facts...)
	}
}
