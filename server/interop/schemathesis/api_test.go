//go:build interop

package schemathesis_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/store/storetest"
)

// The hooks change what was generated, so the checks that judge a reply by its input are left out.
const checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,response_schema_conformance"

func serve(t *testing.T) (*spiletest.Process, spiletest.Client) {
	t.Helper()
	process := spiletest.Start(t, spiletest.Command{Args: []string{"serve"}, Env: []string{
		"SPILE_DATABASE_URL=" + storetest.URL(t), "SPILE_DATA_DIR=" + t.TempDir(), "SPILE_LISTEN=127.0.0.1:0", spiletest.TokenSetting,
	}})
	return process, process.Client()
}

// target is the binary with the connection "sap" to a sandbox, and the pipeline "flights" with one run.
type target struct {
	process *spiletest.Process
	client  spiletest.Client
	sap     *sandboxtest.Sandbox
	webhook string
}

func startTarget(t *testing.T) target {
	t.Helper()
	if !onlyLoopbackIsUp() {
		t.Skip("generated requests are sent only in a network namespace, which needs root, unshare and ip")
	}
	sap := sandboxtest.Start(t, sandbox.Options{})
	webhook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(webhook.Close)
	process, client := serve(t)
	client.MustApply(api.Config{
		Connections: map[string]api.ConnectionSpec{"sap": {URL: sap.URL, Password: sap.Password}},
		Pipelines: map[string]api.PipelineSpec{"flights": {
			From: api.From{Connection: "sap", Object: "table:SFLIGHT"}, To: api.To{Connection: "files", Object: "file:flights.csv"},
		}},
	})
	client.Ends(client.Start("flights"), api.RunSucceeded)
	return target{process, client, sap, webhook.URL}
}

func runSchemathesis(t *testing.T, args ...string) {
	t.Helper()
	program, spile := outside.Installed(t, "python", "bin", "schemathesis"), startTarget(t)
	process, client, sap := spile.process, spile.client, spile.sap
	hooks, err := filepath.Abs("hooks.py")
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), program, append([]string{
		"run", process.URL() + "/api/openapi.json", "--url", process.URL() + api.BasePath, "--header", "Authorization: Bearer " + spiletest.Token,
		"--checks", checks, "--generation-database", "none", "--generation-with-security-parameters", "false", "--max-redirects", "0",
		"--request-timeout", "60", "--suppress-health-check", "all", "--warnings", "off", "--no-shrink", "--continue-on-failure", "--no-color",
	}, args...)...)
	// It has no telemetry, and writes reports only when asked. Its own files go with the test.
	command.Dir = t.TempDir()
	command.Env = append(os.Environ(), "SCHEMATHESIS_HOOKS="+hooks, "PYTHONDONTWRITEBYTECODE=1", "NO_PROXY=*", "no_proxy=*",
		"SANDBOX_URL="+sap.URL, "SANDBOX_PASSWORD="+sap.Password, "WEBHOOK_URL="+spile.webhook)
	output, err := command.CombinedOutput()
	t.Logf("%s", output)
	require.NoError(t, err)
	require.NotContains(t, process.Output(), "panicked")

	// The token has lasted, the requests got past validation, and the log has taken whatever they held.
	previews, err := client.Audit(t.Context(), api.AuditQuery{AuditFilter: api.AuditFilter{Action: "object", Subject: "sap"}})
	require.NoError(t, err)
	require.NotEmpty(t, previews.Items)
	verdict, err := client.VerifyAudit(t.Context(), api.AuditCheck{})
	require.NoError(t, err)
	require.Empty(t, verdict.Findings)
}

func TestSchemathesisFindsNoFault(t *testing.T) {
	t.Parallel()
	runSchemathesis(t, "--seed", "1", "--phases", "examples,fuzzing", "--max-examples", "10")
}
