//go:build interop

package browser_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
)

func TestFlowsShowTheWorstFirstAndOnlyWhatMayBeSeen(t *testing.T) {
	d := startDemo(t)
	broken := d.savePipeline(t, "sandbox", "table:ZBADVALUES")
	for _, name := range []string{broken, "flights"} {
		run, err := d.client.StartRun(t.Context(), name, "")
		require.NoError(t, err)
		_, err = d.client.Wait(t.Context(), run.ID, nil)
		require.NoError(t, err)
	}
	flows, err := d.client.Flows(t.Context())
	require.NoError(t, err)
	require.Equal(t, api.Flow{Pipeline: broken, From: "sandbox", To: "files", State: api.FlowFailing}, flows[0])
	require.Contains(t, flows, api.Flow{Pipeline: "flights", From: "sandbox", To: "files", State: api.FlowGood})
	require.Contains(t, flows, api.Flow{Pipeline: "sales", From: "sandbox", To: "files", State: api.FlowIdle})

	input := api.TokenInput{Name: "files-only", Days: 1}
	input.Grant(api.Viewer, "files")
	token, err := d.client.CreateToken(t.Context(), input)
	require.NoError(t, err)
	viewer, err := api.NewClient(d.url, token.Secret)
	require.NoError(t, err)
	flows, err = viewer.Flows(t.Context())
	require.NoError(t, err)
	require.Empty(t, flows)

	b := d.signIn(t)
	b.click(`main a[href="/flows"]`)
	b.click(".flows .box.bad")
	b.see("h1", broken)
}
