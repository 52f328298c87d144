package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/spile-hq/spile/server/store"
)

// The console's addresses in a sign-in through the identity provider.
const (
	SignInPath   = "/sign-in"
	StartPath    = "/sign-in/start"
	CallbackPath = "/sign-in/callback"
	SignOutPath  = "/sign-out"
)

const (
	flowLife    = 15 * time.Minute
	flowCookie  = "spile_flow_"
	maxFlows    = 5
	maxReturn   = 1000
	noncePrefix = "spile-"
	// hintCookie keeps the ID token, which some providers want back at sign-out.
	hintCookie = "spile_hint"
	maxHint    = 3900
)

// flow is the secret of one sign-in. Only the browser that began it has it, in a cookie, and state,
// nonce and PKCE verifier all follow from it. So any process can finish it, and strangers store nothing.
type flow string

func (f flow) derive(purpose string) string {
	return base64.RawURLEncoding.EncodeToString(hash(purpose + " " + string(f)))
}

func (f flow) state() string    { return f.derive("state") }
func (f flow) nonce() string    { return noncePrefix + f.derive("nonce") }
func (f flow) verifier() string { return f.derive("verifier") }

// flowCookieFor gives each tab a cookie of its own. The prefix keeps neighbouring hosts from planting one.
func flowCookieFor(r *http.Request, state string) string {
	name := fmt.Sprintf("%s%.8s", flowCookie, state)
	if Encrypted(r) {
		return "__Host-" + name
	}
	return name
}

// StartURL returns where a sign-in through the identity provider begins, or nothing without one. It
// is on the public host, since the browser will come back there and must then have its cookie.
func (a *Auth) StartURL() string {
	if a.config.OIDC.Issuer == "" {
		return ""
	}
	return a.config.PublicURL + StartPath
}

// Begin starts a sign-in that will lead back to a page, and returns where to send the browser.
func (a *Auth) Begin(w http.ResponseWriter, r *http.Request, back string) (string, error) {
	if a.StartURL() == "" {
		return "", problem(http.StatusNotFound, "This server has no single sign-on.", "Sign in with an API token.")
	}
	p, err := a.provider(r.Context())
	if err != nil {
		return "", err
	}
	var abandoned []string
	for _, cookie := range r.Cookies() {
		if strings.Contains(cookie.Name, flowCookie) {
			abandoned = append(abandoned, cookie.Name)
		}
	}
	for _, name := range abandoned[:max(len(abandoned)-maxFlows+1, 0)] {
		setCookie(w, r, name, "/", "", -1)
	}
	if len(back) > maxReturn {
		back = "/"
	}
	f := flow(rand.Text())
	setCookie(w, r, flowCookieFor(r, f.state()), "/", string(f)+"."+base64.RawURLEncoding.EncodeToString([]byte(back)), int(flowLife.Seconds()))
	return p.oauth.AuthCodeURL(f.state(), oidc.Nonce(f.nonce()), oauth2.S256ChallengeOption(f.verifier())), nil
}

// Finish opens a session for the person whom the provider sends back, and returns the page that
// [Auth.Begin] was given. That has been in the browser's hands, so it must be checked again.
func (a *Auth) Finish(w http.ResponseWriter, r *http.Request) (back string, err error) {
	ctx, state := r.Context(), r.URL.Query().Get("state")
	name := flowCookieFor(r, state)
	secret, encoded, _ := strings.Cut(cookieValue(r, name), ".")
	f := flow(secret)
	if a.StartURL() == "" || f == "" || f.state() != state {
		return "", a.countFailure(ctx, fmt.Errorf("%w: this browser began no such sign-in, or too long ago", ErrRefused))
	}
	setCookie(w, r, name, "/", "", -1)
	page, _ := base64.RawURLEncoding.DecodeString(encoded)
	said, idToken, err := a.redeem(oidc.ClientContext(ctx, a.discovery.client), f, r.URL.Query())
	if err = a.countFailure(ctx, err); errors.Is(err, ErrRefused) {
		a.log.WarnContext(ctx, "A sign-in through the identity provider was refused", "client", Client(ctx), "error", err)
	}
	if err != nil {
		return string(page), err
	}
	holder := said.holder(a.config.OIDC)
	if !a.admit(holder).Somewhere(Viewer) {
		a.log.InfoContext(ctx, "Someone without a role has signed in", "name", holder.Name, "claim", a.config.OIDC.groupsClaim(), "groups", holder.Groups)
	}
	if err := a.open(w, r, said.text("sub"), func(*store.Store) (store.Holder, error) { return holder, nil }); err != nil {
		return "", err
	}
	if len(idToken) <= maxHint {
		setCookie(w, r, hintCookie, SignOutPath, idToken, int(a.config.SessionLife.Seconds()))
	}
	return string(page), nil
}

// redeem trades the provider's answer for what it says of the person.
func (a *Auth) redeem(ctx context.Context, f flow, answer url.Values) (said claims, idToken string, err error) {
	if answer.Has("error") {
		return nil, "", fmt.Errorf("%w: the provider answered %.60q %.200q", ErrRefused, answer.Get("error"), answer.Get("error_description"))
	}
	p, err := a.provider(ctx)
	if err != nil {
		return nil, "", err
	}
	tokens, err := p.oauth.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(f.verifier()))
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		// The rest of the reply may quote the request, and so the client's secret.
		if err = fmt.Errorf("the provider answered the code with status %d %.60q", refusal.Response.StatusCode, refusal.ErrorCode); refusal.Response.StatusCode < http.StatusInternalServerError {
			return nil, "", fmt.Errorf("%w: %w", ErrRefused, err)
		}
	}
	if err != nil {
		return nil, "", a.providerDown(ctx, err)
	}
	idToken, _ = tokens.Extra("id_token").(string)
	token, said, err := a.verify(ctx, p.idTokens, idToken)
	switch {
	case err != nil:
		return nil, "", err
	case token.Nonce != f.nonce():
		return nil, "", fmt.Errorf("%w: the ID token has the nonce of another sign-in", ErrRefused)
	case cmp.Or(said.text("azp"), p.oauth.ClientID) != p.oauth.ClientID:
		return nil, "", fmt.Errorf("%w: the ID token was issued to another client", ErrRefused)
	case said.find(a.config.OIDC.groupsClaim()) != nil || p.UserInfoEndpoint() == "":
		return said, idToken, nil
	}
	// Many providers keep the ID token small, and tell the rest on request.
	var more claims
	info, err := p.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
	if err == nil {
		err = info.Claims(&more)
	}
	if err != nil {
		return nil, "", a.providerDown(ctx, err)
	}
	if info.Subject != token.Subject {
		return nil, "", fmt.Errorf("%w: the user info is about somebody else", ErrRefused)
	}
	maps.Copy(more, said)
	return more, idToken, nil
}

// providerSignOut returns where the provider ends its own session, or nothing if it offers no such place.
func (a *Auth) providerSignOut(r *http.Request) string {
	if a.StartURL() == "" {
		return ""
	}
	p, err := a.provider(r.Context())
	if err != nil || p.signOutURL == "" {
		return ""
	}
	address, _ := url.Parse(p.signOutURL) // It was checked at discovery.
	query := address.Query()
	query.Set("client_id", p.oauth.ClientID)
	query.Set("post_logout_redirect_uri", a.config.PublicURL+SignInPath)
	if hint := cookieValue(r, hintCookie); hint != "" {
		query.Set("id_token_hint", hint)
	}
	address.RawQuery = query.Encode()
	return address.String()
}
