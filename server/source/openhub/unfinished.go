package openhub

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/openhub"
)

const (
	// overdueAfter is how long a request may go on running after its end time.
	overdueAfter = 10 * time.Minute

	firstPause, longestPause = 100 * time.Millisecond, 3 * time.Second
)

// drawPatiently waits a while for the request of a third-party destination that is still running.
// BW notifies only once, and may do so before it lists the request as finished.
func (r *reading) drawPatiently(ctx context.Context) error {
	giveUp, at := time.Now().Add(r.lockWait()), r.at
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		if err := r.draw(ctx); err != nil {
			return err
		}
		running := r.request.Delta && r.from.ThirdParty() && r.stop != nil && r.stop.State == openhub.Running
		if !running || r.hasWork() || time.Until(giveUp) < pause {
			return nil
		}
		if err := connector.Sleep(ctx, pause); err != nil {
			return err
		}
		r.agenda, r.at = agenda{}, at
	}
}

// list returns the requests from one on, and applies the option that trusts an end time.
func (r *reading) list(ctx context.Context, from openhub.ID) ([]openhub.Request, error) {
	trusts := r.request.Options.Bool(endOption)
	if trusts && r.from.RequestField == "" {
		return nil, connector.Invalid("option %s needs a technical key, and %s has a semantic one", endOption, r.from.Name)
	}
	requests, err := r.hub.Requests(ctx, r.from, from)
	for i := range requests {
		if trusts && requests[i].MayWait {
			requests[i].State = openhub.Waiting
		}
	}
	return requests, err
}

// checkReleased asks for a second sign beside an end time: that BW hands the request out.
func (r *reading) checkReleased(ctx context.Context, request openhub.Request, lockWait time.Duration) (err error) {
	if request.MayWait {
		_, err = r.hub.ReadPackage(ctx, r.from, request, 1, lockWait)
	}
	return err
}

// checkUnchanged refuses a request that has gone on after its end time.
func (r *reading) checkUnchanged(ctx context.Context, request openhub.Request) error {
	if !request.MayWait {
		return nil
	}
	now, err := r.list(ctx, request.ID)
	if err != nil || slices.Contains(now, request) {
		return err
	}
	return &connector.Error{
		Origin: connector.InSource, Passing: true, Err: fmt.Errorf("request %s of %s changed after its end time", request.ID, r.from.Name),
		Advice: "If BW gives a request an end time while it writes it, switch " + endOption + " off.",
	}
}

func isOverdue(request openhub.Request) bool {
	ended, err := time.Parse(time.DateTime, request.Time)
	return request.MayWait && err == nil && time.Since(ended) > overdueAfter
}

// overdue keeps BW and the pipeline from waiting for each other unnoticed.
func (r *reading) overdue(request openhub.Request) error {
	return &connector.Error{
		Origin: connector.InSource,
		Err:    fmt.Errorf("request %s of %s has the end time %s UTC, but BW lists it as running: it may be waiting for its status", request.ID, r.from.Name, request.Time),
		Advice: "Look at it in BW's monitor. If its job has died, delete it. If it waits for the third-party tool, " +
			"make sure that a request which is still being written has no TSTMP_FINISH in RSBKREQUEST, and then trust the end time.",
		Choices: []connector.Choice{{Label: "Trust a request's end time", Options: connector.Options{endOption: "true"}}},
	}
}
