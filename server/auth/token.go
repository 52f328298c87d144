package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

// ErrRefused means that a token or sign-in link is missing, wrong, expired, revoked or used up.
// It does not say which.
var ErrRefused = errors.New("the token or sign-in link is missing or not valid")

const (
	// tokenPrefix lets secret scanners recognise a token.
	tokenPrefix = "spile_"
	// AdminName is who holds the preset token or a sign-in link.
	AdminName       = "admin"
	minPresetLength = 16
)

// Auth checks credentials against the database. It is safe for concurrent use.
type Auth struct {
	store *store.Store
	log   *slog.Logger
}

// New returns an Auth that keeps its state in the store.
func New(st *store.Store, log *slog.Logger) *Auth { return &Auth{store: st, log: log} }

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

// Holder returns who holds a token.
func (a *Auth) Holder(ctx context.Context, secret string) (Principal, error) {
	return admit(a.store.UseToken(ctx, hash(secret)))
}

// admit turns the outcome of a look-up into a principal. Every credential is an admin's.
func admit(actor store.Actor, err error) (Principal, error) {
	switch {
	case errors.Is(err, store.ErrNotFound):
		return Principal{}, ErrRefused
	case err != nil:
		return Principal{}, err
	}
	return Principal{Actor: actor, Access: api.Access{Role: Admin}}, nil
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
