package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

var (
	describeChain = rule{"chain.describe", auth.Viewer}
	readChainRun  = rule{"chain.read", auth.Operator}
	startChain    = rule{"chain.start", auth.Editor}
	raiseEvent    = rule{"event.raise", auth.Editor}
	// These are only ever recorded.
	chainStarted = rule{action: "chain.result"}
	eventRaised  = rule{action: "event.result"}
)

func askScheduler[T any](ctx context.Context, s *Service, connection string, question func(context.Context, connector.Scheduler) (T, error)) (T, error) {
	return ask(ctx, s, connection, func(ctx context.Context, link *connector.Link) (none T, err error) {
		scheduler, err := link.Scheduler()
		if err != nil {
			return none, at("connection", err)
		}
		return question(ctx, scheduler)
	})
}

// Chain describes a process chain, with its latest runs.
func (s *Service) Chain(ctx context.Context, ref api.ChainRef) (api.Chain, error) {
	if err := describeChain.on(ctx, ref.Connection); err != nil {
		return api.Chain{}, err
	}
	return askScheduler(ctx, s, ref.Connection, func(ctx context.Context, scheduler connector.Scheduler) (api.Chain, error) {
		chain, err := scheduler.Chain(ctx, ref.Chain)
		chain.NoStart = refusal(scheduler.CheckAction(api.Action{StartChain: ref.Chain}))
		return chain, err
	})
}

// ChainRun returns the state, processes and log of a chain's run.
func (s *Service) ChainRun(ctx context.Context, ref api.ChainRunRef) (api.ChainReport, error) {
	if err := readChainRun.on(ctx, ref.Connection); err != nil {
		return api.ChainReport{}, err
	}
	return askScheduler(ctx, s, ref.Connection, func(ctx context.Context, scheduler connector.Scheduler) (api.ChainReport, error) {
		return scheduler.Report(ctx, ref.Chain, ref.LogID)
	})
}

// StartChain starts a process chain. A repeat with the same key, if there is one, returns the first run.
func (s *Service) StartChain(ctx context.Context, ref api.ChainRef, idempotencyKey string) (api.ChainRunRef, error) {
	if err := startChain.on(ctx, ref.Connection); err != nil {
		return api.ChainRunRef{}, err
	}
	action := tidyAction(api.Action{Connection: ref.Connection, StartChain: ref.Chain})
	ref.Chain = action.StartChain
	logID, err := s.actOnce(ctx, startChain, chainStarted, action, idempotencyKey, func(ctx context.Context, scheduler connector.Scheduler, journal connector.Journal) (string, error) {
		for {
			logID, err := scheduler.Start(ctx, ref.Chain, journal)
			if !errors.Is(err, connector.ErrUndecided) {
				return logID, err
			}
			time.Sleep(time.Second)
		}
	})
	return api.ChainRunRef{ChainRef: ref, LogID: logID}, err
}

// RaiseEvent raises a background event. A repeat with the same key, if there is one, raises no other.
func (s *Service) RaiseEvent(ctx context.Context, request api.EventRequest, idempotencyKey string) (api.Event, error) {
	if err := raiseEvent.on(ctx, request.Connection); err != nil {
		return api.Event{}, err
	}
	action := tidyAction(api.Action{Connection: request.Connection, RaiseEvent: request.Name, Parameter: request.Parameter})
	if action.RaiseEvent == "" {
		return api.Event{}, invalid("name", "an event needs its name")
	}
	_, err := s.actOnce(ctx, raiseEvent, eventRaised, action, idempotencyKey, func(ctx context.Context, scheduler connector.Scheduler, journal connector.Journal) (string, error) {
		return "", scheduler.Raise(ctx, action.Event(), journal)
	})
	return action.Event(), err
}

// actOnce audits an action and its result, and gives it the journal that its repeats share.
func (s *Service) actOnce(ctx context.Context, asked, ended rule, action api.Action, key string,
	act func(context.Context, connector.Scheduler, connector.Journal) (logID string, err error),
) (string, error) {
	key = fmt.Sprintf("%q", []string{action.Connection, action.StartChain, action.RaiseEvent, action.Parameter, cmp.Or(key, rand.Text())})
	// A closed tab must not leave the outcome unknown.
	ctx = context.WithoutCancel(ctx)
	sent := false
	logID, err := askScheduler(ctx, s, action.Connection, func(ctx context.Context, scheduler connector.Scheduler) (string, error) {
		if err := scheduler.CheckAction(action); err != nil {
			return "", err
		}
		release, err := s.queue.Host().Gate.Acquire(ctx, "request "+key, 1)
		if err != nil {
			return "", err
		}
		defer release()
		if err := asked.audit(ctx, s.store, action.Connection, store.Details{Action: &store.ActionDetails{Action: action}}); err != nil {
			return "", err
		}
		sent = true
		return act(ctx, scheduler, s.store.RequestJournal(key))
	})
	if !sent {
		return "", err
	}
	result := store.ActionDetails{Action: action, LogID: logID}
	if err != nil {
		// Clients and proxies repeat a request after a 502 or 504, and one without a key must not be repeated.
		problem := Problem(err)
		if problem.Status > http.StatusInternalServerError {
			problem.Status, problem.Title = http.StatusUnprocessableEntity, http.StatusText(http.StatusUnprocessableEntity)
			err = problem
		}
		result.Failure = problem.Detail
	}
	// The attempt is on record. Reporting a failure now would invite a repeat of one that worked.
	_ = ended.audit(ctx, s.store, action.Connection, store.Details{Action: &result})
	return logID, err
}

// tidyAction writes names as SAP keeps them.
func tidyAction(action api.Action) api.Action {
	action.StartChain, action.RaiseEvent = strings.ToUpper(strings.TrimSpace(action.StartChain)), strings.ToUpper(strings.TrimSpace(action.RaiseEvent))
	action.Timeout, action.Connection = strings.TrimSpace(action.Timeout), strings.TrimSpace(action.Connection)
	return action
}
