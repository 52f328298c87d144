package service

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/schedule"
	"github.com/spile-hq/spile/server/store"
)

// checkTogether refuses a state in which pipelines get in each other's way. It comes last in every
// transaction that changes pipelines or connections, so one file can make a change in any order.
func (s *Service) checkTogether(ctx context.Context, tx *store.Store) error {
	specs, err := tx.LockSpecs(ctx)
	if err != nil {
		return err
	}
	if err := checkFollowers(specs); err != nil {
		return err
	}
	if err := checkStarters(ctx, tx, specs); err != nil {
		return err
	}
	return s.checkSubscribers(ctx, tx, specs)
}

func checkSchedule(spec api.PipelineSpec) error {
	zone, err := schedule.Zone(spec.TimeZone)
	if err != nil {
		return invalid("time_zone", "%w", err)
	}
	if spec.Schedule == "" {
		return nil
	}
	if _, err := schedule.Parse(spec.Schedule, zone); err != nil {
		return invalid("schedule", "%w", err)
	}
	return nil
}

func checkContinuous(spec api.PipelineSpec, from *connector.Link) error {
	if rule, _ := schedule.Parse(spec.Schedule, time.UTC); !rule.Continuous { // Having no schedule is the only error left.
		return nil
	}
	source, subject, err := from.Subject(spec.From, spec.Amounts)
	if _, watches := connector.Ability[connector.Watcher](source); err == nil && (!watches || !spec.OwnDeltas()) {
		return invalid("schedule", `a continuous pipeline reads a Kafka topic or an Open Hub destination in mode delta; for %s, use a schedule such as "every 1m"`, subject.Object)
	}
	if _, isFilled := connector.Ability[connector.Awaiter](source); isFilled && len(spec.Before) > 0 {
		return invalid("schedule", `a continuous pipeline runs only once BW has made a request, which is too late for steps before the load; use a schedule such as "every 1h"`)
	}
	return err
}

// leaderOf names the pipeline after which this one runs, if any.
func leaderOf(spec api.PipelineSpec) string {
	rule, _ := schedule.Parse(spec.Schedule, time.UTC) // Having no schedule is the only error left.
	return rule.After
}

func checkFollowers(specs map[string]api.PipelineSpec) error {
	leaders := map[string]string{}
	for name, spec := range specs {
		if leader := leaderOf(spec); leader != "" {
			leaders[name] = leader
		}
	}
	for _, name := range slices.Sorted(maps.Keys(leaders)) {
		if _, exists := specs[leaders[name]]; !exists {
			return invalid("schedule", "pipeline %s runs after %q, so a pipeline of that name must exist", name, leaders[name])
		}
		chain := []string{name}
		for next := leaders[name]; next != "" && len(chain) <= len(leaders); next = leaders[next] {
			if chain = append(chain, next); next == name {
				return invalid("schedule", "the schedules form a circle: %s", strings.Join(chain, " after "))
			}
		}
	}
	return nil
}

func (s *Service) checkSubscribers(ctx context.Context, tx *store.Store, specs map[string]api.PipelineSpec) error {
	readers := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(specs)) {
		if spec := specs[name]; spec.OwnDeltas() {
			readers[spec.From.Connection] = append(readers[spec.From.Connection], name)
		}
	}
	holders := map[string]string{}
	for _, connection := range slices.Sorted(maps.Keys(readers)) {
		link, err := s.openToCheck(ctx, tx, connection)
		if err != nil {
			// Nothing can run on it until it is saved again, and that brings us back here.
			continue
		}
		defer link.Close()
		for _, name := range readers[connection] {
			subscriber := subscriberName(link, specs[name])
			if other, taken := holders[subscriber]; taken && subscriber != "" {
				return sharedSubscription(other, name, subscriber)
			}
			holders[subscriber] = name
		}
	}
	return nil
}

func sharedSubscription(first, second, subscriber string) error {
	shared := connector.Invalid("pipelines %s and %s would share the subscription %s, and each would miss the changes that the other fetched", first, second, subscriber)
	shared.Advice = "Give one of them a connection with another SAP user or a service of its own, or let it load in full."
	return at("from.object", shared)
}

// subscriberName is empty for a pipeline that has no subscription.
func subscriberName(link *connector.Link, spec api.PipelineSpec) string {
	subscriber, subject, err := subscriberOf(link, spec)
	if err != nil {
		return ""
	}
	name, _ := subscriber.SubscriberOf(subject) // What has no name cannot subscribe.
	return name
}

// checkedBlackouts returns a connection's windows without blank lines and surplus spaces.
func checkedBlackouts(lines []string) (windows []string, err error) {
	for _, line := range lines {
		if words := strings.Fields(line); len(words) > 0 {
			windows = append(windows, strings.Join(words, " "))
		}
	}
	if len(windows) > schedule.MaxWindows {
		return nil, invalid("blackouts", "a connection has at most %d blackout windows", schedule.MaxWindows)
	}
	blackouts, err := schedule.ParseBlackouts(windows)
	if err != nil {
		return nil, invalid("blackouts", "%w", err)
	}
	if _, ends := blackouts.Clear(time.Now()); !ends {
		return nil, invalid("blackouts", "the blackout windows leave no time for any run")
	}
	return windows, nil
}
