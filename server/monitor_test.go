package server_test

import (
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/servertest"
)

func scrape(t *testing.T, s *servertest.Server, query string) string {
	t.Helper()
	reply, body := fetch(t, s.Stranger(), http.MethodGet, s.URL+"/metrics"+query, "", "Authorization", "Bearer "+s.Token)
	require.Equal(t, http.StatusOK, reply.StatusCode, body)
	return body
}

func TestOneProcessReportsTheInstallation(t *testing.T) {
	s := start(t)
	ctx := t.Context()
	must(s.Client.SavePipeline(ctx, "pay", api.PipelineInput{Spec: payments("pay.csv")}))
	s.Finish(s.Client.StartRun(ctx, "pay", ""))
	config := s.Config
	config.Role, config.Workers = server.Worker, 3
	worker := servertest.Start(t, servertest.Options{Config: config, NoSAP: true})
	reply, _ := fetch(t, s.Stranger(), http.MethodGet, worker.URL+"/metrics", "")
	require.Equal(t, http.StatusUnauthorized, reply.StatusCode)

	const written = `spile_rows_total{pipeline="pay",stage="written"} 3`
	first, second := scrape(t, worker, ""), scrape(t, s, "")
	for _, line := range []string{written, `spile_runs_total{outcome="succeeded",pipeline="pay"} 1`, "spile_worker_slots 11", `last_success_timestamp_seconds{pipeline="pay"}`} {
		require.Contains(t, first, line)
		require.NotContains(t, second, line)
	}
	require.Contains(t, second, `spile_sap_call_duration_seconds_count{connection="sap"}`)
	require.Contains(t, second, "go_goroutines")
	require.Contains(t, scrape(t, s, "?scope=installation"), written)
	require.NotContains(t, scrape(t, worker, "?scope=process"), written)

	worker.Stop()
	require.Contains(t, scrape(t, s, ""), written)
	require.Len(t, must(s.Client.Workers(ctx)).Processes, 1)
}

func TestWorkersShowTheQueueAndLostProcesses(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{Config: server.Config{Role: server.Web}})
	ctx := t.Context()
	must(s.Client.SavePipeline(ctx, "pay", api.PipelineInput{Spec: payments("pay.csv")}))
	var last api.Run
	for range 3 {
		last = must(s.Client.StartRun(ctx, "pay", ""))
	}
	must(s.Client.CancelRun(ctx, last.ID))
	must(s.Client.CancelRun(ctx, last.ID))
	metrics := scrape(t, s, "")
	for _, line := range []string{`{state="ready"} 1`, `{state="held"} 1`, `{outcome="cancelled",pipeline="pay"} 1`, "spile_worker_slots 0"} {
		require.Contains(t, metrics, line)
	}

	query(t, s, `INSERT INTO processes VALUES ('x', 'gone:1', 'worker', '1', 8, '', now(), now(), now() - interval '1s')`)
	query(t, s, `UPDATE runs SET status = 'running', worker = 'gone:1' WHERE id = 1`)
	processes := must(s.Client.Workers(ctx)).Processes
	require.Len(t, processes, 2)
	require.Equal(t, server.Version(), processes[0].Version)
	require.Equal(t, []bool{false, true}, []bool{processes[0].Lost, processes[1].Lost})
	require.Equal(t, []api.ProcessRun{{ID: 1, Pipeline: "pay"}}, processes[1].Runs)
	_, page := fetch(t, s.Browser(), http.MethodGet, s.URL+"/workers", "")
	for _, text := range []string{"No worker is running", "Lost", "pay #1"} {
		require.Contains(t, page, text)
	}
}

func TestAFailureIsAlertedAndLoggedWithoutDataOrSecrets(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{Config: server.Config{Lease: 3 * time.Second, Auth: auth.Config{PublicURL: "http://spile.example/"}}})
	ctx, browser, messages := t.Context(), signInWith(t, s, s.Token), make(chan api.AlertMessage, 8)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var message api.AlertMessage
		_ = json.NewDecoder(r.Body).Decode(&message)
		messages <- message
	}))
	defer receiver.Close()
	const secret, path, value = "signing-key-0123456789", "T0KEN-IN-THE-PATH", "ZCONFIDENTIAL"
	seen := ""
	submit := func(address string, form url.Values, status int, text string) {
		reply, page := fetch(t, browser, http.MethodPost, s.URL+address, form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
		require.Equal(t, status, reply.StatusCode, address)
		require.Contains(t, page, text)
		seen += page
	}
	form := url.Values{"name": {"hook"}, "url": {receiver.URL + "/" + path}, "secret": {secret}}
	submit("/alerts/new?kind=webhook", form, http.StatusOK, receiver.URL)
	submit("/alerts/new?kind=webhook", form, http.StatusUnprocessableEntity, "already")
	submit("/alerts/channels/hook", url.Values{"url": {receiver.URL}}, http.StatusUnprocessableEntity, "needs a secret")
	submit("/alerts/channels/hook", url.Values{"plaintext": {"true"}}, http.StatusUnprocessableEntity, "secret again")
	submit("/alerts/channels/hook", nil, http.StatusOK, receiver.URL)
	submit("/alerts/channels/hook/test", nil, http.StatusOK, "took the test message")
	require.True(t, (<-messages).Test)

	spec := payments("pay.csv")
	spec.From.Object = "table:" + value
	must(s.Client.SavePipeline(ctx, "pay", api.PipelineInput{Spec: spec}))
	require.Contains(t, s.Finish(s.Client.StartRun(ctx, "pay", "")).Failure.Detail, value)
	select {
	case message := <-messages:
		require.Equal(t, "Spile: pipeline pay failed", message.Text)
		require.Equal(t, "http://spile.example/runs/1", message.Alerts[0].Link)
	case <-time.After(servertest.Patience):
		t.Fatal("no alert came")
	}
	require.Len(t, must(s.Client.Alerts(ctx)), 1)
	fetch(t, browser, http.MethodGet, s.URL+"/runs/"+value+"?where="+value, "")
	seen += string(must(json.Marshal(must(s.Client.Channels(ctx))))) + strings.Join(query(t, s, `SELECT t::text FROM alert_channels t UNION ALL SELECT t::text FROM audit t`), "")
	require.NoError(t, s.Client.DeleteChannel(ctx, "hook"))
	requireProblem(t, s.Client.TestChannel(ctx, "hook"), http.StatusNotFound, "no alert channel")

	s.Stop()
	log := s.Log()
	for _, line := range []string{
		`msg="Run started" run=1 pipeline=pay`, `msg="Run ended" run=1 pipeline=pay attempt=1 status=failed`,
		"method=PUT route=/api/v1/pipelines/{name} status=200", "route=/alerts/channels/{name}/test status=200",
	} {
		require.Contains(t, log, line)
	}
	require.NotContains(t, log, value)
	for _, hidden := range []string{secret, path} {
		require.False(t, strings.Contains(seen+log, hidden) || strings.Contains(seen, hex.EncodeToString([]byte(hidden))), hidden)
	}
}
