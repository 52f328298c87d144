package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/spile-hq/spile/server/connector/egress"
	"github.com/spile-hq/spile/server/store"
)

const (
	providerPatience = 10 * time.Second
	// Strangers can make Spile ask for the provider's description and keys, but no faster than this.
	fetchesPerSecond, fetchesAtOnce = 2, 10
)

// discovery finds the provider when it is first needed, so that Spile starts without it.
type discovery struct {
	found  atomic.Pointer[provider]
	flight singleflight.Group
	// client is for calls on behalf of a person, and paced for what anyone can cause.
	client, paced *http.Client
}

func newDiscovery() *discovery {
	transport := egress.Transport(nil)
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &discovery{
		client: &http.Client{Transport: transport, Timeout: providerPatience, CheckRedirect: stay},
		paced:  &http.Client{Transport: pacedTransport{transport, rate.NewLimiter(fetchesPerSecond, fetchesAtOnce)}, Timeout: providerPatience, CheckRedirect: stay},
	}
}

type pacedTransport struct {
	next  http.RoundTripper
	limit *rate.Limiter
}

func (p pacedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := p.limit.Wait(r.Context()); err != nil {
		return nil, err
	}
	return p.next.RoundTrip(r)
}

// provider is an identity provider that has described itself.
type provider struct {
	*oidc.Provider
	oauth            oauth2.Config
	idTokens, bearer *oidc.IDTokenVerifier
	signOutURL       string
}

func (a *Auth) provider(ctx context.Context) (*provider, error) {
	if p := a.discovery.found.Load(); p != nil {
		return p, nil
	}
	_, err, _ := a.discovery.flight.Do("", func() (any, error) {
		p, err := a.discover(oidc.ClientContext(context.WithoutCancel(ctx), a.discovery.paced))
		if err != nil {
			return nil, a.providerDown(ctx, err)
		}
		a.discovery.found.Store(p)
		return p, nil
	})
	return a.discovery.found.Load(), err
}

func (a *Auth) discover(ctx context.Context) (*provider, error) {
	settings := a.config.OIDC
	found, err := oidc.NewProvider(ctx, settings.Issuer)
	if err != nil {
		return nil, err
	}
	var more struct {
		Keys    string `json:"jwks_uri"`
		SignOut string `json:"end_session_endpoint"`
	}
	if err := found.Claims(&more); err != nil {
		return nil, err
	}
	for _, address := range []string{found.Endpoint().AuthURL, found.Endpoint().TokenURL, found.UserInfoEndpoint(), more.Keys, more.SignOut} {
		if address != "" && !isPrivate(address) {
			return nil, fmt.Errorf("it names the endpoint %q, which is not https", address)
		}
	}
	scopes := strings.Fields(cmp.Or(strings.Join(settings.Scopes, " "), "profile email"))
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = slices.Insert(scopes, 0, oidc.ScopeOpenID)
	}
	endpoint := found.Endpoint()
	if settings.ClientSecret == "" {
		endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	// The verifiers take only the asymmetric algorithms among those that the provider lists.
	return &provider{
		Provider: found, signOutURL: more.SignOut,
		oauth: oauth2.Config{
			ClientID: settings.ClientID, ClientSecret: settings.ClientSecret, Endpoint: endpoint,
			RedirectURL: a.config.PublicURL + CallbackPath, Scopes: scopes,
		},
		idTokens: found.Verifier(&oidc.Config{ClientID: settings.ClientID}),
		bearer:   found.Verifier(&oidc.Config{ClientID: cmp.Or(settings.Audience, settings.ClientID)}),
	}, nil
}

// Probe logs why the identity provider cannot be used, if there is one and it cannot.
func (a *Auth) Probe(ctx context.Context) {
	if a.config.OIDC.Issuer != "" {
		_, _ = a.provider(ctx) // It logs the cause.
	}
}

func (a *Auth) providerDown(ctx context.Context, cause error) error {
	a.log.WarnContext(ctx, "The identity provider cannot be used", "issuer", a.config.OIDC.Issuer, "error", cause)
	return problem(http.StatusServiceUnavailable, "Spile cannot use its identity provider", "Try again in a moment. API tokens still work, and the server's log has the cause.")
}

// verify checks a token's signature, algorithm, issuer, audience and time.
func (a *Auth) verify(ctx context.Context, verifier *oidc.IDTokenVerifier, raw string) (*oidc.IDToken, claims, error) {
	token, err := verifier.Verify(ctx, raw)
	var said claims
	switch {
	case err != nil && strings.Contains(err.Error(), "failed to verify signature: fetching keys"): // The library gives it no type.
		return nil, nil, a.providerDown(ctx, err)
	case err == nil && token.Subject == "":
		err = errors.New("it names no subject")
	case err == nil:
		err = token.Claims(&said)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%w: %.300s", ErrRefused, err.Error())
	}
	return token, said, nil
}

// providerBearer returns who holds one of the provider's tokens.
func (a *Auth) providerBearer(ctx context.Context, raw string) (store.Holder, error) {
	p, err := a.provider(ctx)
	if err != nil {
		return store.Holder{}, err
	}
	token, said, err := a.verify(ctx, p.bearer, raw)
	if err != nil {
		return store.Holder{}, err
	}
	// The ID token of a sign-in passes through the address bar at sign-out.
	if strings.HasPrefix(token.Nonce, noncePrefix) {
		return store.Holder{}, ErrRefused
	}
	return said.holder(a.config.OIDC), nil
}
