package auth

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

func TestOnlyTrustedProxiesAreBelieved(t *testing.T) {
	t.Parallel()
	a, err := New(nil, Config{TrustedProxies: []string{"10.0.0.0/8", " ::1"}}, slog.Default())
	require.NoError(t, err)
	for _, c := range []struct{ peer, forwarded, want string }{
		{"192.0.2.1:1", "198.51.100.1", "192.0.2.1 false"},
		{"10.0.0.1:1", "", "10.0.0.1 true"},
		{"10.0.0.1:1", "203.0.113.9, 198.51.100.1:77, 10.2.2.2", "198.51.100.1 true"},
		{"[::1]:1", "198.51.100.1, junk", "::1 true"},
		{"[::ffff:10.0.0.1]:1", "2001:db8::1", "2001:db8::1 true"},
	} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
		r.RemoteAddr, r.Header = c.peer, http.Header{"X-Forwarded-For": {c.forwarded}, protoHeader: {"https"}}
		reply := httptest.NewRecorder()
		a.Locate(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, Client(r.Context()), Encrypted(r)) })).ServeHTTP(reply, r)
		require.Equal(t, c.want, reply.Body.String())
	}
}

func TestEachCallerHasARateOfTheirOwn(t *testing.T) {
	t.Parallel()
	a := &Auth{requests: newBuckets(0, 2)}
	person, token := Principal{Actor: store.Actor{Name: "ada"}}, Principal{Actor: store.Actor{Name: "ada", Token: new(int64(1))}}
	require.NoError(t, a.pace(person))
	require.NoError(t, a.pace(person))
	require.ErrorContains(t, a.pace(person), "too many requests")
	require.NoError(t, a.pace(token))

	b, now := newBuckets(1, 10), time.Now()
	for b.allow("busy", now) {
		require.Len(t, b.byKey, 1)
	}
	for i := range 3 * maxBuckets {
		b.allow(fmt.Sprint(i), now)
	}
	require.LessOrEqual(t, len(b.byKey), maxBuckets)
	require.False(t, b.allow("busy", now), "a crowd does not clear its count")
	require.True(t, b.allow("busy", now.Add(time.Second)))
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*Config){
		"without a path":      func(c *Config) { c.PublicURL = "https://bank.example/spile" },
		"must be https":       func(c *Config) { c.PublicURL = "http://spile.example" },
		"an https URL":        func(c *Config) { c.OIDC.Issuer = "http://id.example" },
		"needs --oidc-issuer": func(c *Config) { c.OIDC.Issuer = "" },
		"--oidc-client-id":    func(c *Config) { c.OIDC.ClientID = "" },
		"at least one":        func(c *Config) { c.OIDC.Roles = []string{" "} },
		`not "a=root"`:        func(c *Config) { c.OIDC.Roles = []string{"a=root"} },
		`not "a=admin@"`:      func(c *Config) { c.OIDC.Roles = []string{"a=admin@"} },
		`"a=admin,b=viewer"`:  func(c *Config) { c.OIDC.Roles = []string{"a=admin,b=viewer"} },
		"--trusted-proxies":   func(c *Config) { c.TrustedProxies = []string{"proxy"} },
	} {
		config := Config{PublicURL: "https://spile.example/", OIDC: OIDC{Issuer: "https://id.example", ClientID: "spile", Roles: []string{"CN=admin,DC=bank = Admin @ bw"}}}
		require.NoError(t, config.Check())
		change(&config)
		require.ErrorContains(t, config.Check(), want)
	}
}

func FuzzGrants(f *testing.F) {
	for _, seed := range []string{"a=admin", "CN=a,DC=b=viewer@bw", "=", "a@b=editor@", "admin"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		grants, _ := parseGrants([]string{line})
		for _, g := range grants {
			require.True(t, slices.Contains(api.Roles, g.role))
			require.False(t, accessOf(grants, []string{"", g.group + "x"}).Somewhere(Viewer))
		}
	})
}
