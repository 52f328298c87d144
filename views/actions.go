package views

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views/ui"
)

// The kinds of step before or after a load, as a form names them.
const (
	waitForChain = "wait"
	startChain   = "start"
	raiseEvent   = "event"
)

var actionKinds = []ui.Item{
	{Value: waitForChain, Label: "Start a chain and wait for it"}, {Value: startChain, Label: "Start a chain and go on"}, {Value: raiseEvent, Label: "Raise an event"},
}

// ActionDraft is a step before or after the load as it was typed. Kind outlasts an empty name.
type ActionDraft struct {
	Kind string
	api.Action
}

// ActionDrafts are the steps of a form, under "before" and "after".
type ActionDrafts map[string][]ActionDraft

func draftActions(actions []api.Action) (drafts []ActionDraft) {
	for _, action := range actions {
		kind := startChain
		if action.RaiseEvent != "" {
			kind = raiseEvent
		} else if action.Waits() {
			kind = waitForChain
		}
		drafts = append(drafts, ActionDraft{kind, action})
	}
	return drafts
}

func actionInput(side string, index int) string { return fmt.Sprintf("%s[%d]", side, index) }

// ReadActions lays a form's steps before and after the load over a spec. A step without a kind is left out.
func ReadActions(form url.Values, spec api.PipelineSpec) (api.PipelineSpec, ActionDrafts) {
	drafts := ActionDrafts{"before": draftActions(spec.Before), "after": draftActions(spec.After)}
	for side, actions := range map[string]*[]api.Action{"before": &spec.Before, "after": &spec.After} {
		if !form.Has(actionInput(side, 0) + ".kind") {
			continue
		}
		*actions, drafts[side] = nil, nil
		for i := 0; form.Has(actionInput(side, i) + ".kind"); i++ {
			field := func(name string) string { return strings.TrimSpace(form.Get(actionInput(side, i) + "." + name)) }
			action := api.Action{Connection: field("connection")}
			switch field("kind") {
			case waitForChain:
				action.StartChain, action.Timeout = field("name"), field("timeout")
			case startChain:
				action.StartChain, action.Wait = field("name"), new(false)
			case raiseEvent:
				action.RaiseEvent, action.Parameter = field("name"), field("parameter")
			default:
				continue
			}
			*actions, drafts[side] = append(*actions, action), append(drafts[side], ActionDraft{field("kind"), action})
		}
	}
	return spec, drafts
}

// actionRows returns one side's steps, and an empty one through which the next is added.
func (d PipelineDraft) actionRows(side string, stored []api.Action) []ActionDraft {
	if d.Actions == nil {
		return append(draftActions(stored), ActionDraft{})
	}
	return append(slices.Clone(d.Actions[side]), ActionDraft{})
}

func (d ActionDraft) kinds() []ui.Item {
	if d.Kind == "" {
		return append([]ui.Item{{Label: "None"}}, actionKinds...)
	}
	return append(slices.Clone(actionKinds), ui.Item{Label: "Remove this step"})
}

func actionSummary(action api.Action) (verb, name, rest string) {
	verb, name = "Start chain", action.StartChain
	if action.RaiseEvent != "" {
		verb, name = "Raise event", action.RaiseEvent
	}
	if action.Parameter != "" {
		rest += " with " + action.Parameter
	}
	if action.Connection != "" {
		rest += " on " + action.Connection
	}
	if action.Waits() {
		rest += " and wait up to " + action.TimeLimit()
	}
	return verb, name, rest
}
