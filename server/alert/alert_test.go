package alert_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/alert"
	"github.com/spile-hq/spile/server/store"
	"github.com/spile-hq/spile/server/store/storetest"
)

const (
	signingKey = "signing-key-0123456789"
	hookPath   = "/hooks/T0KEN-IN-THE-PATH"
	iban       = "DE89370400440532013000"
)

// site is a job database with a clock that the test moves, and a webhook that checks each signature.
type site struct {
	*testing.T
	db  *store.Store
	now time.Time
	url string

	mu       sync.Mutex
	status   int
	messages []api.AlertMessage
}

func newSite(t *testing.T, pipelines int) *site {
	t.Parallel()
	s := &site{T: t, now: time.Now(), status: http.StatusOK}
	s.db = storetest.New(t).WithClock(func() time.Time { return s.now })
	receiver := httptest.NewServer(s)
	t.Cleanup(receiver.Close)
	s.url = receiver.URL
	s.exec(`INSERT INTO connections (name, description, system, url) VALUES ('bw', '', 'sap', '')`)
	s.exec(`WITH p AS (INSERT INTO pipelines (name, spec, from_connection, from_object, to_connection)
		SELECT 'p' || n, '{}', 'bw', '', 'bw' FROM generate_series(1, $1::int) n RETURNING id) INSERT INTO leases (pipeline_id) SELECT id FROM p`, pipelines)
	require.NoError(t, s.db.ReportPresence(t.Context(), store.Presence{Instance: "web", URL: "https://spile.example"}, time.Hour))
	s.save("hook", api.ChannelInput{URL: receiver.URL + hookPath, Secret: signingKey})
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	mac := hmac.New(sha256.New, []byte(signingKey))
	fmt.Fprintf(mac, "%s.%s", r.Header.Get("Spile-Timestamp"), body)
	assert.Equal(s, "sha256="+hex.EncodeToString(mac.Sum(nil)), r.Header.Get("Spile-Signature"))
	assert.Equal(s, hookPath, r.URL.Path)
	assert.NotContains(s, string(body), iban)
	var message api.AlertMessage
	assert.NoError(s, json.Unmarshal(body, &message))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.messages = append(s.messages, message)
	w.Header().Set("Location", "/elsewhere")
	w.WriteHeader(s.status)
}

func (s *site) answer(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status
}

func (s *site) exec(sql string, args ...any) {
	s.Helper()
	_, err := s.db.Pool().Exec(s.Context(), sql, args...)
	require.NoError(s, err)
}

func (s *site) save(name string, input api.ChannelInput) store.SealedChannel {
	s.Helper()
	channel, err := alert.Parse(input)
	require.NoError(s, err)
	_, err = s.db.SaveChannel(s.Context(), name, channel.Kind, channel.Address, input)
	require.NoError(s, err)
	sealed, err := s.db.SealedChannel(s.Context(), name)
	require.NoError(s, err)
	return sealed
}

// end adds a run to the pipelines whose names are like a pattern. Its failure quotes a row.
func (s *site) end(pattern string, status api.RunStatus, detail string) {
	s.exec(`INSERT INTO runs (pipeline_id, spec, status, started_by, failure) SELECT id, '{}', $2, '', $3 FROM pipelines WHERE name LIKE $1`,
		pattern, string(status), api.Failure{Detail: detail + " \x00 " + iban, Origin: "data"})
}

// after lets time pass, has three processes look at once, and returns the messages that arrived.
func (s *site) after(wait time.Duration) []api.AlertMessage {
	s.now = s.now.Add(wait)
	var processes sync.WaitGroup
	for range 3 {
		processes.Go(func() {
			assert.NoError(s, alert.Find(s.Context(), s.db))
			assert.NoError(s, alert.Deliver(s.Context(), s.db, slog.New(slog.DiscardHandler)))
		})
	}
	processes.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	arrived := s.messages
	s.messages = nil
	return arrived
}

func (s *site) expect(wait time.Duration, text string) api.AlertMessage {
	s.Helper()
	arrived := s.after(wait)
	require.Len(s, arrived, 1)
	require.Equal(s, "Spile: "+text, arrived[0].Text)
	return arrived[0]
}

func TestAnEpisodeIsToldOnceAndAgainWhenItWorsensOrEnds(t *testing.T) {
	s := newSite(t, 2)
	require.Empty(t, s.after(0))
	s.end("p1", api.RunFailed, "")
	first := s.expect(0, "pipeline p1 failed").Alerts[0]
	require.Equal(t, "https://spile.example/runs/1", first.Link)
	require.Equal(t, "data", first.Origin)

	s.end("p1", api.RunFailed, "")
	require.Empty(t, s.after(time.Hour))
	s.end("p1", api.RunFailed, store.StallText)
	s.expect(time.Hour, "pipeline p1 stalled")
	s.exec(`UPDATE pipelines SET paused = $1 WHERE name = 'p1'`, iban)
	s.expect(time.Hour, "pipeline p1 is paused")
	s.exec(`UPDATE pipelines SET paused = ''`)
	require.Empty(t, s.after(time.Hour))

	s.end("p1", api.RunSucceeded, "")
	last := s.expect(time.Hour, "resolved: pipeline p1 (paused)").Alerts[0]
	require.Equal(t, first.Episode, last.Episode)
	require.NotNil(t, last.ResolvedAt)
	require.Empty(t, s.after(time.Hour))
}

func TestEachKindOfTroubleBeginsAndEnds(t *testing.T) {
	s := newSite(t, 1)
	s.end("p1", api.RunSucceeded, "")
	for _, c := range []struct{ cause, text, cure string }{
		{`INSERT INTO schedules (pipeline_id, rule, time_zone, due_at) SELECT id, 'every 1h', '', now() FROM pipelines`, "pipeline p1 is late", `DELETE FROM schedules`},
		{`UPDATE leases SET run_id = 1, expires_at = now() - interval '6 min'`, "pipeline p1 stalled", `UPDATE leases SET run_id = NULL, expires_at = NULL`},
		{`UPDATE connections SET paused = 'refused'`, "connection bw is paused", `UPDATE connections SET paused = ''`},
		{`INSERT INTO checkpoints SELECT id, json_build_object('committed_at', now() - interval '30 days', 'expires_at', now() + interval '5 days') FROM pipelines`,
			"the delta token of pipeline p1 expires soon", `DELETE FROM checkpoints`},
		{`INSERT INTO tokens (name, hash, created_by, access, created_at, expires_at) VALUES
			('<!channel>', 'a', '', '{}', now() - interval '80 days', now() + interval '10 days'), ('new', 'b', '', '{}', now(), now() + interval '7 days')`,
			"1 expiring (API token)", `UPDATE tokens SET revoked_at = now()`},
	} {
		s.exec(c.cause)
		s.expect(time.Hour, c.text)
		s.exec(c.cure)
		arrived := s.after(time.Hour)
		require.Len(t, arrived, 1, c.text)
		require.NotNil(t, arrived[0].Alerts[0].ResolvedAt)
		require.Empty(t, s.after(time.Hour))
	}
}

func TestAPipelineThatFailsEveryOtherMinuteDoesNotFlood(t *testing.T) {
	s := newSite(t, 1)
	var arrived []api.AlertMessage
	for minute := range 12 {
		s.end("p1", []api.RunStatus{api.RunFailed, api.RunSucceeded}[minute%2], "")
		arrived = append(arrived, s.after(time.Minute)...)
	}
	require.Len(t, arrived, 3)
	require.Empty(t, s.after(29*time.Minute))
	s.expect(time.Minute, "resolved: pipeline p1 (failed)")
}

func TestManyFailuresShareAMessage(t *testing.T) {
	s := newSite(t, 200)
	s.end("%", api.RunFailed, "")
	require.Len(t, s.expect(0, "200 failed").Alerts, 200)

	messages, resolved := 0, 0
	for n := range 21 {
		s.end(fmt.Sprint("p", n+1), api.RunSucceeded, "")
		for _, message := range s.after([]time.Duration{10 * time.Second, time.Hour}[n/20]) {
			messages, resolved = messages+1, resolved+len(message.Alerts)
		}
	}
	require.Equal(t, [2]int{4, 21}, [2]int{messages, resolved})
}

func TestAMessageIsRepeatedUnchangedUntilItIsTaken(t *testing.T) {
	s := newSite(t, 2)
	s.answer(http.StatusTemporaryRedirect)
	s.end("p1", api.RunFailed, "")
	first := s.expect(0, "pipeline p1 failed")
	channels, err := s.db.Channels(t.Context())
	require.NoError(t, err)
	require.Equal(t, s.url+": it answered 307, and Spile follows no redirect", channels[0].Problem)

	s.end("p2", api.RunFailed, "")
	require.Empty(t, s.after(14*time.Second))
	require.Equal(t, first, s.expect(time.Second, "pipeline p1 failed"))
	require.Empty(t, s.after(29*time.Second))

	// A process takes the message and dies.
	s.now = s.now.Add(time.Second)
	_, err = s.db.TakeDelivery(t.Context(), time.Minute)
	require.NoError(t, err)
	s.answer(http.StatusNoContent)
	require.Empty(t, s.after(0))
	require.Equal(t, first, s.expect(time.Minute, "pipeline p1 failed"))
	s.expect(time.Minute, "pipeline p2 failed")
	require.Empty(t, s.after(time.Hour))
}

func TestANewChannelHearsOfOpenAlertsAndADeadOneHoldsUpNoOther(t *testing.T) {
	s := newSite(t, 1)
	dead := httptest.NewServer(nil)
	dead.Close()
	err := alert.Test(t.Context(), s.save("dead", api.ChannelInput{URL: dead.URL + hookPath, Secret: signingKey}))
	require.ErrorContains(t, err, "refused")
	require.NotContains(t, err.Error(), hookPath)

	s.end("p1", api.RunFailed, "")
	s.expect(0, "pipeline p1 failed")
	for range 2 {
		s.save("second", api.ChannelInput{URL: s.url + hookPath, Secret: signingKey})
	}
	s.expect(0, "pipeline p1 failed")
}

func TestAChannelSurvivesANewMasterKey(t *testing.T) {
	s := newSite(t, 0)
	url := s.db.Pool().Config().ConnString()
	s.db.Close()
	open := func(keys ...string) {
		key, err := store.ParseKey(strings.Join(keys, ","), "the test")
		require.NoError(t, err)
		s.db, err = store.Open(t.Context(), url, key)
		require.NoError(t, err)
		t.Cleanup(s.db.Close)
	}
	old, next := base64.StdEncoding.EncodeToString(make([]byte, 32)), base64.StdEncoding.EncodeToString([]byte(strings.Repeat("n", 32)))
	open(next, old)
	// The sessions of the first store take a moment to end.
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		_, err := s.db.RotateKey(t.Context(), store.Actor{}, false)
		assert.NoError(c, err)
	}, time.Minute, 20*time.Millisecond)
	open(next)
	channel, err := s.db.SealedChannel(t.Context(), "hook")
	require.NoError(t, err)
	require.NoError(t, alert.Test(t.Context(), channel))
}
