//go:build interop

// Package browser_test uses the console in Chromium, against the real binary.
package browser_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/outside"
)

// patience is how long one step may take on a busy machine.
const patience = 2 * time.Minute

// tab is a browser of its own with one page. Any error or warning in its console, which is also
// where breaches of the content security policy appear, fails the test.
type tab struct {
	t         *testing.T
	ctx       context.Context
	downloads string
	// audited holds the paths of what axe has checked.
	audited []string

	mu       sync.Mutex
	messages []string
	expected []string
}

func newTab(t *testing.T) *tab {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(outside.Program(t, "chromium")), chromedp.WindowSize(1360, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		// Chromium refuses to start its sandbox as root.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	allocator, stopAllocator := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, stop := chromedp.NewContext(allocator)
	b := &tab{t: t, ctx: ctx, downloads: t.TempDir()}

	var listening sync.WaitGroup
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			if err == nil && (message.Type == chromedp.ConsoleError || message.Type == chromedp.ConsoleWarning || message.IsException()) {
				b.record(message.Text + " at " + message.URL)
			}
		}
	})
	t.Cleanup(func() {
		stop()
		stopAllocator()
		listening.Wait()
		require.Empty(t, b.messages, "the browser's console")
	})
	_, err := chromedp.CallBrowser(ctx, browser.SetDownloadBehavior,
		browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads})
	require.NoError(t, err)
	return b
}

func (b *tab) record(message string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !slices.ContainsFunc(b.expected, func(part string) bool { return strings.Contains(message, part) }) {
		b.messages = append(b.messages, message)
	}
}

// expectStatus allows replies of a status that the test provokes; Chromium logs each as an error.
func (b *tab) expectStatus(statuses ...int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, status := range statuses {
		b.expected = append(b.expected, fmt.Sprintf("the server responded with a status of %d", status))
	}
}

func try[T any](b *tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func run[T any](b *tab, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := try(b, action)
	if err != nil {
		b.fail(what, err)
	}
	return result
}

func (b *tab) fail(what string, err error) {
	b.t.Helper()
	page, _ := try(b, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText.slice(0, 3000)`))
	b.t.Fatalf("%s: %v\n%s", what, err, page)
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	return run(b, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// until waits for a condition in JavaScript, across page loads, and for htmx to have wired what it fetched.
func (b *tab) until(condition string) {
	b.t.Helper()
	ready := `document.readyState === "complete" && !document.querySelector(".htmx-settling") && Boolean(` + condition + `)`
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		met, err := try(b, chromedp.Evaluate[bool](ready))
		if met {
			return
		}
		if time.Now().After(deadline) {
			b.fail("waiting for "+condition, err)
		}
	}
}

func element(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

// see waits until the first element that matches holds the text.
func (b *tab) see(selector, text string) {
	b.t.Helper()
	b.until(fmt.Sprintf("%s?.innerText.includes(%q)", element(selector), text))
}

func (b *tab) open(address string) {
	b.t.Helper()
	run(b, "opening "+address, chromedp.Navigate(address))
}

// click uses the mouse, so it misses an element that is hidden or covered.
func (b *tab) click(selector string) {
	b.t.Helper()
	b.until(element(selector) + "?.checkVisibility()")
	centre := evaluate[[2]float64](b, fmt.Sprintf(`((target) => {
		target.scrollIntoView({block: "center"});
		const box = target.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})(%s)`, element(selector)))
	run(b, "clicking "+selector, chromedp.MouseClickXY(centre[0], centre[1]))
}

// press sends keys to whatever has the focus.
func (b *tab) press(keys string) {
	b.t.Helper()
	run(b, "typing", chromedp.KeyEvent(keys))
}

// shortcut presses a key in one event, as a keyboard does, so that the page can keep it from being typed.
func (b *tab) shortcut(key string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: key})
	require.NoError(b.t, err)
}

// fill replaces what a field holds.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.click(selector)
	evaluate[bool](b, element(selector)+".select(), true")
	b.press(text)
}

// download clicks a link and returns the path of the file that arrives under the given name.
func (b *tab) download(selector, name string) string {
	b.t.Helper()
	b.click(selector)
	path := filepath.Join(b.downloads, name)
	require.Eventually(b.t, func() bool {
		// Chromium holds the final name with an empty file until the download is complete.
		info, err := os.Stat(path)
		return err == nil && info.Size() > 0
	}, patience, 25*time.Millisecond, "no download named %s", name)
	return path
}
