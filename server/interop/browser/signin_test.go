//go:build interop

package browser_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/interop/spiletest"
)

// startProvider runs oidc-provider, which is down until admit gives it Spile's address.
func startProvider(t *testing.T, secret string) (issuer string, admit func(spile string)) {
	t.Helper()
	module := outside.Installed(t, "oidc-provider", "node_modules", "oidc-provider", "lib", "index.js")
	node := exec.CommandContext(t.Context(), outside.Program(t, "node"), "oidc_provider.mjs", module, secret)
	node.Stderr = t.Output()
	input, err := node.StdinPipe()
	require.NoError(t, err)
	output, err := node.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() }) // The end of the test's context has killed it.
	lines := bufio.NewScanner(output)
	await := func(prefix string) string {
		for !strings.HasPrefix(lines.Text(), prefix) {
			require.True(t, lines.Scan(), "the provider has ended")
		}
		return lines.Text()
	}
	return await("http://"), func(spile string) {
		fmt.Fprintln(input, spile)
		await("ready")
	}
}

func TestSigningInThroughAProvider(t *testing.T) {
	const secret, token = "a+secret/with=signs", "the-preset-admin-token"
	axe, err := os.ReadFile(outside.Installed(t, "axe", "node_modules", "axe-core", "axe.min.js"))
	require.NoError(t, err)
	issuer, admit := startProvider(t, secret)
	secretFile, files := filepath.Join(t.TempDir(), "secret"), t.TempDir()
	require.NoError(t, os.WriteFile(secretFile, []byte(secret+"\r\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(files, "in.csv"), []byte("ID,NAME\n1,Anna\n"), 0o600))
	process := spiletest.Start(t, spiletest.Command{
		Args: []string{"serve", "--listen", "127.0.0.1:0", "--data-dir", t.TempDir(), "--files-root", files,
			"--oidc-issuer", issuer, "--oidc-client-id", "spile", "--oidc-client-secret-file", secretFile, "--oidc-scopes", "profile,groups"},
		Env: []string{"SPILE_ADMIN_TOKEN=" + token, "SPILE_OIDC_ROLE=spile-admins=admin; staff=viewer; loaders=operator@bw"},
	})
	t.Cleanup(process.Stop)
	client, err := api.NewClient(process.URL(), token)
	require.NoError(t, err)
	_, err = client.SavePipeline(t.Context(), "names", api.PipelineInput{Spec: api.PipelineSpec{
		From: api.From{Connection: "files", Object: "file:in.csv"}, To: api.To{Connection: "files", Object: "file:out/names.csv"}, Where: `NAME == "Anna"`,
	}})
	require.NoError(t, err)

	b := auditor{newTab(t), process.URL(), string(axe)}
	b.expectStatus(http.StatusForbidden, http.StatusServiceUnavailable)
	signIn := func(name string) {
		b.click("#single-sign-on")
		b.fill("#login", name+"\r")
	}
	signOut := func() {
		b.click(`form[action="/sign-out"] button`)
		b.click("#leave")
		b.see("h1", "Sign in")
	}
	b.open(b.base + "/pipelines/names")
	b.click("#single-sign-on")
	b.see("main", "cannot use its identity provider")
	b.audit("#single-sign-on")

	admit(b.base)
	signIn("ada")
	b.see("h1", "names")
	b.see("#caller", "Admin")
	b.see("main", "Anna")
	b.click(`form[action="/pipelines/names/run"] button`)
	b.see("#status", "Succeeded")
	b.visit("/tokens", "#role")
	signOut()

	// The provider asks for a name again, so its own session has ended too.
	signIn("vera")
	b.see("#caller", "Viewer; operator on bw")
	for _, page := range []string{"/", "/connections/files", "/pipelines/names", "/runs/1"} {
		b.visit(page, "main")
		require.NotContains(t, evaluate[string](b.tab, "document.body.innerText"), "Anna")
		require.False(t, evaluate[bool](b.tab, `!!document.querySelector('main form[method=post], a[href$="/edit"], a[href="/tokens"]')`), page)
	}
	signOut()

	signIn("nemo")
	b.see("main", "you have no role")
	b.audit("main")
	signOut()
}
