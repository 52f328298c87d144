package readtable

import (
	"context"
	"errors"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// pauses are the waits before each further try. Longer outages are the job queue's to sit out.
var pauses = []time.Duration{50 * time.Millisecond, 500 * time.Millisecond, 2 * time.Second}

// retry repeats work after a passing fault. A call that ran into its time limit would only do so again.
func (s *Scan) retry(ctx context.Context, work func() error) error {
	waits := pauses
	if connector.IsInteractive(ctx) {
		waits = waits[:1]
	}
	for _, wait := range waits {
		err := work()
		if !passing(err) || ctx.Err() != nil {
			return err
		}
		s.request.Log.WarnContext(ctx, "repeating a call to SAP", "table", s.table.Name, "error", err)
		if err := connector.Sleep(ctx, wait); err != nil {
			return err
		}
	}
	return work()
}

func passing(err error) bool {
	failure, fromSAP := errors.AsType[*rfc.Error](err)
	return fromSAP && !errors.Is(err, rfc.ErrTimeLimit) && (failure.Failure == rfc.Network || connector.Explain(err, "").Passing)
}
