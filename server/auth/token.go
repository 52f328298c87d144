package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"

	"github.com/spile-hq/spile/server/store"
)

// ErrRefused means that a token or sign-in link is missing, wrong, expired, revoked or used up.
// For Spile's own it does not say which.
var ErrRefused = errors.New("the token or sign-in link is missing or not valid")

const (
	// tokenPrefix lets secret scanners recognise a token.
	tokenPrefix = "spile_"
	// AdminName is who holds the preset token or a sign-in link.
	AdminName       = "admin"
	minPresetLength = 16
)

// Auth checks credentials against the database and the identity provider. It is safe for concurrent use.
type Auth struct {
	store     *store.Store
	config    Config
	log       *slog.Logger
	grants    []grant
	proxies   []netip.Prefix
	discovery *discovery

	requests, failures *buckets
}

// New returns an Auth that keeps its state in the store. Single sign-on needs the public URL.
func New(st *store.Store, config Config, log *slog.Logger) (*Auth, error) {
	config.PublicURL = strings.ToLower(strings.TrimSuffix(config.PublicURL, "/"))
	config.SessionIdle, config.SessionLife = cmp.Or(config.SessionIdle, defaultSessionIdle), cmp.Or(config.SessionLife, defaultSessionLife)
	grants, badRoles := parseGrants(config.OIDC.Roles)
	proxies, badProxies := parseNetworks(config.TrustedProxies)
	return &Auth{
		store: st, config: config, log: log, grants: grants, proxies: proxies, discovery: newDiscovery(),
		requests: newBuckets(RequestsPerSecond, RequestsAtOnce), failures: newBuckets(FailuresPerSecond, FailuresAtOnce),
	}, cmp.Or(badRoles, badProxies)
}

// PublicURL returns the origin that browsers use, or nothing if it is not known.
func (a *Auth) PublicURL() string { return a.config.PublicURL }

// NewToken returns a new token's secret, and the hash to store.
func NewToken() (secret string, hashed []byte) {
	secret = tokenPrefix + rand.Text()
	return secret, hash(secret)
}

// hash needs no salt or stretching, because the secrets are long and random.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(strings.TrimSpace(secret)))
	return sum[:]
}

// Bearer returns who holds the token in a request's Authorization header.
func (a *Auth) Bearer(r *http.Request) (Principal, error) {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return Principal{}, ErrRefused
	}
	return a.Holder(r.Context(), secret)
}

// Holder returns who holds a token, Spile's own or the identity provider's, and counts the request.
func (a *Auth) Holder(ctx context.Context, secret string) (Principal, error) {
	if secret = strings.TrimSpace(secret); secret == "" {
		return Principal{}, ErrRefused
	}
	// Spile's own come first: a preset one may look like a JWT, and must work while the provider is down.
	holder, err := a.store.UseToken(ctx, hash(secret))
	if errors.Is(err, store.ErrNotFound) && a.config.OIDC.Issuer != "" && strings.Count(secret, ".") == 2 {
		holder, err = a.providerBearer(ctx, secret)
	}
	if err != nil {
		return Principal{}, a.countFailure(ctx, refused(err))
	}
	principal := a.admit(holder)
	return principal, a.pace(principal)
}

// admit maps groups to roles on each request, so that a change of the settings reaches open sessions.
func (a *Auth) admit(holder store.Holder) Principal {
	if holder.Groups != nil {
		holder.Access = accessOf(a.grants, holder.Groups)
	}
	return Principal{Actor: holder.Actor, Access: holder.Access}
}

func refused(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return ErrRefused
	}
	return err
}

// CheckPreset refuses a secret that is unfit to be the preset admin token.
func CheckPreset(secret string) error {
	secret = strings.TrimSpace(secret)
	if len(secret) < minPresetLength || strings.ContainsFunc(secret, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fmt.Errorf("SPILE_ADMIN_TOKEN must be at least %d ASCII characters without blanks; openssl rand -hex 24 makes one", minPresetLength)
	}
	return nil
}

// Preset makes a secret the admin token in place of the one preset before. A secret that a person
// has revoked stays revoked.
func (a *Auth) Preset(ctx context.Context, secret string) error {
	if err := CheckPreset(secret); err != nil {
		return err
	}
	revoked, err := a.store.PresetToken(ctx, AdminName, hash(secret))
	if revoked {
		a.log.WarnContext(ctx, "The token in SPILE_ADMIN_TOKEN has been revoked; give it a new value, or unset it")
	}
	return err
}
