package server_test

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"

	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/servertest"
)

const clientSecret = "secret-of-the-client"

// claims lays a test's own over the usual ones. Nil takes one away.
type claims map[string]any

// provider is an identity provider that says whatever a test wants. It signs everyone in unasked.
type provider struct {
	URL string
	key *ecdsa.PrivateKey
	// down is a path that fails.
	down     atomic.Value
	says     atomic.Pointer[claims]
	userInfo atomic.Pointer[claims]
	requests sync.Map // by code
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func startProvider(t *testing.T) *provider {
	p := &provider{key: newKey()}
	p.says.Store(&claims{})
	p.userInfo.Store(&claims{"sub": "u1"})
	web := httptest.NewUnstartedServer(p)
	p.URL = "http://" + web.Listener.Addr().String()
	web.Start()
	t.Cleanup(web.Close)
	return p
}

func (p *provider) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var reply any
	switch r.URL.Path {
	case p.down.Load():
		http.Error(w, "down", http.StatusBadGateway)
		return
	case "/.well-known/openid-configuration":
		reply = claims{
			"issuer": p.URL, "authorization_endpoint": p.URL + "/auth", "token_endpoint": p.URL + "/token", "jwks_uri": p.URL + "/keys",
			"userinfo_endpoint": p.URL + "/me", "end_session_endpoint": p.URL + "/end", "id_token_signing_alg_values_supported": []string{"ES256", "HS256", "none"},
		}
	case "/keys":
		reply = jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: p.key.Public(), Algorithm: "ES256"}}}
	case "/me":
		reply = p.userInfo.Load()
	case "/auth":
		code := rand.Text()
		p.requests.Store(code, r.URL.Query())
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?"+url.Values{"code": {code}, "state": {r.FormValue("state")}}.Encode(), http.StatusFound)
		return
	case "/token":
		found, _ := p.requests.LoadAndDelete(r.FormValue("code"))
		asked, _ := found.(url.Values)
		if _, secret, _ := r.BasicAuth(); secret != clientSecret || asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
			http.Error(w, "refused "+r.Form.Encode(), http.StatusBadRequest)
			return
		}
		said := claims{"nonce": asked.Get("nonce")}
		maps.Copy(said, *p.says.Load())
		reply = claims{"access_token": "opaque", "token_type": "Bearer", "id_token": p.token(said)}
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply)
}

func (p *provider) token(own claims) string {
	return p.signed(jose.SigningKey{Algorithm: jose.ES256, Key: p.key}, own)
}

func (p *provider) signed(key jose.SigningKey, own claims) string {
	all := claims{"iss": p.URL, "aud": "spile", "sub": "u1", "exp": time.Now().Add(time.Hour).Unix(), "preferred_username": "ada", "groups": []string{"admins"}}
	maps.Copy(all, own)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return must(must(must(jose.NewSigner(key, nil)).Sign(must(json.Marshal(all)))).CompactSerialize())
}

// serve starts a Spile that trusts the provider.
func (p *provider) serve(t *testing.T, oidc auth.OIDC) *servertest.Server {
	oidc.Issuer, oidc.ClientID, oidc.ClientSecret = p.URL, "spile", cmp.Or(oidc.ClientSecret, clientSecret)
	oidc.Roles = []string{"admins=admin", "CN=Staff,DC=bank=viewer", "loaders=editor@files"}
	return servertest.Start(t, servertest.Options{NoSAP: true, Config: server.Config{Auth: auth.Config{OIDC: oidc}}})
}
