//go:build interop

package browser_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

// findings runs every rule, best practices included, and names the elements that break one.
const findings = `axe.run({resultTypes: ["violations"]}).then(({violations}) =>
	violations.flatMap((rule) => rule.nodes.slice(0, 3).map((node) => rule.id + ": " + node.target + ": " + node.failureSummary)))`

var looks = []struct {
	width int64
	theme string
}{{390, "dark"}, {1360, "dark"}, {1360, "light"}}

// auditor checks pages with axe-core in each of the looks.
type auditor struct {
	*tab
	base string
	axe  string
}

// audit checks the page as it stands once the selector matches.
func (a auditor) audit(ready string) {
	a.t.Helper()
	a.until(element(ready))
	a.audited = append(a.audited, evaluate[[]string](a.tab, loadedPaths)...)
	evaluate[bool](a.tab, a.axe+"\n;true")
	for _, look := range looks {
		run(a.tab, "resizing", chromedp.EmulateViewport(look.width, 900))
		_, err := chromedp.Call(a.ctx, emulation.SetEmulatedMedia,
			emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.theme}}})
		require.NoError(a.t, err)
		where := fmt.Sprintf("%s, %s, %d px", evaluate[string](a.tab, "location.href"), look.theme, look.width)
		assert.Empty(a.t, evaluate[[]string](a.tab, findings), where)
		assert.False(a.t, evaluate[bool](a.tab, "document.documentElement.scrollWidth > innerWidth"), "%s scrolls sideways", where)
	}
}

func (a auditor) visit(address, ready string) {
	a.t.Helper()
	a.open(a.base + address)
	a.audit(ready)
}

func TestEveryPageIsAccessibleInBothThemes(t *testing.T) {
	axe, err := os.ReadFile(outside.Installed(t, "axe", "node_modules", "axe-core", "axe.min.js"))
	require.NoError(t, err)
	d, sap := startDemo(t), sandboxtest.Start(t, sandbox.Options{})
	a := auditor{newTab(t), d.url, string(axe)}
	a.expectStatus(403, 404, 422)

	a.visit("/sign-in?code=used", ".notice")
	a.visit(d.link[len(d.url):], ".empty")
	a.visit("/runs", "h1") // Empty, unless a schedule of the demo has come round on a slow machine.
	a.visit("/pipelines/sales", ".empty")
	a.visit("/nowhere", ".notice")
	a.visit("/api/docs", "h1")
	a.visit("/new/connection", "form")
	a.visit("/new/pipeline?connection=sandbox&object=dso:ZSALES", "form")
	a.click(".snippet summary")
	a.audit("#snippet-1")
	a.visit("/workers", "#live table")
	a.visit("/alerts", ".card")
	a.visit("/alerts/new?kind=email", "#to")

	a.open(d.url + "/tokens")
	a.fill("#name", "airflow\r")
	a.audit("#secret")

	d.connect(a.tab, "bw", sap.URL, sap.Password)
	a.click("#test-button")
	a.audit("#test .checks")
	a.visit("/connections/bw/edit", "form")
	a.visit("/connections", "table")
	a.visit("/catalogue?connection=bw&q=sales", ".tree")
	a.visit("/object?connection=bw&object=table:ZNONE", ".notice")
	a.visit("/object?connection=bw&object=table:ZBADVALUES", ".fault")
	a.click("#extract-parquet")
	a.audit("#failure")
	a.visit("/pipelines/zbadvalues", "#failure")

	a.open(d.url + "/object?connection=bw&object=dso:ZSALES_JP")
	a.click("#preview .fold summary")
	a.click("#subject summary")
	a.until(`!document.querySelector(".waiting:not(#snippets *)")`)
	a.audit(".data")
	a.click("#extract-parquet")
	a.audit(`[data-role="data"]`)

	defer sap.Inject(sandbox.Fault{Table: "SFLIGHT", Hang: true})()
	going, err := d.client.StartRun(t.Context(), d.savePipeline(t, "bw", "table:SFLIGHT"), "")
	require.NoError(t, err)
	a.visit(fmt.Sprint("/runs/", going.ID), "#progress")
	a.visit("/", ".chart")
	a.visit("/pipelines", "table")
	a.visit("/runs", "table")
	a.visit("/flows", ".flows .box.bad")

	changes, err := d.client.StartRun(t.Context(), "order-changes", "")
	require.NoError(t, err)
	_, err = d.client.Wait(t.Context(), changes.ID, nil)
	require.NoError(t, err)
	a.visit("/pipelines/order-changes", "#subscription .badge")
	_, err = d.client.SaveChannel(t.Context(), "on-call", api.ChannelInput{URL: d.url + "/hook", Secret: "a-key-that-signs-the-webhook", ChannelSettings: api.ChannelSettings{Plaintext: true}})
	require.NoError(t, err)
	for _, address := range []string{
		"/import/connections", "/uploads", "/new/pipelines?pick=sandbox+table:SCARR", "/pipelines/ledger/edit", "/pipelines/ledger/versions",
		"/chain?connection=sandbox&chain=ZRATES", "/event?connection=sandbox", "/function?connection=sandbox&function=STFC_STRUCTURE",
		"/audit", "/alerts", "/alerts/channels/on-call",
	} {
		a.visit(address, "main:not(:has(#problem)) h1")
	}
	assertEveryPageAmong(t, a.audited)
}
