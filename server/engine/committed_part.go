package engine

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/spile-hq/spile/server/connector"
)

// recordOwnPart records a part that the destination finished as it was opened. A run that then failed
// would otherwise have no receipt, and rejected rows that no receipt counts are dropped.
func (t *Task) recordOwnPart(ctx context.Context, destination connector.Destination) error {
	last := destination.Checkpoint()
	if t.Record == nil || last == nil || last.Run != t.Writer.Run {
		return nil
	}
	return blame(t.Record(ctx, last), connector.InSpile)
}

// CommittedPart returns the checkpoint of the last part that an unfinished run committed, or nil.
func CommittedPart(ctx context.Context, task Task) (*connector.Checkpoint, error) {
	if task.Spec.Mode != deltaMode {
		return nil, nil
	}
	task.Log = cmp.Or(task.Log, slog.New(slog.DiscardHandler))
	destination, err := task.open(ctx)
	if err != nil {
		return nil, err
	}
	defer destination.Close()
	if last := destination.Checkpoint(); last != nil && last.Run == task.Writer.Run {
		return last, nil
	}
	return nil, nil
}
