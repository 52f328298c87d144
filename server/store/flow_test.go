package store_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

func TestAFlowFollowsItsLastRun(t *testing.T) {
	t.Parallel()
	s := withPipelines(t, "failed", "good", "idle", "queued")
	for pipeline, status := range map[string]api.RunStatus{"failed": api.RunFailed, "good": api.RunSucceeded} {
		addRun(t, s, pipeline)
		release(t, s, claimNext(t, s, pipeline), store.Outcome{Status: status})
	}
	addRun(t, s, "queued")
	flows, err := s.Flows(t.Context())
	require.NoError(t, err)
	states := map[string]api.FlowState{}
	for _, flow := range flows {
		states[flow.Pipeline] = flow.State
	}
	require.Equal(t, map[string]api.FlowState{"failed": api.FlowFailing, "good": api.FlowGood, "idle": api.FlowIdle, "queued": api.FlowRunning}, states)
}
