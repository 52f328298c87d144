package adso

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/chain"
	"github.com/spile-hq/spile/server/sink/outbox"
	"github.com/spile-hq/spile/server/sink/saprows"
)

const (
	firstPoll   = 50 * time.Millisecond
	slowestPoll = 5 * time.Second
)

// chainJournal keeps the intent to start the chain in the load's note.
type chainJournal struct {
	delivery *outbox.Delivery
	note     *note
}

func (j chainJournal) Record(ctx context.Context, entry json.RawMessage) error {
	j.note.Chain = entry
	return j.delivery.Remember(ctx, j.note)
}

func (j chainJournal) Last(context.Context) (json.RawMessage, error) { return j.note.Chain, nil }

// Finish runs the chain, and believes only the aDSO about what it did.
func (r *receiver) Finish(ctx context.Context, delivery *outbox.Delivery) (checks []api.Check, err error) {
	defer func() { err = saprows.Blame(err) }()
	n, err := r.recall(ctx, delivery)
	if err != nil || len(n.Requests) == 0 {
		return nil, err
	}
	requests := slices.Sorted(maps.Values(n.Requests))
	checks = []api.Check{r.readBackCheck(n, requests)}
	name := strings.ToUpper(strings.TrimSpace(r.target.Options[chainOption]))
	if name == "" {
		return checks, nil
	}
	start, journal := time.Now(), chainJournal{delivery, &n}
	logID, over, chainErr := r.runChain(ctx, name, journal)
	if !over {
		return nil, fmt.Errorf("%s loaded, and the activation is not confirmed: %w", named(requests), chainErr)
	}
	killpoint.Reach("adso.activated")
	waiting, err := r.notActivated(ctx, requests)
	if err != nil {
		return nil, err
	}
	if chainErr != nil || waiting != nil {
		// The next try starts the chain anew.
		return nil, cmp.Or(journal.Record(ctx, nil), r.failure(ctx, name, requests, waiting, chainErr))
	}
	delivery.Log.Info("Activated", "chain", name, "log", logID, "took", time.Since(start).Round(time.Millisecond))
	detail := fmt.Sprintf("Process chain %s ended green (log %s).", name, logID)
	if r.object.activates() {
		detail += fmt.Sprintf(" BW shows that %s activated.", named(requests))
	}
	return append(checks, api.Check{Name: "Activation", Result: api.Passed, Detail: detail}), nil
}

func (r *receiver) readBackCheck(n note, requests []string) api.Check {
	check := api.Check{Name: "Inbound table", Result: api.Passed, Detail: "Read back, " + named(requests) + " equal to what was sent."}
	switch {
	case n.Unread > 0:
		check.Result, check.Detail = api.Warning, fmt.Sprintf("%d of the requests could not be read back. BW's count of their records is right.", n.Unread)
	case r.object.Business:
		check.Detail += " Amounts were not compared."
	}
	return check
}

// named starts a sentence about some requests.
func named(requests []string) string {
	if len(requests) == 1 {
		return "request " + requests[0] + " is"
	}
	return fmt.Sprintf("the %d requests from %s to %s are", len(requests), requests[0], requests[len(requests)-1])
}

// runChain starts the chain once and waits. over means that nothing more is to be learned of this start.
func (r *receiver) runChain(ctx context.Context, name string, journal connector.Journal) (logID string, over bool, err error) {
	limit := r.target.Options.Duration(timeoutOption)
	deadline := time.Now().Add(limit)
	for poll := firstPoll; ; poll = min(poll*3/2, slowestPoll) {
		if logID == "" {
			logID, err = r.chains.Start(ctx, name, journal)
			if err != nil && !errors.Is(err, connector.ErrUndecided) {
				return "", errors.Is(err, chain.ErrUnknown) && ctx.Err() == nil && !connector.Explain(err, connector.InDestination).Passing, err
			}
		}
		if logID != "" {
			if over, err = r.chains.Ended(ctx, name, logID); over || err != nil {
				return logID, over, err
			}
		}
		if time.Now().After(deadline) {
			return logID, false, fmt.Errorf("process chain %s (log %s) has not ended within %s", name, logID, limit)
		}
		connector.Pulse(ctx)
		if err := connector.Sleep(ctx, poll); err != nil {
			return logID, false, err
		}
	}
}

// notActivated returns the requests whose rows are not in the active table.
func (r *receiver) notActivated(ctx context.Context, requests []string) (waiting []string, err error) {
	if !r.object.activates() {
		return nil, nil
	}
	for _, request := range requests {
		// The rows come first: a request that is deleted in between must not pass for activated.
		held, err := r.inboundHolds(ctx, r.object, request)
		if err != nil {
			return nil, err
		}
		load, err := r.catalog.Load(ctx, r.object.dso, request)
		if err != nil {
			return nil, err
		}
		// A staging aDSO may keep its inbound rows.
		if !load.Loaded() || held && (r.object.dso.Model == bw.Standard || !load.Moved()) {
			waiting = append(waiting, request)
		}
	}
	return waiting, nil
}

func (r *receiver) failure(ctx context.Context, name string, requests, waiting []string, chainErr error) error {
	if waiting == nil {
		return fmt.Errorf("%s in effect, but %w", named(requests), chainErr)
	}
	cause := cmp.Or(chainErr, fmt.Errorf("process chain %s ended green all the same", name))
	// This only adds to the explanation.
	if blocking, _ := r.catalog.UnfinishedLoads(ctx, r.object.dso); len(blocking) > 0 && blocking[0].TSN < waiting[0] {
		cause = fmt.Errorf("%w; the earlier request %s is open or red, which holds up those after it", cause, blocking[0].TSN)
	}
	return &connector.Error{
		Origin: connector.InDestination, Err: fmt.Errorf("%s loaded into %s but not activated: %w", named(waiting), r.object.dso.Name, cause),
		Advice: "Remove the cause in BW and try again. If the rows are at fault, delete the requests in BW, correct the source, and give the load up.",
	}
}
