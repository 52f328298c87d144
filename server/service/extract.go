package service

import (
	"context"
	"errors"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/store"
)

const (
	// FilesConnection is the name of the file connection that an installation starts with.
	FilesConnection = "files"
	// FilesURL is its address: the top of the folder that file connections stay inside.
	FilesURL = "file:///"

	fileSystem = "file"
)

// Propose returns the pipeline that [Service.Extract] would run. It calls no system unless
// the request is for an ongoing one.
func (s *Service) Propose(ctx context.Context, request api.ExtractRequest) (api.Proposal, error) {
	if err := extractObject.on(ctx, request.Connection); err != nil {
		return api.Proposal{}, err
	}
	return s.propose(ctx, request)
}

// Extract saves the proposed pipeline, unless it exists, and starts a run of it.
func (s *Service) Extract(ctx context.Context, request api.ExtractRequest, idempotencyKey string) (api.Run, error) {
	if err := extractObject.on(ctx, request.Connection); err != nil {
		return api.Run{}, err
	}
	// A second click, or a colleague, may take the proposed name first.
	const attempts = 3
	for attempt := 1; ; attempt++ {
		name, err := s.saveProposal(ctx, request)
		if err == nil {
			return s.StartRun(ctx, name, idempotencyKey, api.RunOptions{DryRun: request.DryRun})
		}
		if !errors.Is(err, store.ErrConflict) || attempt == attempts {
			return api.Run{}, err
		}
	}
}

// saveProposal plans the read first, so that a mistake is refused at once and leaves no pipeline.
func (s *Service) saveProposal(ctx context.Context, request api.ExtractRequest) (name string, err error) {
	proposal, err := s.propose(ctx, request)
	if err != nil || proposal.Exists {
		return proposal.Name, err
	}
	_, err = ask(ctx, s, request.Connection, func(ctx context.Context, link *connector.Link) (struct{}, error) {
		return struct{}{}, engine.Rehearse(ctx, link, proposal.Spec)
	})
	if err == nil {
		_, err = s.SavePipeline(ctx, proposal.Name, api.PipelineInput{Spec: proposal.Spec})
	}
	return proposal.Name, err
}

func (s *Service) propose(ctx context.Context, request api.ExtractRequest) (api.Proposal, error) {
	object, err := connector.ParseObject(request.Object)
	if err != nil {
		return api.Proposal{}, at("object", err)
	}
	names, err := s.namerFor(ctx, request.To, request.Target)
	if err != nil {
		return api.Proposal{}, err
	}
	if names.fixed && request.Target == "" {
		return api.Proposal{}, invalid("target", "connection %s takes rows only into objects that are there already: name one as the target", names.connection)
	}
	if request.Format != "" && names.sink.Kind != fileKind {
		return api.Proposal{}, invalid("format", "connection %s holds no files, so it takes no format", names.connection)
	}
	spec := tidy(api.PipelineSpec{From: request.From, Columns: request.Columns, Where: request.Where})
	// Defaults are left out, so that the same wish finds the same pipeline however it is spelled.
	if request.Amounts != "business" {
		spec.Amounts = request.Amounts
	}
	if request.BadValues != "fail" {
		spec.BadValues = request.BadValues
	}
	note := ""
	if request.Ongoing {
		if spec, note, err = s.proposeMode(ctx, spec, names); err != nil {
			return api.Proposal{}, err
		}
	}
	proposal := names.propose(spec, object, request.Format)
	proposal.Note = note
	return proposal, s.checkPipeline(ctx, s.store, proposal.Spec)
}

func (s *Service) filesConnection(ctx context.Context) (string, error) {
	connections, err := allConnections(ctx, s.within(ctx, savePipeline))
	if err != nil {
		return "", err
	}
	found := ""
	for _, connection := range connections {
		if connection.System == fileSystem && (found == "" || connection.Name == FilesConnection) {
			found = connection.Name
		}
	}
	if found == "" && !accessOf(ctx).Everywhere(savePipeline.needs) {
		return "", savePipeline.require(ctx, false, " on a connection to write to")
	}
	if found == "" {
		missing := connector.Invalid("there is no file connection to extract to")
		missing.Advice = "Add a connection with the URL " + FilesURL + "."
		return "", missing
	}
	return found, nil
}
