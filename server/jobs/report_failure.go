package jobs

import (
	"context"
	"fmt"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

// reportLimit bounds the wait for a source that may be the very cause of the failure.
const reportLimit = 30 * time.Second

// reportFailure tells a source that waits for it that the run has failed for good. It keeps the
// lease meanwhile, so that the next run's report of success cannot come first.
func (a *attempt) reportFailure(ctx context.Context, end ending) {
	run := a.claim.Run
	loads := run.Spec.OwnDeltas() && !run.Committed && !run.Options.DryRun && run.Options.Resend == 0
	if end.err == nil || !loads || explain(end.err).RefusedLogon == run.Spec.From.Connection {
		return
	}
	ctx, cancel := context.WithTimeout(connector.WithLease(ctx, a.checkLease), reportLimit)
	defer cancel()
	// A commit may have begun or been settled since the attempt's own claim.
	claim, err := a.store.CurrentClaim(ctx, a.claim.Writer)
	if err != nil || claim.Writer != a.claim.Writer {
		return
	}
	outcome, _, _ := a.config.judge(claim, end)
	if outcome.Status != api.RunFailed {
		return
	}
	done := make(chan error, 1)
	go func() { done <- a.contain(func() error { return a.tellSource(ctx, outcome.Failure.Detail) }) }()
	ticker := time.NewTicker(a.beat())
	defer ticker.Stop()
	for {
		select {
		case err := <-done:
			if err != nil {
				a.log.Warn("The source could not be told of the failure", "error", err)
			}
			return
		case <-ticker.C:
			if _, err := a.store.Heartbeat(ctx, a.claim.Writer, a.config.Lease, a.progress()); err != nil {
				cancel()
			}
		}
	}
}

func (a *attempt) tellSource(ctx context.Context, detail string) error {
	run := a.claim.Run
	return a.Use(ctx, run.Spec.From.Connection, func(from *connector.Link) error {
		source, subject, err := from.Subject(run.Spec.From, run.Spec.Amounts)
		reporter, waits := connector.Ability[connector.FailureReporter](source)
		if err != nil || !waits {
			return err
		}
		position, err := a.position(ctx)
		if err != nil {
			return err
		}
		return reporter.ReportFailure(ctx, connector.RunFailure{
			Subject: subject, Position: position, Journal: journal{a.store, a.claim.Writer, store.SourceJournal},
			Message: fmt.Sprintf("Spile run %d of %s: %s", run.ID, run.Pipeline, detail),
		})
	})
}
