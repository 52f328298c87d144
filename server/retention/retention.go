// Package retention deletes what has grown old: history in the job database, and files that runs left behind.
// Every step is safe to repeat, and for several processes at once.
package retention

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

// Days is how long something is kept. The zero value stands for its default.
type Days int

// Forever keeps everything.
const Forever Days = math.MaxInt32

const maxDays = 36500

// UnmarshalText reads "90d" or "forever". A bare number is refused, since 0 could mean both nothing and all.
func (d *Days) UnmarshalText(text []byte) error {
	given := strings.ToLower(strings.TrimSpace(string(text)))
	number, inDays := strings.CutSuffix(given, "d")
	switch days, err := strconv.Atoi(number); {
	case given == "":
		*d = 0
	case given == "forever":
		*d = Forever
	case inDays && err == nil && days >= 1 && days <= maxDays:
		*d = Days(days)
	default:
		return fmt.Errorf("give 1d to %dd, or forever, not %q", maxDays, text)
	}
	return nil
}

// Policy says how long each kind of thing is kept.
type Policy struct {
	// Runs and Logs default to [Forever]: history goes only when someone asks for that.
	Runs, Logs Days
	// Rejected is for the rejected rows of dry runs. Default: 30.
	Rejected Days
	// Staged is for files that were never published. Default: 7.
	Staged Days
}

// Cleaner applies a policy.
type Cleaner struct {
	Policy
	Store    *store.Store
	Registry *connector.Registry
	Host     connector.Host
	Log      *slog.Logger
}

// Clean makes one pass. A step that fails does not keep the others from running.
func (c Cleaner) Clean(ctx context.Context) (failures error) {
	note := func(what string, deleted int64, err error) {
		if deleted > 0 {
			c.Log.Info("Retention deleted old data", "what", what, "count", deleted)
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", what, err))
		}
	}
	for _, step := range []struct {
		what  string
		keep  Days
		prune func(context.Context, time.Duration) (int64, error)
	}{
		{"runs", cmp.Or(c.Runs, Forever), c.Store.PruneRuns},
		{"log lines", cmp.Or(c.Logs, Forever), c.Store.PruneLogs},
		{"rejected rows of dry runs", cmp.Or(c.Rejected, 30), c.Store.PruneRejected},
		{"staged loads", cmp.Or(c.Staged, 7), c.pruneFiles},
	} {
		if step.keep > 0 && step.keep <= maxDays {
			deleted, err := step.prune(ctx, time.Duration(step.keep)*24*time.Hour)
			note(step.what, deleted, err)
		}
	}
	deleted, err := c.Store.PruneExpired(ctx)
	note("expired records", deleted, err)
	return failures
}

func (c Cleaner) pruneFiles(ctx context.Context, age time.Duration) (removed int64, failures error) {
	resting, err := c.Store.RestingPipelines(ctx)
	if err != nil {
		return 0, err
	}
	// Deleting a pipeline clears only the work folder of the process that was asked.
	for _, pipeline := range resting {
		if pipeline.Deleted {
			failures = errors.Join(failures, connector.ForgetState(c.Host.WorkDir, pipeline.ID))
		}
	}
	for _, kind := range c.Registry.Systems {
		if kind.Tidy != nil {
			count, err := kind.Tidy(ctx, c.Host, resting, time.Now().Add(-age))
			removed, failures = removed+count, errors.Join(failures, err)
		}
	}
	return removed, failures
}
