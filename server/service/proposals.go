package service

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

const describedAtOnce = 4

// ProposeMany describes each object and proposes a pipeline for it. It saves nothing.
func (s *Service) ProposeMany(ctx context.Context, request api.ProposalRequest) (api.Proposals, error) {
	if err := savePipeline.somewhere(ctx); err != nil {
		return api.Proposals{}, err
	}
	if err := checkHowMany("sources", len(request.Sources)); err != nil {
		return api.Proposals{}, err
	}
	names, err := s.namerFor(ctx, request.To)
	if err != nil {
		return api.Proposals{}, err
	}
	objects := make([]connector.Object, len(request.Sources))
	for i, from := range request.Sources {
		if err := savePipeline.on(ctx, from.Connection); err != nil {
			return api.Proposals{}, err
		}
		if objects[i], err = connector.ParseObject(from.Object); err != nil {
			return api.Proposals{}, at("sources", err)
		}
	}
	ctx, cancel := forPerson(ctx)
	defer cancel()
	proposals := make([]api.Proposal, len(objects))
	var describing errgroup.Group
	describing.SetLimit(describedAtOnce)
	for i, from := range request.Sources {
		describing.Go(func() error {
			proposals[i] = s.proposeMode(ctx, from, names)
			return nil
		})
	}
	err = describing.Wait()
	for i, unnamed := range proposals {
		proposals[i] = names.propose(unnamed.Spec, objects[i], "")
		proposals[i].Note, proposals[i].Failure = unnamed.Note, unnamed.Failure
	}
	return api.Proposals{Items: proposals}, err
}

func checkHowMany(field string, count int) error {
	if count < 1 || count > api.MaxProposals {
		return invalid(field, "pick from 1 to %d objects at a time", api.MaxProposals)
	}
	return nil
}

// proposeMode picks the way of loading that is right without knowing what the columns mean.
func (s *Service) proposeMode(ctx context.Context, from api.From, names *namer) api.Proposal {
	p := api.Proposal{Spec: tidy(api.PipelineSpec{From: from})}
	d, err := s.describe(ctx, api.Subject{From: from})
	if err != nil {
		p.Failure = &Problem(err).Failure
		return p
	}
	own := p.Spec
	own.Mode = api.DeltaMode
	subscribes := s.subscriber(ctx, own) != ""
	var key []string
	for _, i := range d.Schema.Keys() {
		key = append(key, d.Schema.Fields[i].Name)
	}
	merges := len(key) > 0 && slices.Contains(names.sink.Writes, connector.Merge)
	rival := slices.IndexFunc(names.pipelines, func(other api.Pipeline) bool {
		return other.Spec.OwnDeltas() && other.Spec.To.Connection != names.connection &&
			other.Spec.From.Connection == from.Connection && other.Spec.From.Object == p.Spec.From.Object
	})
	switch {
	case subscribes && rival >= 0:
		p.Note = "Pipeline " + names.pipelines[rival].Name + " holds its subscription."
	case d.Feed && slices.Contains(names.sink.Writes, connector.Append):
		p.Spec.Mode, p.Spec.To.Write = api.DeltaMode, string(connector.Append)
		p.Note = "It delivers its rows in requests, and each is appended once."
	case d.OwnDeltas && merges:
		p.Spec.Mode, p.Spec.Key, p.Spec.To.Write = api.DeltaMode, key, string(connector.Merge)
		p.Note = "It reports its own changes."
	case d.OwnDeltas && subscribes && slices.Contains(names.sink.Writes, connector.Append):
		p.Spec.Mode, p.Spec.Key, p.Spec.To.Write = api.DeltaMode, key, string(connector.Append)
		p.Note = "It reports its own changes. The destination cannot merge, so they are kept as a log."
		if len(key) == 0 {
			p.Note = "It reports its own changes, but its key does not identify a row. Name one that does."
		}
	case merges && !subscribes:
		p.Spec.Mode, p.Spec.Key, p.Spec.To.Write = api.DeltaMode, key, string(connector.Merge)
		p.Spec.Delta, p.Note = &api.Delta{Method: "compare"}, "It has a key, so comparing finds every change, deletes too."
	case len(key) == 0:
		p.Note = "It has no key that identifies a row."
	default:
		p.Note = "A full load keeps the destination equal to the source."
	}
	return p
}

// AddPipelines adds new pipelines, all or none. Unlike [Service.Apply], it changes none that exists.
func (s *Service) AddPipelines(ctx context.Context, pipelines api.NewPipelines) error {
	if err := savePipeline.somewhere(ctx); err != nil {
		return err
	}
	if err := checkHowMany("items", len(pipelines.Items)); err != nil {
		return err
	}
	return s.store.InTx(ctx, func(tx *store.Store) error {
		for _, pipeline := range pipelines.Items {
			d, err := s.draftPipeline(ctx, tx, pipeline.Name, pipeline.Spec)
			if err == nil {
				d.Revision = 0
				_, err = d.save(ctx, tx)
			}
			if err != nil {
				return fmt.Errorf("pipeline %q: %w", pipeline.Name, err)
			}
		}
		return s.checkTogether(ctx, tx)
	})
}
