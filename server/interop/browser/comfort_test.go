//go:build interop

package browser_test

import (
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

func TestThePagesRespondToAPerson(t *testing.T) {
	d, sap := startDemo(t), sandboxtest.Start(t, sandbox.Options{})
	d.connect(d.signIn(t), "bw", sap.URL, sap.Password)

	t.Run("the first Tab skips the navigation", func(t *testing.T) {
		b := d.signIn(t)
		b.press(kb.Tab + kb.Enter)
		b.until(`document.activeElement.id === "main"`)
	})

	t.Run("an inline script is refused, and these tests would notice", func(t *testing.T) {
		b := d.signIn(t)
		require.False(t, evaluate[bool](b, `document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = true"})), "ran" in window`))
		require.Eventually(t, func() bool {
			b.mu.Lock()
			defer b.mu.Unlock()
			refused := len(b.messages) == 1 && strings.Contains(b.messages[0], "Content Security Policy")
			if refused {
				b.messages = nil
			}
			return refused
		}, patience, 25*time.Millisecond)
	})

	t.Run("a chosen theme lasts", func(t *testing.T) {
		b := d.signIn(t)
		const background = `getComputedStyle(document.body).backgroundColor`
		system := evaluate[string](b, background)
		b.click("[data-toggle-theme]")
		b.open(d.url + "/runs")
		require.NotEqual(t, system, evaluate[string](b, background))
		b.click("[data-toggle-theme]")
		require.Equal(t, system, evaluate[string](b, background))
	})

	t.Run("a hung preview holds up neither the fields nor a run, and updates keep focus and scroll", func(t *testing.T) {
		b := d.signIn(t)
		d.savePipeline(t, "bw", "table:SFLIGHT")
		release := sap.Inject(sandbox.Fault{Table: "SFLIGHT", Hang: true})
		defer release()
		run(b, "shrinking the window", chromedp.EmulateViewport(1200, 400))
		b.open(d.url + "/object?connection=bw&object=table:SFLIGHT")
		b.see("#fields", "FLDATE")
		b.see("#preview", "Asking bw")
		b.click("#extract-parquet")
		b.see("#status", "Running")

		evaluate[bool](b, `window.link = document.querySelector("#facts a"), link.focus(), scrollTo(0, 150), true`)
		evaluate[bool](b, `new Promise((done) => document.addEventListener("htmx:afterSettle", () => done(true)))`)
		require.Equal(t, 150, evaluate[int](b, "scrollY"))
		release()
		b.see("#status", "Succeeded")
		require.True(t, evaluate[bool](b, `document.activeElement === link`))
		require.True(t, evaluate[bool](b, `new Promise((done) => {
			document.addEventListener("htmx:beforeRequest", () => done(false));
			setTimeout(done, 1500, true);
		})`), "an ended run is still being polled")
	})

	t.Run("chosen columns of a wide table reach the pipeline's form", func(t *testing.T) {
		b := d.signIn(t)
		b.open(d.url + "/object?connection=bw&object=table:ZWIDE")
		b.see("#preview", "500 columns")
		fields := sap.Table("ZWIDE").Type.Fields
		last := fields[len(fields)-1].Name
		b.click("#subject summary")
		b.fill(`[data-filter="picker"]`, last)
		b.click("#picker [data-row]:not([hidden]) input")
		b.click("#apply")
		b.see("#preview", "· 1 column ·")
		b.click("#send summary")
		b.click(`#send [value="files"]`)
		b.see("h1", "New pipeline")
		require.Equal(t, last, evaluate[string](b, element("#columns")+".value"))
	})

	t.Run("a form gains the options of the kind that is typed", func(t *testing.T) {
		b := d.signIn(t)
		b.open(d.url + "/new/pipeline")
		require.Zero(t, evaluate[int](b, element("#from-options")+".children.length"))
		b.fill(`[name="from.object"]`, "table:SFLIGHT\t")
		b.until(element(`#from-options [name^="option."]`))
	})

	t.Run("a refused connection keeps its password", func(t *testing.T) {
		b := d.signIn(t)
		b.expectStatus(422)
		b.open(d.url + "/new/connection?system=sap")
		b.fill("#name", "no good")
		b.fill("#url", sap.URL)
		b.fill("#password", sap.Password+"\r")
		b.see("#test", "A setting needs to change")
		b.fill("#name", "good\r")
		b.see("h1", "good")
		b.click("#test-button")
		b.see("#test .badge", "Passed")
	})
}
