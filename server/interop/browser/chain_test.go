//go:build interop

package browser_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
)

func TestChainsAreStartedFollowedAndPutAroundALoad(t *testing.T) {
	axe, err := os.ReadFile(outside.Installed(t, "axe", "node_modules", "axe-core", "axe.min.js"))
	require.NoError(t, err)
	d := startDemo(t)
	a := auditor{d.signIn(t), d.url, string(axe)}
	a.expectStatus(422)

	a.open(d.url + "/object?connection=sandbox&object=chain:ZRATES")
	a.see("#live", "has not run yet")
	a.click("main summary")
	a.click("#start")
	a.see(".log", "exchange rates has not arrived")
	a.audit("#status")

	a.open(d.url + "/event?connection=sandbox")
	a.fill("#name", "z_none\r")
	a.see(".notice", "SM62")
	a.fill("#name", "z_export_done\r")
	a.see(".notice", "Raised Z_EXPORT_DONE")
	a.open(d.url + "/chain?connection=sandbox&chain=ZCLEAN_UP")
	a.see("#status", "Green")

	a.open(d.url + "/pipelines/ledger")
	a.see("main", "Start chain ZPC_OH_LEDGER and wait up to 6h")
	run, err := d.client.StartRun(t.Context(), "ledger", "")
	require.NoError(t, err)
	run, err = d.client.Wait(t.Context(), run.ID, nil)
	require.NoError(t, err)
	require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
	require.EqualValues(t, 3*120, run.Receipt.Written, "two requests were there, and the chain made the third")

	a.open(d.url + "/pipelines/ledger/edit")
	a.choose(`[name="before[1].kind"]`, "wait")
	a.fill(`[name="before[1].name"]`, "zmaster_data")
	a.fill(`[name="before[1].timeout"]`, "soon\r")
	a.see(".notice", "Step 2 before the load")
	a.audit(`[name="before[1].kind"][aria-invalid]`)
	a.fill(`[name="before[1].timeout"]`, "5m")
	a.choose(`[name="before[0].kind"]`, "")
	a.until(element(`[name="before[0].name"]`) + `.value === "zmaster_data"`)
	a.click(`[value="run"]`)
	a.see("#progress", "Waiting for process chain ZMASTER_DATA")
	a.see("#status", "Succeeded")
	a.see("#log", "Raised event Z_EXPORT_DONE")

	pipeline, err := d.client.Pipeline(t.Context(), "ledger")
	require.NoError(t, err)
	require.Equal(t, []api.Action{{StartChain: "ZMASTER_DATA", Timeout: "5m"}, {RaiseEvent: "Z_EXPORT_DONE", Parameter: "ledger"}}, pipeline.Spec.Actions())
}
