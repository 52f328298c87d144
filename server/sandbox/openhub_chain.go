package sandbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/openhub"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// HubProgram is the program id that the RFC destination of [SalesHub] names.
const HubProgram = "SPILE"

func (s *System) defineHubChain(name, text, dso string, to *openhub.Destination) {
	s.Chains().Define(chains.Chain{Name: name, Text: text, Processes: []chains.Process{{
		Type: "DTP_LOAD", Variant: "DTP_" + to.Name,
		Run: func(ctx context.Context, step *chains.Step) error {
			request, err := s.transferNoted(dso, to)
			if err != nil {
				return err
			}
			step.SetInstance(request.ID)
			step.Logf("Request %s was written to %s", request.ID, to.Table.Name)
			if to.Type != openhub.ThirdParty {
				return nil
			}
			// Whether BW ends the step when no tool is registered is unconfirmed. Here one that polls can still answer.
			if err := s.Notify(ctx, HubProgram, request); err != nil {
				step.Logf("Program %s was not notified: %v", HubProgram, err)
			}
			return awaitAnswer(ctx, request)
		},
	}}})
}

func awaitAnswer(ctx context.Context, request *openhub.Request) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-request.Answered():
	}
	if answer := request.Answers()[0]; answer.Status != "G" {
		return errors.New("the third-party tool set the request to red: " + answer.Message)
	}
	return nil
}

// Notify tells the program that is registered at the gateway about a finished request.
func (s *System) Notify(ctx context.Context, program string, request *openhub.Request) error {
	output, err := s.Programs().Call(ctx, program, openhub.Notify, request.Notification())
	if err == nil {
		err = rfc.CheckReturn(openhub.Notify, output)
	}
	if err != nil {
		return fmt.Errorf("request %s: %w", request.ID, err)
	}
	return nil
}
