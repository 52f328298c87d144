package service

import (
	"context"
	"fmt"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

func subscriberOf(link *connector.Link, spec api.PipelineSpec) (connector.Subscriber, connector.Subject, error) {
	source, subject, err := link.Subject(spec.From, spec.Amounts)
	if err != nil {
		return nil, subject, err
	}
	subscriber, ok := connector.Ability[connector.Subscriber](source)
	if !ok || !spec.OwnDeltas() {
		return nil, subject, NewProblem(http.StatusNotFound, "this pipeline has no subscription", "Only a delta of an ODP has one.")
	}
	return subscriber, subject, nil
}

// subscriber calls no system. A connection that cannot be opened has no subscription to offer.
func (s *Service) subscriber(ctx context.Context, spec api.PipelineSpec) string {
	if !spec.OwnDeltas() {
		return ""
	}
	link, err := s.openToCheck(ctx, s.store, spec.From.Connection)
	if err != nil {
		return ""
	}
	defer link.Close()
	return subscriberName(link, spec)
}

// Subscription asks a pipeline's source about its subscription, and changes nothing there.
func (s *Service) Subscription(ctx context.Context, name string) (api.Subscription, error) {
	pipeline, err := readSubscription.onPipeline(ctx, s.store, name)
	if err != nil {
		return api.Subscription{}, err
	}
	position, journal, err := s.store.SourceState(ctx, name)
	if err != nil {
		return api.Subscription{}, err
	}
	return ask(ctx, s, pipeline.Spec.From.Connection, func(ctx context.Context, link *connector.Link) (api.Subscription, error) {
		subscriber, subject, err := subscriberOf(link, pipeline.Spec)
		if err != nil {
			return api.Subscription{}, err
		}
		return subscriber.Subscription(ctx, subject, position, journal)
	})
}

// TerminateSubscription makes the source stop collecting changes for a pipeline. The pipeline is
// paused first, so that no run starts meanwhile, and stays so until it is re-initialised.
func (s *Service) TerminateSubscription(ctx context.Context, name string) error {
	pipeline, err := terminateSubscription.onPipeline(ctx, s.store, name)
	if err != nil {
		return err
	}
	cause := api.Failure{
		Detail: caller(ctx) + " asked the source to terminate its subscription", Origin: string(connector.InSettings),
		Advice: "Re-initialise the pipeline to subscribe and load everything again, or delete it.", RunWith: &api.RunOptions{Reinitialize: true},
	}
	_, err = ask(ctx, s, pipeline.Spec.From.Connection, func(ctx context.Context, link *connector.Link) (none struct{}, err error) {
		subscriber, subject, err := subscriberOf(link, pipeline.Spec)
		if err != nil {
			return none, err
		}
		err = s.changePipeline(ctx, terminateSubscription, name, func(tx *store.Store) error { return tx.PauseIdlePipeline(ctx, name, cause) })
		if err != nil {
			return none, err
		}
		if err := subscriber.Terminate(ctx, subject); err != nil {
			return none, fmt.Errorf("the pipeline is paused, but its subscription may still exist: %w", err)
		}
		return none, s.store.ForgetExpiry(ctx, name)
	})
	return err
}
