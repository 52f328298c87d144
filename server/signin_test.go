package server_test

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/servertest"
)

func signOn(t *testing.T, s *servertest.Server, next string) (*http.Client, *http.Response, string) {
	t.Helper()
	browser := s.Stranger()
	reply, page := fetch(t, browser, http.MethodGet, s.URL+auth.StartPath+"?next="+url.QueryEscape(next), "")
	return browser, reply, page
}

var wrongClaims = map[string]claims{
	"issuer": {"iss": "https://other.example"}, "audience": {"aud": "other"}, "no audience": {"aud": nil}, "no subject": {"sub": nil},
	"expired": {"exp": time.Now().Add(-time.Minute).Unix()}, "no expiry": {"exp": nil}, "early": {"nbf": time.Now().Add(time.Hour).Unix()},
}

func TestSingleSignOn(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := p.serve(t, auth.OIDC{})
	browser, reply, page := signOn(t, s, "/runs?status=failed")
	require.Equal(t, "/runs?status=failed", reply.Request.URL.RequestURI())
	require.Regexp(t, `ada</strong> <span class="muted">Admin<`, page)

	reply, _ = fetch(t, browser, http.MethodPost, s.URL+auth.SignOutPath, "")
	onward := must(url.Parse(strings.TrimPrefix(reply.Header.Get("Refresh"), "0; url=")))
	require.Equal(t, []string{"/end", s.URL + "/sign-in"}, []string{onward.Path, onward.Query().Get("post_logout_redirect_uri")})
	require.False(t, signedIn(t, s, browser))
	require.NotEmpty(t, onward.Query().Get("id_token_hint"))
	requireProblem(t, errorOf(s.ClientWith(onward.Query().Get("id_token_hint")).Caller(t.Context())), 401, "not valid")

	for _, next := range []string{"//127.0.0.1:1", "http://127.0.0.1:1", `/\127.0.0.1:1`} {
		_, reply, _ = signOn(t, s, next)
		require.Equal(t, s.URL, "http://"+reply.Request.URL.Host)
	}

	p.says.Store(&claims{"groups": nil})
	_, reply, page = signOn(t, s, "/")
	require.Equal(t, http.StatusForbidden, reply.StatusCode)
	require.Contains(t, page, "you have no role in Spile")
	p.userInfo.Store(&claims{"sub": "u1", "groups": []string{"loaders", "CN=Staff,DC=bank"}})
	_, _, page = signOn(t, s, "/")
	require.Contains(t, page, "Viewer; editor on files")
	p.userInfo.Store(&claims{"sub": "u2", "groups": []string{"admins"}})
	browser, _, _ = signOn(t, s, "/")
	require.False(t, signedIn(t, s, browser))
}

func TestAWrongIDTokenSignsNobodyIn(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := p.serve(t, auth.OIDC{})
	for _, wrong := range []map[string]claims{wrongClaims, {"nonce": {"nonce": "spile-x"}, "no nonce": {"nonce": nil}, "party": {"azp": "other"}}} {
		for name, said := range wrong {
			p.says.Store(&said)
			browser, reply, page := signOn(t, s, "/")
			require.Equal(t, http.StatusForbidden, reply.StatusCode, name)
			require.Contains(t, page, "Not signed in", name)
			require.False(t, signedIn(t, s, browser), name)
		}
	}
	require.Len(t, query(t, s, `SELECT subject FROM audit WHERE action = 'session.refuse'`), len(wrongClaims)+3)

	misconfigured := p.serve(t, auth.OIDC{ClientSecret: "a-wrong-secret"})
	signOn(t, misconfigured, "/")
	require.Contains(t, misconfigured.Log(), "status 400")
	require.NotContains(t, misconfigured.Log(), "a-wrong-secret")
}

func TestASignInBelongsToItsBrowser(t *testing.T) {
	t.Parallel()
	s := startProvider(t).serve(t, auth.OIDC{})
	begin := func(browser *http.Client) *url.URL {
		browser.CheckRedirect = func(r *http.Request, _ []*http.Request) error {
			if r.URL.Path == auth.CallbackPath {
				return http.ErrUseLastResponse
			}
			return nil
		}
		reply, _ := fetch(t, browser, http.MethodGet, s.URL+auth.StartPath, "")
		return must(reply.Location())
	}
	finish := func(browser *http.Client, callback string) bool {
		fetch(t, browser, http.MethodGet, callback, "")
		return signedIn(t, s, browser)
	}
	own, other := s.Stranger(), s.Stranger()
	firstTab, secondTab, others := begin(own), begin(own), begin(other)
	require.False(t, finish(other, firstTab.String()), "the state is another browser's")
	swapped := others.Query()
	swapped.Set("code", secondTab.Query().Get("code"))
	require.False(t, finish(other, s.URL+auth.CallbackPath+"?"+swapped.Encode()), "the code is another browser's")
	require.True(t, finish(own, firstTab.String()))
}

func TestTheAPITakesTheProvidersTokens(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := p.serve(t, auth.OIDC{})
	caller := func(token string) (api.Caller, error) { return s.ClientWith(token).Caller(t.Context()) }
	require.Equal(t, api.Caller{Name: "ada", Access: roleOn(editor, "files")}, must(caller(p.token(claims{"groups": "loaders"}))))
	requireProblem(t, errorOf(caller(p.token(claims{"groups": []string{"Admins", "admin"}}))), 403, "your role")
	refused := []string{
		p.signed(jose.SigningKey{Algorithm: jose.ES256, Key: newKey()}, nil),
		p.signed(jose.SigningKey{Algorithm: jose.HS256, Key: []byte(clientSecret + clientSecret)}, nil),
		base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(p.token(nil), ".")[1] + ".",
	}
	for _, said := range wrongClaims {
		refused = append(refused, p.token(said))
	}
	for _, token := range refused {
		requireProblem(t, errorOf(caller(token)), 401, "not valid")
	}

	s = p.serve(t, auth.OIDC{Audience: "api://spile", GroupsClaim: "realm_access.roles", NameClaim: "upn"})
	said := claims{"realm_access": claims{"roles": []string{"CN=Staff,DC=bank"}}, "upn": "ada@bank"}
	requireProblem(t, errorOf(caller(p.token(said))), 401, "audience")
	said["aud"] = "api://spile"
	require.Equal(t, api.Caller{Name: "ada@bank", Access: api.Access{Role: viewer}}, must(caller(p.token(said))))
}

func TestSpileOutlastsItsProvider(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	p.down.Store("/.well-known/openid-configuration")
	s := p.serve(t, auth.OIDC{})
	must(s.Client.Caller(t.Context()))
	for _, path := range []string{"/.well-known/openid-configuration", "/token", "/keys"} {
		p.down.Store(path)
		_, reply, page := signOn(t, s, "/")
		require.Equal(t, http.StatusServiceUnavailable, reply.StatusCode, path)
		require.Contains(t, page, "cannot use its identity provider")
	}
	p.down.Store("")
	browser, _, _ := signOn(t, s, "/")
	require.True(t, signedIn(t, s, browser))
}

func TestPollingKeepsNoSessionAlive(t *testing.T) {
	s := startWithoutSAP(t)
	browser := s.Browser()
	query(t, s, `UPDATE sessions SET seen_at = now() - interval '3 hours'`)
	const idle = `SELECT (seen_at < now() - interval '1 hour')::text FROM sessions`
	_, page := fetch(t, browser, http.MethodGet, s.URL, "", "HX-Request", "true", "HX-Trigger", "live")
	require.Contains(t, page, `id="live"`)
	require.Equal(t, []string{"true"}, query(t, s, idle))
	fetch(t, browser, http.MethodGet, s.URL, "")
	require.Equal(t, []string{"false"}, query(t, s, idle))
}
