//go:build interop

// Package monitoring_test has Prometheus's own tool judge the metrics and the alert rules.
package monitoring_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/servertest"
)

func TestRulesAreValidAndFire(t *testing.T) {
	t.Parallel()
	promtool := outside.Program(t, "promtool")
	outside.Run(t, promtool, "check", "rules", "--lint-fatal", filepath.Join(outside.Root(t), "deploy", "alerts.yml"))
	outside.Run(t, promtool, "test", "rules", "rules_test.yml")
}

func TestAScrapeIsValidAndHoldsWhatRulesAndManualName(t *testing.T) {
	t.Parallel()
	check := exec.CommandContext(t.Context(), outside.Program(t, "promtool"), "check", "metrics")
	s, ctx := servertest.Start(t, servertest.Options{}), t.Context()
	_, err := s.Client.SavePipeline(ctx, "flights", api.PipelineInput{Spec: api.PipelineSpec{
		From: api.From{Connection: servertest.SAPConnection, Object: "table:SFLIGHT"},
		To:   api.To{Connection: "files", Object: "file:flights.csv"}, Schedule: "every 24h",
	}})
	require.NoError(t, err)
	require.Equal(t, api.RunSucceeded, s.Finish(s.Client.StartRun(ctx, "flights", "")).Status)
	_, err = s.Client.SaveChannel(ctx, "hook", api.ChannelInput{URL: s.URL + "/healthz", Secret: "signing-key-0123456789"})
	require.NoError(t, err)
	token, err := s.Client.CreateToken(ctx, api.TokenInput{Name: "prometheus", Access: api.Access{Role: api.Viewer}})
	require.NoError(t, err)
	db, err := pgx.Connect(ctx, s.Config.DatabaseURL)
	require.NoError(t, err)
	defer db.Close(ctx)
	_, err = db.Exec(ctx, `INSERT INTO checkpoints SELECT id, json_build_object('committed_at', now(), 'expires_at', now() + interval '1 day') FROM pipelines`)
	require.NoError(t, err)

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.URL+"/metrics", nil)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer "+token.Secret)
	reply, err := s.Stranger().Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	scrape, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	check.Stdin = strings.NewReader(string(scrape))
	verdict, err := check.CombinedOutput()
	require.NoError(t, err, "%s", verdict)

	for _, file := range []string{"deploy/alerts.yml", "docs/monitoring.md"} {
		text, err := os.ReadFile(filepath.Join(outside.Root(t), file))
		require.NoError(t, err)
		names := regexp.MustCompile(`spile_\w+`).FindAllString(string(text), -1)
		require.NotEmpty(t, names)
		for _, name := range names {
			require.True(t, regexp.MustCompile(`(?m)^`+name+`(_sum)?[{ ]`).Match(scrape), "%s names %s", file, name)
		}
	}
}
