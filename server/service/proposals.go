package service

import (
	"context"
	"fmt"
	"slices"
	"strings"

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
	names, err := s.namerFor(ctx, request.To, "")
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
			spec, note, err := s.proposeMode(ctx, tidy(api.PipelineSpec{From: from}), names)
			if proposals[i] = (api.Proposal{Spec: spec, Note: note}); err != nil {
				proposals[i].Failure = &Problem(err).Failure
			}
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
// The note says why.
func (s *Service) proposeMode(ctx context.Context, spec api.PipelineSpec, names *namer) (_ api.PipelineSpec, note string, _ error) {
	d, err := s.describe(ctx, subjectOf(spec))
	if err != nil {
		return spec, "", err
	}
	own := spec
	own.Mode = api.DeltaMode
	subscribes := s.subscriber(ctx, own) != ""
	key := keyAmong(d, spec.Columns)
	merges := len(key) > 0 && slices.Contains(names.sink.Writes, connector.Merge)
	appends := slices.Contains(names.sink.Writes, connector.Append) && !names.sink.Groups
	rival := slices.IndexFunc(names.pipelines, func(other api.Pipeline) bool {
		return other.Spec.OwnDeltas() && other.Spec.To.Connection != names.connection &&
			other.Spec.From.Connection == spec.From.Connection && other.Spec.From.Object == spec.From.Object
	})
	switch {
	case subscribes && rival >= 0:
		note = "Pipeline " + names.pipelines[rival].Name + " holds its subscription."
	case d.Feed && appends:
		spec.Mode, spec.To.Write = api.DeltaMode, string(connector.Append)
		note = "It delivers its rows in requests, and each is appended once."
		if d.Stream {
			spec.Schedule, note = "continuous", "Its records are appended as they arrive."
		}
	case d.OwnDeltas && merges:
		spec.Mode, spec.Key, spec.To.Write = api.DeltaMode, key, string(connector.Merge)
		note = "It reports its own changes."
	case names.fixed:
		note = "Each run sends all rows."
	case d.OwnDeltas && subscribes && appends:
		spec.Mode, spec.Key, spec.To.Write = api.DeltaMode, key, string(connector.Append)
		note = "It reports its own changes. The destination cannot merge, so they are kept as a log."
		if len(key) == 0 {
			note = "It reports its own changes, but its key does not identify a row. Name one that does."
		}
	case merges && !subscribes:
		spec.Mode, spec.Key, spec.To.Write = api.DeltaMode, key, string(connector.Merge)
		spec.Delta = &api.Delta{Method: "compare"}
		note = "It has a key, so comparing finds every change, deletes too. Each run reads all rows and sends those that changed."
	case len(key) == 0:
		note = "It has no key that identifies a row."
	default:
		note = "A full load keeps the destination equal to the source."
	}
	return spec, note, nil
}

// keyAmong returns an object's key, or nil if the chosen columns leave a part of it out.
func keyAmong(d *connector.Description, columns []string) (key []string) {
	for _, i := range d.Schema.Keys() {
		name := d.Schema.Fields[i].Name
		if len(columns) > 0 && !slices.ContainsFunc(columns, func(column string) bool { return strings.EqualFold(column, name) }) {
			return nil
		}
		key = append(key, name)
	}
	return key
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
