package api

import "context"

// FlowState is the one word that says most about a pipeline.
type FlowState string

// The states of a flow.
const (
	FlowFailing  FlowState = "failing"
	FlowPaused   FlowState = "paused"
	FlowExpiring FlowState = "expiring"
	FlowLate     FlowState = "late"
	FlowRunning  FlowState = "running"
	FlowGood     FlowState = "good"
	FlowIdle     FlowState = "idle"
)

// FlowStates lists the states, the worst first.
var FlowStates = []FlowState{FlowFailing, FlowPaused, FlowExpiring, FlowLate, FlowRunning, FlowGood, FlowIdle}

// Flow is a pipeline between its two connections.
type Flow struct {
	Pipeline string    `json:"pipeline"`
	From     string    `json:"from" doc:"The connection that it reads."`
	To       string    `json:"to" doc:"The connection that it writes."`
	State    FlowState `json:"state" enum:"failing,paused,expiring,late,running,good,idle" doc:"The first of these that holds. Paused includes a pause of either connection, and running a queued run. Good means that the last run succeeded; idle that it was cancelled or there is none."`
}

// Flows lists all pipelines with their connections and state, the worst first.
func (c *Client) Flows(ctx context.Context) ([]Flow, error) {
	return get[[]Flow](ctx, c, "/flows", nil)
}
