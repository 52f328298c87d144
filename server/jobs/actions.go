package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/store"
)

// The bounds of the time between two looks at a chain, which is a tenth of the wait so far.
const shortestLook, longestLook = 500 * time.Millisecond, 30 * time.Second

// waiting ends an attempt that has nothing to do for now. The run keeps its place and no worker.
type waiting struct {
	what  string
	again time.Duration
}

func (w *waiting) Error() string { return "waiting for " + w.what }

// before does the steps before the load that are still to do.
func (a *attempt) before(ctx context.Context) error {
	run := a.claim.Run
	untouched := a.claim.Agenda.Done == 0 && a.claim.Agenda.Journal == nil
	if untouched {
		// A step that is bound to be refused must not find a chain started or the rows committed.
		for _, action := range run.Spec.Actions() {
			if err := a.onScheduler(ctx, action, func(scheduler connector.Scheduler, _ string) error { return scheduler.CheckAction(action) }); err != nil {
				return err
			}
		}
	}
	if run.Options.DryRun || run.Options.Resend != 0 {
		return nil // The first changes nothing, and the second reads no source.
	}
	if run.StartedBy == store.Notification {
		// BW has made the request already, and a chain that makes another would wake the pipeline without end.
		return a.noteWaking(ctx)
	}
	if untouched {
		if err := a.skipIfAwaited(ctx); err != nil {
			return err
		}
	}
	if a.claim.Agenda.LoadsEarly {
		return nil
	}
	if err := a.actUpTo(ctx, len(run.Spec.Before)); !errors.Is(err, errLoadFirst) {
		return err
	}
	a.claim.Agenda.LoadsEarly = true
	return a.saveAgenda(ctx)
}

// after does the steps after the load that are still to do.
func (a *attempt) after(ctx context.Context) error {
	spec := a.claim.Run.Spec
	if inVain, err := a.wokenInVain(ctx); inVain || err != nil {
		return err
	}
	if !a.claim.Agenda.LoadsEarly {
		a.claim.Agenda.Done = max(a.claim.Agenda.Done, len(spec.Before))
	}
	return a.actUpTo(ctx, len(spec.Actions()))
}

func (a *attempt) actUpTo(ctx context.Context, end int) error {
	ctx = connector.WithPulse(ctx, a.meter.Pulse)
	agenda := &a.claim.Agenda
	for agenda.Done < end {
		if err := context.Cause(ctx); err != nil {
			return err
		} else if a.claim.Run.Cancelling {
			return store.ErrCancelled
		}
		action := a.claim.Run.Spec.Actions()[agenda.Done]
		err := a.onScheduler(ctx, action, func(scheduler connector.Scheduler, connection string) error {
			if action.RaiseEvent != "" {
				if err := a.auditAction(ctx, "event.raise", connection, action); err != nil {
					return err
				}
				return a.raise(ctx, scheduler, action.Event())
			}
			return a.runChain(ctx, scheduler, api.ChainRef{Connection: connection, Chain: strings.ToUpper(action.StartChain)}, action)
		})
		if err != nil {
			return err
		}
		killpoint.Reach("action.done")
		agenda.Done, agenda.Journal, agenda.Since = agenda.Done+1, nil, time.Time{}
		if err := a.saveAgenda(ctx); err != nil {
			return err
		}
		killpoint.Reach("action.recorded")
	}
	return nil
}

func (a *attempt) onScheduler(ctx context.Context, action api.Action, do func(scheduler connector.Scheduler, connection string) error) error {
	spec, connection := a.claim.Run.Spec, action.Connection
	if connection == "" {
		if err := a.Use(ctx, spec.From.Connection, func(from *connector.Link) error {
			connection = connector.ActsOn(action, spec, from)
			return nil
		}); err != nil {
			return err
		}
	}
	return a.Use(ctx, connection, func(link *connector.Link) error {
		scheduler, err := link.Scheduler()
		if err != nil {
			return err
		}
		return do(scheduler, connection)
	})
}

// auditAction records each try before it is made, so that none goes unrecorded.
func (a *attempt) auditAction(ctx context.Context, name, connection string, action api.Action) error {
	return a.store.AuditRun(ctx, a.claim.Run, name, connection, store.Details{Action: &store.ActionDetails{Action: action}})
}

// raise is not cut short by a shutdown, which would leave its outcome unknown. Once the lease is
// gone the journal refuses it.
func (a *attempt) raise(ctx context.Context, scheduler connector.Scheduler, event api.Event) error {
	err := scheduler.Raise(context.WithoutCancel(ctx), event, actionJournal{a})
	if err == nil {
		a.log.Info(strings.TrimSpace("Raised event " + event.Name + " " + event.Parameter))
	}
	return err
}

func (a *attempt) runChain(ctx context.Context, scheduler connector.Scheduler, ref api.ChainRef, action api.Action) error {
	agenda := &a.claim.Agenda
	if agenda.Since.IsZero() {
		if err := a.auditAction(ctx, "chain.start", ref.Connection, action); err != nil {
			return err
		}
		logID, err := scheduler.Start(context.WithoutCancel(ctx), ref.Chain, actionJournal{a})
		if errors.Is(err, connector.ErrUndecided) {
			return &waiting{"BW to list the run of process chain " + ref.Chain, time.Second}
		} else if err != nil {
			return err
		}
		killpoint.Reach("action.started")
		agenda.Since, agenda.Chains = time.Now(), append(agenda.Chains, api.ChainRunRef{ChainRef: ref, LogID: logID})
		if err := a.saveAgenda(ctx); err != nil {
			return err
		}
		a.log.Info("Started process chain "+ref.Chain, "log", logID, "wait", action.Waits())
	}
	if !action.Waits() {
		return nil
	}
	limit, err := time.ParseDuration(action.TimeLimit())
	if err != nil {
		return err
	}
	logID := agenda.Chains[len(agenda.Chains)-1].LogID
	ended, err := scheduler.Ended(ctx, ref.Chain, logID)
	killpoint.Reach("action.looked")
	switch waited := time.Since(agenda.Since); {
	case err != nil:
		return err
	case ended:
		a.log.Info("Process chain "+ref.Chain+" ended green", "after", waited.Round(time.Second))
		return nil
	case waited < limit:
		if err := a.checkStandoff(ctx, ref.Chain); err != nil {
			return err
		}
		return &waiting{"process chain " + ref.Chain, min(max(waited/10, shortestLook), longestLook, limit-waited)}
	}
	return &connector.Error{
		Origin: connector.InSource, Err: fmt.Errorf("process chain %s (log %s) has not ended within %s", ref.Chain, logID, action.TimeLimit()),
		Advice: "It goes on in BW. See on its page which process it waits for, or raise the step's timeout.",
	}
}

// saveAgenda outlasts a cancel, since it records what has happened.
func (a *attempt) saveAgenda(ctx context.Context) error {
	cancelling, err := a.store.SaveAgenda(context.WithoutCancel(ctx), a.claim.Writer, a.claim.Agenda)
	a.claim.Run.Cancelling = cancelling
	return databaseFault(err)
}

// actionJournal is the connector.Journal of the step under way.
type actionJournal struct{ attempt *attempt }

func (j actionJournal) Record(ctx context.Context, entry json.RawMessage) error {
	j.attempt.claim.Agenda.Journal = entry
	return j.attempt.saveAgenda(ctx)
}

func (j actionJournal) Last(context.Context) (json.RawMessage, error) {
	return j.attempt.claim.Agenda.Journal, nil
}

// interlude returns the outcome of an attempt after which the run goes on as planned: it waits, or
// its load is over and the steps after it are next. Recording that together with the commit means
// that no failure of theirs can lead to another load.
func interlude(claim store.Claim, end ending) (o store.Outcome, ok bool) {
	o = store.Outcome{Status: api.RunQueued}
	if wait, ok := errors.AsType[*waiting](end.err); ok && !claim.Run.Cancelling {
		o.Waiting, o.RetryIn = wait.what, wait.again
		return o, true
	}
	stepsLeft := len(claim.Run.Spec.After) > 0 || claim.Agenda.LoadsEarly
	if end.err != nil || end.checkpoint == nil || !stepsLeft || claim.Run.Options.DryRun {
		return o, false
	}
	o.Waiting, o.Committed, o.Commit = "the steps after the load", true, &store.Commit{Checkpoint: end.checkpoint, ExpiresAt: end.expiresAt}
	return o, true
}

// afterCommit makes the failure of a step after the load say that the load stands.
func afterCommit(run api.Run, failure *api.Failure) *api.Failure {
	if !run.Committed {
		return failure
	}
	told := *failure
	told.Detail = "the rows are committed, but a step after the load failed: " + told.Detail
	return &told
}
