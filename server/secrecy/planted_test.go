package secrecy_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
	"github.com/spile-hq/spile/server/source/odata"
	"github.com/spile-hq/spile/server/store/storetest"
)

// The planted values. HTML and JSON escape none of their characters, and URLs some.
const (
	password      = "Right/Pw=7Hq2x"
	wrongPassword = "Wrong/Pw=3Kd9z"
	optionSecret  = "Option/Secret=5Tn4"
	adminToken    = "Admin-Token-8Rw6-planted"
	masterKey     = "Master/Key=of 32 bytes, planted."
	jobsPassword  = "Jobs/Db=2Vb7y"
	callInput     = "Call/Input=6Mf1"
	signingKey    = "Signing/Key=4Jc8-planted"
	hookPath      = "Hook-Path-9Lp3"
	mailPassword  = "Mail/Pw=1Gs5w"
	clientSecret  = "Client/Secret=0Xe7"
	maskedName    = "Zebulon/Quux"
	hashedKey     = "DE/4711=0815"
	maskedDate    = "19731399"
)

var rules = []string{"hash table:ZPEOPLE IBAN", "mask table:ZPEOPLE NAME BORN", "allow function:Z_ECHO", "allow odata:*"}

type plant struct {
	*testing.T
	*servertest.Server
	*evidence
	browser *http.Client
	names   []string
	runs    int64
}

func start(t *testing.T) *plant {
	p := &plant{T: t, evidence: new(evidence)}
	t.Setenv("SPILE_MASTER_KEY", base64.StdEncoding.EncodeToString([]byte(masterKey)))
	// Traces go to the process's own log.
	usual := slog.Default()
	slog.SetDefault(slog.New(slog.NewTextHandler(writer{p.evidence, "trace"}, &slog.HandlerOptions{Level: slog.LevelDebug})))
	t.Cleanup(func() { slog.SetDefault(usual) })
	registry := servertest.Registry()
	registry.Systems, registry.Sources = append(registry.Systems, postgres.System), append(registry.Sources, odata.Kind)
	p.Server = servertest.Start(t, servertest.Options{Sandbox: sandbox.Options{Password: password}, Config: server.Config{
		Registry: registry, AdminToken: adminToken, RetryAfter: time.Millisecond, DatabaseURL: storetest.URL(t) + "&password=" + url.QueryEscape(jobsPassword),
		Auth: auth.Config{OIDC: auth.OIDC{Issuer: p.provider(), ClientID: "spile", ClientSecret: clientSecret, Roles: []string{"admins=admin"}}},
	}})
	p.browser = p.Browser()
	p.browser.Transport, p.Client.HTTP.Transport = tap{p.browser.Transport, p.evidence}, tap{p.Client.HTTP.Transport, p.evidence}
	p.SAP.AddTable("ZPEOPLE", "*IBAN CHAR(20); NAME CHAR(20); BORN DATS; CITY CHAR(20)",
		[]string{hashedKey, maskedName, maskedDate, "Basel"}, []string{hashedKey + "X", maskedName, "19800101", "Bern"})
	p.SAP.Register("ZECHO", ddic.Function("Z_ECHO", "Dumps with its input", "I TEXT CHAR(40)"), func(_ context.Context, _ *sandbox.Session, input abap.Struct) (rfc.Reply, error) {
		return rfc.Reply{}, &rfc.Error{Failure: rfc.Dump, Key: "CONVT_NO_NUMBER", Text: input.Text("TEXT") + " is no number"}
	})
	require.NoError(t, p.Client.DeleteConnection(t.Context(), servertest.SAPConnection))
	return p
}

// connect tries settings, saves them and tests the result.
func (p *plant) connect(name string, spec api.ConnectionSpec) (passed bool) {
	input := api.ConnectionInput{ConnectionSpec: spec}
	_, err := p.Client.TrySettings(p.Context(), name, input)
	require.NoError(p, err, name)
	_, err = p.Client.SaveConnection(p.Context(), name, input)
	require.NoError(p, err, name)
	test, err := p.Client.TestConnection(p.Context(), name)
	require.NoError(p, err, name)
	p.names = append(p.names, name)
	return test.Passed
}

func subject(connection, object string) api.Subject {
	return api.Subject{From: api.From{Connection: connection, Object: object}}
}

// use reads an object in every way, and returns how the run ended.
func (p *plant) use(name string, from api.Subject, change func(*api.PipelineSpec)) api.Run {
	ctx := p.Context()
	// The tap has whatever these return.
	_, _ = p.Client.Preview(ctx, api.PreviewRequest{Subject: from})
	if rows, err := p.Client.Rows(ctx, api.RowsRequest{Subject: from}); err == nil {
		require.NoError(p, rows.Close())
	}
	spec := api.PipelineSpec{From: from.From, To: api.To{Connection: "files", Object: "file:" + name, Options: api.Options{"format": "csv"}}}
	change(&spec)
	_, err := p.Client.SavePipeline(ctx, name, api.PipelineInput{Spec: spec})
	require.NoError(p, err)
	p.Finish(p.Client.StartRunWith(ctx, name, "", api.RunOptions{DryRun: true}))
	_ = p.Client.ResumePipeline(ctx, name) // It may not be paused.
	run := p.Finish(p.Client.StartRun(ctx, name, ""))
	p.names, p.runs = append(p.names, name), run.ID
	return run
}

func plain(*api.PipelineSpec) {}

func (p *plant) readMaskedRows() {
	options := api.Options{"trace": "true", "allowed_functions": "*"}
	require.True(p, p.connect("native", api.ConnectionSpec{URL: p.SAP.NativeURL, Password: password, Options: options, Masking: rules}))
	require.True(p, p.connect("soap", api.ConnectionSpec{URL: p.SAP.URL, Password: password, Masking: rules}))
	require.Contains(p, p.use("bad-value", subject("native", "table:ZPEOPLE"), plain).Failure.Detail, "field BORN")
	rejecting := p.use("rejecting", subject("soap", "table:ZPEOPLE"), func(spec *api.PipelineSpec) {
		spec.BadValues, spec.Mode, spec.Delta, spec.To.Write = "reject", api.DeltaMode, &api.Delta{Method: "compare"}, "append"
		spec.From.Options = api.Options{"part_rows": "1", "page_rows": "1"}
	})
	require.Nil(p, rejecting.Failure)
	require.EqualValues(p, []int64{1, 1}, []int64{rejecting.Receipt.Written, rejecting.Receipt.Rejected})

	remove := p.SAP.Inject(sandbox.Fault{Table: "ZPEOPLE", Dump: "BAD " + hashedKey})
	require.Contains(p, p.use("dump", subject("soap", "table:ZPEOPLE"), plain).Failure.Detail, "withheld")
	remove()
	call := func(client *api.Client, function string, input map[string]string) error {
		encoded, _ := json.Marshal(input) // It holds only text.
		_, err := client.CallFunction(p.Context(), api.CallRequest{FunctionRef: api.FunctionRef{Connection: "native", Function: function}, Input: encoded})
		return err
	}
	require.ErrorContains(p, call(p.Client, "RFC_READ_TABLE", map[string]string{"QUERY_TABLE": "ZPEOPLE"}), "masking rules")
	// Only the caller may get their own input back, so this response goes past the tap.
	require.ErrorContains(p, call(p.ClientWith(p.Token), "Z_ECHO", map[string]string{"TEXT": callInput}), callInput)
}

func (p *plant) record() {
	spec := api.ConnectionSpec{URL: p.SAP.URL, Password: password, Options: api.Options{"record": "recording"}, Masking: rules}
	_, err := p.Client.SaveConnection(p.Context(), "recorded", api.ConnectionInput{ConnectionSpec: spec})
	require.ErrorContains(p, err, "cannot record")
	spec.Masking = nil
	require.True(p, p.connect("recorded", spec))
	_, err = p.Client.Preview(p.Context(), api.PreviewRequest{Subject: subject("recorded", "table:T001")})
	require.NoError(p, err)
	require.NoError(p, p.Client.DeleteConnection(p.Context(), "recorded"))
}

// echo starts a web server that fails with all that it was sent, as a careless proxy or token service does.
func (p *plant) echo() string {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, sent, _ := r.BasicAuth()
		said := fmt.Sprintf("%s %s %.200s", sent, r.Header.Get("Authorization"), body)
		if r.URL.Path == "/token" {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(http.StatusBadRequest)
			fmt.Fprintf(w, `{"error": "invalid_request", "error_description": %q}`, said)
			return
		}
		w.WriteHeader(http.StatusInternalServerError)
		fmt.Fprintf(w, "<html><title>%s</title><body>%[1]s</body></html>", html.EscapeString(said))
	}))
	p.Cleanup(echo.Close)
	return echo.Listener.Addr().String()
}

func (p *plant) fail() {
	gone, echo := p.listen(func(net.Conn) {}), p.echo()
	oauth := api.Options{"oauth_token_url": "http://" + echo + "/token", "oauth_client_id": "spile", "oauth_client_secret": optionSecret}
	for name, spec := range map[string]api.ConnectionSpec{
		"wrong-soap":   {URL: p.SAP.URL, Password: wrongPassword},
		"wrong-native": {URL: p.SAP.NativeURL + "&trace=true", Password: wrongPassword},
		"wrong-sql":    {URL: postgrestest.New(p.T).URL, Password: wrongPassword},
		"gone":         {URL: "sap+http://U@" + gone + "?client=100", Password: password},
		"gone-sql":     {URL: "postgres://u@" + gone + "/db", Password: password},
		"echo":         {URL: "sap+http://U@" + echo + "?client=100", Password: password},
		"echo-oauth":   {URL: "sap+http://U@" + echo + "?client=100", Options: oauth},
	} {
		require.False(p, p.connect(name, spec), name)
		p.SAP.SetLocked(false)
	}
	require.NotNil(p, p.use("echoed", subject("echo", "table:T001"), plain).Failure)
	_, err := p.Client.Preview(p.Context(), api.PreviewRequest{Subject: subject("echo-oauth", "odata:/sap/opu/odata/sap/S/Set")})
	require.Error(p, err)

	for _, spec := range []api.ConnectionSpec{
		{URL: "sap+http://U:" + url.QueryEscape(password) + "@" + gone + "?client=100"},
		{URL: p.SAP.URL + "&oauth_client_secret=" + url.QueryEscape(optionSecret)},
		{URL: p.SAP.URL, Options: api.Options{"client_cert": "none", "client_key": optionSecret}},
		{URL: p.SAP.URL, Password: password, Description: strings.Repeat("long", 200)},
		{URL: strings.Repeat("long", 600), Password: password},
	} {
		_, err := p.Client.SaveConnection(p.Context(), "refused", api.ConnectionInput{ConnectionSpec: spec})
		require.Error(p, err)
		_, err = p.Client.Apply(p.Context(), api.Config{Connections: map[string]api.ConnectionSpec{"refused": spec}}, true)
		require.Error(p, err)
	}
	p.get(p.Client.HTTP, "/api/v1/connections", adminToken+"x")
}

func TestNoPlantedSecretGetsOut(t *testing.T) {
	p := start(t)
	p.readMaskedRows()
	p.record()
	p.fail()
	p.failToAlert()
	p.failToSignIn()
	p.walkAPI(p.names, p.runs)
	object := "?connection=native&object=table:ZPEOPLE"
	p.walkConsole("/object"+object, "/object/details"+object, "/object/preview"+object, "/")
	p.collectStored()

	secrets := map[string]string{
		"password": password, "wrong password": wrongPassword, "secret option": optionSecret, "token": adminToken, "master key": masterKey,
		"database password": jobsPassword, "call input": callInput, "masked name": maskedName, "hashed key": hashedKey, "masked date": maskedDate,
		"signing key": signingKey, "webhook's path": hookPath, "mail password": mailPassword, "client secret": clientSecret,
	}
	require.Empty(t, p.search(secrets))

	// The search does reach each of these places: it finds what is no secret there.
	found := strings.Join(p.search(map[string]string{"city": "Basel", "pipeline": "rejecting", "tracing": "RFC field", "function": "RFC_READ_TABLE", "mailer": "mail-user"}), "\n")
	for _, want := range []string{
		"city in response POST /api/v1/", "city in response GET /object/preview", "city in file /files/_rejecting.rejected", "pipeline in table audit",
		"pipeline in response GET /api/v1/config", "tracing in trace", "function in file /files/recording/",
		"pipeline in server log", "mailer in table alert_channels", "mailer in response POST /api/v1/alert-channels/",
	} {
		assert.True(t, strings.Contains(found, want), want)
	}
	// And it fails once a value does get out.
	require.True(t, p.connect("open", api.ConnectionSpec{URL: p.SAP.URL, Password: password, Description: password, Options: api.Options{"record": "calls"}}))
	require.Contains(t, p.use("open", subject("open", "table:ZPEOPLE"), plain).Failure.Detail, hashedKey)
	p.collectStored()
	found = strings.Join(p.search(secrets), "\n")
	for _, want := range []string{"password in table connections", "password in table audit", "masked name in response", "masked name in file /files/calls/", "hashed key in table runs"} {
		assert.True(t, strings.Contains(found, want), want)
	}
}
