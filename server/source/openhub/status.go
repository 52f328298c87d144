package openhub

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sap/openhub"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// redLockWait is short, since a run that has failed should say so soon.
const redLockWait = 5 * time.Second

func reports(d *openhub.Destination, subject connector.Subject) bool {
	return d.ThirdParty() && subject.Options.Bool(statusOption)
}

// repair makes up for a report that a crash may have prevented. Whether BW takes a status twice is
// unconfirmed, so its refusal does no harm where it has turned the request green.
func (r *reading) repair(ctx context.Context) error {
	if !r.showsGreen {
		return r.report(ctx, r.lockWait())
	}
	if err := r.report(ctx, 0); !rfc.Is(err, rfc.Returned) {
		return err
	}
	r.at.Unreported = false
	return nil
}

func (r *reading) lockWait() time.Duration {
	if r.request.Preview {
		return 0
	}
	return r.request.Options.Duration(lockOption)
}

// report tells BW that the last committed request has arrived.
func (r *reading) report(ctx context.Context, lockWait time.Duration) error {
	if !r.at.Unreported {
		return nil
	}
	killpoint.Reach("openhub.reporting")
	message := "Loaded by Spile pipeline " + r.request.Writer.Pipeline
	if err := r.hub.SetGreen(ctx, r.at.Request, message, lockWait); err != nil {
		return fmt.Errorf("request %s is loaded, but BW could not be told: %w", r.at.Request, err)
	}
	killpoint.Reach("openhub.reported")
	r.request.Log.Info("Set the request to green in BW", "request", r.at.Request)
	r.at.Unreported = false
	return nil
}

// ReportFailure implements connector.FailureReporter. BW writes no request before the last is green,
// so only the newest finished one can be waiting.
func (s *source) ReportFailure(ctx context.Context, failure connector.RunFailure) error {
	r, err := s.glance(ctx, failure.Subject, failure.Position)
	if err != nil || !reports(r.from, failure.Subject) {
		return err
	}
	requests, err := r.list(ctx, r.at.Settled)
	requests = slices.DeleteFunc(requests, func(q openhub.Request) bool { return !q.Finished() || q.ID == r.at.Settled })
	if err != nil || len(requests) == 0 {
		return err
	}
	newest := requests[len(requests)-1]
	if err := r.checkReleased(ctx, newest, 0); err != nil {
		return err
	}
	entry, _ := json.Marshal(journalEntry{SetToRed: newest.ID}) // It holds only text.
	if err := failure.Journal.Record(ctx, entry); err != nil {
		return err
	}
	return s.hub.SetRed(ctx, newest.ID, failure.Message, redLockWait)
}
