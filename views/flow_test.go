package views

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
)

func TestEachOfAThousandPipelinesCanBeReachedFromThePicture(t *testing.T) {
	t.Parallel()
	flows := []api.Flow{{Pipeline: "a", From: "bw", To: "lake", State: api.FlowFailing}, {Pipeline: "b", From: "bw", To: "lake", State: api.FlowFailing}}
	for i := range 998 {
		flows = append(flows, api.Flow{Pipeline: fmt.Sprint("p", i), From: fmt.Sprint("sap", i%3), To: fmt.Sprint("db", i%4), State: api.FlowGood})
	}
	top := drawFlows(flows, FlowQuery{}).rows
	require.Len(t, top, 2+12)
	require.Equal(t, []string{"a", "b", "84 pipelines"}, []string{top[0].link().Label, top[1].link().Label, top[2].link().Label})

	reached := map[string]int{}
	var follow func(address string)
	follow = func(address string) {
		link, err := url.Parse(address)
		require.NoError(t, err)
		if link.Path != FlowsURL {
			reached[address]++
			return
		}
		picture := drawFlows(flows, ReadFlowQuery(link.Query()))
		require.LessOrEqual(t, len(picture.rows), flowRows)
		for _, row := range picture.rows {
			follow(row.link().URL)
		}
		if picture.next != "" {
			follow(picture.next)
		}
	}
	follow(FlowsURL)
	for _, flow := range flows {
		require.Equal(t, 1, reached[PipelineURL(flow.Pipeline)], flow.Pipeline)
	}
}

func TestEveryStateOfAFlowHasALook(t *testing.T) {
	t.Parallel()
	for _, state := range api.FlowStates {
		require.Contains(t, flowLooks, state)
	}
}
