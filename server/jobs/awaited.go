package jobs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

// errLoadFirst ends the wait for a chain that waits for the load.
var errLoadFirst = errors.New("the load comes first")

// isAwaited reports whether the source's system stands still until the pipeline has loaded.
func (a *attempt) isAwaited(ctx context.Context) (awaited bool, err error) {
	spec := a.claim.Run.Spec
	if !spec.OwnDeltas() {
		return false, nil
	}
	err = a.Use(ctx, spec.From.Connection, func(from *connector.Link) error {
		source, subject, err := from.Subject(spec.From, spec.Amounts)
		awaiter, ok := connector.Ability[connector.Awaiter](source)
		if err != nil || !ok {
			return err
		}
		position, err := a.position(ctx)
		if err == nil {
			awaited, err = awaiter.Awaits(ctx, subject, position, journal{a.store, a.claim.Writer, store.SourceJournal})
		}
		return err
	})
	return awaited, err
}

func (a *attempt) position(ctx context.Context) (connector.Position, error) {
	position, _, err := a.store.SourceState(ctx, a.claim.Run.Pipeline)
	return position, databaseFault(err)
}

// skipIfAwaited leaves out the steps before the load while an earlier request waits. BW makes no
// other until then, so their chain would fail in every run.
func (a *attempt) skipIfAwaited(ctx context.Context) error {
	before := a.claim.Run.Spec.Before
	if !slices.ContainsFunc(before, func(action api.Action) bool { return action.StartChain != "" }) {
		return nil
	}
	if awaited, err := a.isAwaited(ctx); !awaited {
		return err
	}
	a.log.Info("A request already waits in BW, so the steps before the load are left out")
	a.claim.Agenda.Done = len(before)
	return a.saveAgenda(ctx)
}

// checkStandoff keeps a step before the load and its chain from waiting for each other.
func (a *attempt) checkStandoff(ctx context.Context, chain string) error {
	if a.claim.Agenda.Done >= len(a.claim.Run.Spec.Before) {
		return nil
	}
	if awaited, err := a.isAwaited(ctx); !awaited {
		return err
	}
	if !a.claim.Run.Committed {
		a.log.Info("A request waits in BW, so it is loaded before process chain " + chain + " has ended")
		return errLoadFirst
	}
	return &connector.Error{
		Origin: connector.InSettings, Err: fmt.Errorf("process chain %s has not ended, and a second request waits for the pipeline", chain),
		Advice: "The next run loads it. For a chain that makes several requests, set wait to false and let notifications start the loads.",
	}
}

// noteWaking keeps what [attempt.wokenInVain] needs.
func (a *attempt) noteWaking(ctx context.Context) error {
	if len(a.claim.Run.Spec.After) == 0 || a.claim.Agenda.WokenAt != nil {
		return nil
	}
	position, err := a.position(ctx)
	if err != nil {
		return err
	}
	a.claim.Agenda.WokenAt = new(string(position))
	return a.saveAgenda(ctx)
}

// wokenInVain reports whether a notification was about a request that another run has loaded, whose
// steps after the load must not be done twice.
func (a *attempt) wokenInVain(ctx context.Context) (bool, error) {
	if a.claim.Agenda.WokenAt == nil {
		return false, nil
	}
	position, err := a.position(ctx)
	if err != nil || string(position) != *a.claim.Agenda.WokenAt {
		return false, err
	}
	a.log.Info("There was no new request, so the steps after the load are left out")
	return true, nil
}
