//go:build interop

package browser_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/spiletest"
)

func TestMain(m *testing.M) { spiletest.Main(m) }

// demo is a running `spile demo`, known only by what it printed.
type demo struct {
	url    string
	link   string
	token  string
	client *api.Client
}

func startDemo(t *testing.T) demo {
	t.Helper()
	process := spiletest.Start(t, spiletest.Command{Args: []string{"demo", "--listen", "127.0.0.1:0", "--data-dir", t.TempDir()}})
	t.Cleanup(process.Stop)
	d := demo{url: process.URL(), link: process.Await(`Sign in: +(\S+)\n`), token: process.Await(`API token: +(\S+)\n`)}
	var err error
	d.client, err = api.NewClient(d.url, d.token)
	require.NoError(t, err)
	return d
}

// signIn opens a new browser and pastes the token.
func (d demo) signIn(t *testing.T) *tab {
	t.Helper()
	b := newTab(t)
	b.open(d.url)
	b.fill("#token", d.token+"\r")
	b.see("h1", "Overview")
	return b
}

// connect adds a connection through its form, testing it first.
func (d demo) connect(b *tab, name, url, password string) {
	b.t.Helper()
	system, _, _ := strings.Cut(strings.Replace(url, "+", ":", 1), ":")
	b.open(d.url + "/new/connection?system=" + system)
	b.fill("#name", name)
	b.fill("#url", url)
	b.fill("#password", password)
	b.click("#test-button")
	b.see("#test .badge", "Passed")
	b.click("main .primary")
	b.see("h1", name)
}

// savePipeline saves what Extract would run for an object, so that starting it asks nothing of SAP.
func (d demo) savePipeline(t *testing.T, connection, object string) (name string) {
	t.Helper()
	proposal, err := d.client.Propose(t.Context(), api.ExtractRequest{Subject: api.Subject{From: api.From{Connection: connection, Object: object}}})
	require.NoError(t, err)
	_, err = d.client.SavePipeline(t.Context(), proposal.Name, api.PipelineInput{Spec: proposal.Spec})
	require.NoError(t, err)
	return proposal.Name
}
