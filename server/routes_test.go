package server_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/console"
	"github.com/spile-hq/spile/server/inbound"
	"github.com/spile-hq/spile/server/rest"
	"github.com/spile-hq/spile/server/servertest"
)

func packed(text string) string {
	var zipped bytes.Buffer
	writer := gzip.NewWriter(&zipped)
	must(writer.Write([]byte(text)))
	must(0, writer.Close())
	return base64.RawURLEncoding.EncodeToString(zipped.Bytes())
}

var parameter = regexp.MustCompile(`\{(\w+)[^}]*\}`)

func TestEveryRouteHasARule(t *testing.T) {
	s := startWithoutSAP(t)
	// The SOAP endpoint has one router for its paths, which cannot be listed, and one for its functions.
	served := map[string]bool{"GET " + inbound.Path + "wsdl11": true}
	for _, function := range inbound.Functions() {
		served["SOAP "+function.Name] = true
	}
	for _, router := range []http.Handler{server.Router(s.Opened()), rest.New(nil, nil, api.Kinds{}, nil), console.New(nil, nil, nil)} {
		anyMethod := map[string]bool{}
		require.NoError(t, chi.Walk(router.(chi.Routes), func(method, pattern string, _ http.Handler, _ ...func(http.Handler) http.Handler) error {
			served[method+" "+parameter.ReplaceAllString(pattern, "{$1}")] = true
			anyMethod[pattern] = anyMethod[pattern] || method == http.MethodTrace
			return nil
		}))
		maps.DeleteFunc(served, func(request string, _ bool) bool {
			method, pattern, _ := strings.Cut(request, " ")
			return anyMethod[pattern] && method != http.MethodGet || slices.Contains([]string{"/*", "/api/*", inbound.Path + "*"}, pattern)
		})
	}
	ruled := map[string]bool{}
	for _, r := range routes {
		request, _, _ := strings.Cut(r.request, "?")
		ruled[request] = true
		assert.True(t, served[request], "%s is not served", request)
	}
	for request := range served {
		assert.True(t, ruled[request], "%s has no line in routes_table_test.go", request)
	}
}

// walker is someone who tries every route. Without a token it is a stranger.
type walker struct {
	access api.Access
	token  string
	client *http.Client
}

// may works the rule out without the product's own code for it.
func (w walker) may(needs api.Role, where scope) bool {
	holds := func(connection string) bool {
		rank := func(role api.Role) int { return slices.Index([]api.Role{viewer, operator, editor, admin}, role) }
		return max(rank(w.access.Role), rank(w.access.Connections[connection])) >= rank(needs)
	}
	return map[scope]bool{
		public: true, somewhere: holds("sap") || holds("other"), onSAP: holds("sap"), onBoth: holds("sap") && holds("files"), everywhere: holds(""),
	}[where]
}

func (w walker) try(t *testing.T, s *servertest.Server, r route) (*http.Response, string) {
	method, path, _ := strings.Cut(r.request, " ")
	path = strings.NewReplacer("connections/{name}", "connections/sap", "pipelines/{name}", "pipelines/pay", "runs/{id}", "runs/1").Replace(path)
	path = parameter.ReplaceAllString(path, "999")
	body, contentType, credential := r.body, formType, "Bearer "+w.token
	switch {
	case method == "SOAP":
		body = fmt.Sprintf(`<e:Envelope xmlns:e="http://schemas.xmlsoap.org/soap/envelope/"><e:Body><f:%s xmlns:f="urn:sap-com:document:sap:rfc:functions">%s</f:%[1]s></e:Body></e:Envelope>`, path, body)
		method, path, contentType = http.MethodPost, inbound.Path+"rfc", "text/xml"
	case strings.HasPrefix(body, "{"):
		contentType = "application/json"
	case strings.HasPrefix(body, "--cut"):
		contentType = "multipart/form-data; boundary=cut"
	}
	if strings.HasPrefix(path, inbound.Path) {
		credential = "Basic " + base64.StdEncoding.EncodeToString([]byte("sap:"+w.token))
	}
	client := w.client
	if r.where == public {
		client = s.Client.HTTP // It has no session to sign out of.
	}
	return fetch(t, client, method, s.URL+path, body, "Content-Type", contentType, "Authorization", credential)
}

func newWalkers(t *testing.T, s *servertest.Server) []walker {
	accesses := []api.Access{{Role: viewer, Connections: map[string]api.Role{"other": admin}}, {Connections: map[string]api.Role{"gone": admin}}}
	for _, role := range api.Roles {
		accesses = append(accesses, api.Access{Role: role}, api.Access{Connections: map[string]api.Role{"sap": role, "files": role}},
			api.Access{Connections: map[string]api.Role{"other": role}})
	}
	accesses = append(accesses, api.Access{Connections: map[string]api.Role{"sap": admin}}, api.Access{Connections: map[string]api.Role{"sap": admin, "files": viewer}})
	walkers := []walker{{client: s.Stranger()}}
	for _, access := range accesses {
		token := must(s.Client.CreateToken(t.Context(), api.TokenInput{Name: "walker", Access: access})).Secret
		walkers = append(walkers, walker{access, token, signInWith(t, s, token)})
	}
	// That leaves one of them with no role.
	require.NoError(t, s.Client.DeleteConnection(t.Context(), "gone"))
	transport := new(http.Transport)
	t.Cleanup(transport.CloseIdleConnections)
	for _, w := range walkers {
		w.client.Transport, w.client.CheckRedirect = transport, func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	return walkers
}

// plantData leaves business data wherever a pipeline or a run keeps text, and returns it.
func plantData(t *testing.T, s *servertest.Server) []string {
	pay, broken := payments("pay.csv"), payments("broken.csv")
	pay.Where, pay.StartableBy = `WAERS != "FILTR"`, "sap"
	pay.Steps = []api.Step{{Filter: `WAERS != "STEPF"`}, {Constant: map[string]string{"A": "CONSTANT-VALUE"}}, {Compute: `B = "COMPUTED-VALUE"`}}
	broken.Schedule, broken.ScheduleOff = "after pay", true // So pay cannot be deleted.
	must(s.Client.Apply(t.Context(), api.Config{
		Connections: map[string]api.ConnectionSpec{"other": {URL: "file:///other"}, "gone": {URL: "file:///gone"}},
		Pipelines:   map[string]api.PipelineSpec{"pay": pay, "broken": broken},
	}, false))
	for _, pipeline := range []string{"pay", "broken"} {
		require.Equal(t, api.RunSucceeded, s.Finish(s.Client.StartRun(t.Context(), pipeline, "")).Status)
	}
	query(t, s, `UPDATE runs SET status = 'failed', failure = '{"detail": "FAILURE-TEXT", "advice": "ADVICE-TEXT", "origin": "data"}',
		receipt = jsonb_set(receipt::jsonb, '{checks,0,detail}', '"CHECK-TEXT"') WHERE id = 2`)
	query(t, s, `UPDATE pipelines SET paused = 'PAUSE-TEXT', paused_by = '{"detail": "CAUSE-TEXT"}' WHERE name = 'broken'`)
	query(t, s, `INSERT INTO checkpoints (pipeline_id, summary)
		SELECT id, '{"run": 2, "committed_at": "2020-01-01T00:00:00Z", "expires_at": "2020-01-02T00:00:00Z", "position": "POSITION-TEXT"}'
		FROM pipelines WHERE name = 'broken'`)
	query(t, s, `UPDATE run_logs SET message = 'LOG-TEXT'`)
	return []string{"FILTR", "STEPF", "CONSTANT-VALUE", "COMPUTED-VALUE", `"sum":"12.5`, "FAILURE-TEXT", "ADVICE-TEXT", "CHECK-TEXT", "PAUSE-TEXT", "CAUSE-TEXT", "POSITION-TEXT", "LOG-TEXT"}
}

func TestEveryRouteKeepsItsRule(t *testing.T) {
	s := start(t)
	planted := plantData(t, s)
	s.Indexed()
	for _, w := range newWalkers(t, s) {
		var seen strings.Builder
		for _, r := range routes {
			reply, body := w.try(t, s, r)
			seen.WriteString(body)
			what := fmt.Sprintf("%s as %+v: %d %.300s", r.request, w.access, reply.StatusCode, body[max(strings.Index(body, "<main"), 0):])
			// SOAP and the parts of a page carry a refusal inside an ordinary reply. The audit log quotes those of others.
			refused := strings.Contains(body, "our role does not allow") && !strings.Contains(r.request, "/audit")
			turnedAway := reply.StatusCode == http.StatusUnauthorized || must(url.Parse(reply.Header.Get("Location"))).Path == "/sign-in"
			switch {
			case r.where == public:
				assert.True(t, !refused && reply.StatusCode != http.StatusUnauthorized && reply.StatusCode < 500, what)
			case w.token == "":
				assert.True(t, turnedAway, what)
			case w.may(r.needs, r.where):
				assert.True(t, !refused && !turnedAway && reply.StatusCode != http.StatusForbidden && reply.StatusCode != http.StatusInternalServerError, what)
			default:
				assert.True(t, reply.StatusCode == http.StatusForbidden || refused && !strings.Contains(r.request, api.BasePath), what)
			}
		}
		for _, data := range planted {
			assert.Equal(t, w.may(operator, onBoth), strings.Contains(seen.String(), data), "%s as %+v", data, w.access)
		}
		assert.Equal(t, w.may(viewer, onBoth), strings.Contains(seen.String(), "broken.csv"), "a pipeline as %+v", w.access)
		address, _, _ := strings.Cut(s.SAP.URL, "?")
		assert.Equal(t, w.may(viewer, onSAP), strings.Contains(seen.String(), address), "a connection as %+v", w.access)
	}
}
