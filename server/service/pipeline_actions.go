package service

import (
	"context"
	"fmt"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

const maxActions = 20

func tidyActions(actions []api.Action) (tidied []api.Action) {
	for _, action := range actions {
		tidied = append(tidied, tidyAction(action))
	}
	return tidied
}

// checkActions checks the steps before and after a pipeline's load.
func (s *Service) checkActions(ctx context.Context, st *store.Store, spec api.PipelineSpec, from *connector.Link) error {
	for _, side := range []struct {
		name    string
		actions []api.Action
	}{{"before", spec.Before}, {"after", spec.After}} {
		if len(side.actions) > maxActions {
			return invalid(side.name, "a pipeline has at most %d steps %s its load", maxActions, side.name)
		}
		for i, action := range side.actions {
			if err := s.checkAction(ctx, st, action, connector.ActsOn(action, spec, from)); err != nil {
				return at(fmt.Sprintf("%s[%d]", side.name, i), fmt.Errorf("step %d %s the load: %w", i+1, side.name, err))
			}
		}
	}
	return nil
}

func (s *Service) checkAction(ctx context.Context, st *store.Store, action api.Action, connection string) error {
	switch limit, err := time.ParseDuration(action.TimeLimit()); {
	case (action.StartChain == "") == (action.RaiseEvent == ""):
		return connector.Invalid("it must name either a chain (start_chain) or an event (raise_event)")
	case action.StartChain != "" && action.Parameter != "":
		return connector.Invalid("only an event has a parameter")
	case action.RaiseEvent != "" && action.Wait != nil:
		return connector.Invalid("only a chain can be waited for")
	case action.Timeout != "" && !action.Waits():
		return connector.Invalid("only a step that waits for a chain has a timeout")
	case err != nil || limit <= 0:
		return connector.Invalid("the timeout must be a length of time such as 90m or 6h, not %.40q", action.Timeout)
	}
	link, err := s.openToCheck(ctx, st, connection)
	if err != nil {
		return err
	}
	defer link.Close()
	scheduler, err := link.Scheduler()
	if err != nil {
		return err
	}
	return scheduler.CheckAction(action)
}
