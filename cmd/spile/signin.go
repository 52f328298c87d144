package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spile-hq/spile/server/auth"
)

// signInFlags say how people and programs reach the server, and prove who they are.
type signInFlags struct {
	PublicURL      string        `env:"SPILE_PUBLIC_URL" placeholder:"URL" help:"Where browsers reach Spile, such as https://spile.example."`
	TrustedProxies []string      `env:"SPILE_TRUSTED_PROXIES" placeholder:"CIDR" help:"Believe X-Forwarded-For and X-Forwarded-Proto from these addresses."`
	SessionIdle    time.Duration `env:"SPILE_SESSION_IDLE" placeholder:"TIME" help:"End a session that has not been used for this long. Default: 4h."`
	SessionLife    time.Duration `env:"SPILE_SESSION_LIFE" placeholder:"TIME" help:"End every session after this long. Default: 24h."`

	Issuer      string   `name:"oidc-issuer" env:"SPILE_OIDC_ISSUER" placeholder:"URL" help:"The OpenID Connect provider, for single sign-on."`
	ClientID    string   `name:"oidc-client-id" env:"SPILE_OIDC_CLIENT_ID" placeholder:"ID" help:"Spile's client there."`
	SecretFile  string   `name:"oidc-client-secret-file" env:"SPILE_OIDC_CLIENT_SECRET_FILE" placeholder:"FILE" help:"Holds its secret, unless SPILE_OIDC_CLIENT_SECRET does."`
	Roles       []string `name:"oidc-role" env:"SPILE_OIDC_ROLE" sep:";" placeholder:"GROUP=ROLE[@CONNECTION]" help:"Give a group a role. Repeat it, or separate with semicolons."`
	Scopes      []string `name:"oidc-scopes" env:"SPILE_OIDC_SCOPES" placeholder:"SCOPE" help:"Asked for beside openid. Default: profile,email."`
	GroupsClaim string   `name:"oidc-groups-claim" env:"SPILE_OIDC_GROUPS_CLAIM" placeholder:"CLAIM" help:"The claim that lists a person's groups. Default: groups."`
	NameClaim   string   `name:"oidc-name-claim" env:"SPILE_OIDC_NAME_CLAIM" placeholder:"CLAIM" help:"The claim that names a person. Default: preferred_username, email or sub."`
	Audience    string   `name:"oidc-audience" env:"SPILE_OIDC_AUDIENCE" placeholder:"AUD" help:"What the provider's bearer tokens must be meant for. Default: the client id."`
}

// signInConfig takes the secret from no flag, since anyone on the machine can read a command line.
func (f signInFlags) signInConfig() (auth.Config, error) {
	secret := os.Getenv("SPILE_OIDC_CLIENT_SECRET")
	if f.SecretFile != "" {
		if secret != "" {
			return auth.Config{}, errors.New("give --oidc-client-secret-file or SPILE_OIDC_CLIENT_SECRET, not both")
		}
		content, err := os.ReadFile(f.SecretFile)
		if err != nil {
			return auth.Config{}, fmt.Errorf("read --oidc-client-secret-file: %w", err)
		}
		secret = strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
		if secret == "" || strings.ContainsFunc(secret, func(r rune) bool { return r < ' ' || r > '~' }) {
			return auth.Config{}, errors.New("--oidc-client-secret-file must hold the secret on one line, in ASCII or UTF-8")
		}
	}
	return auth.Config{
		PublicURL: f.PublicURL, TrustedProxies: f.TrustedProxies, SessionIdle: f.SessionIdle, SessionLife: f.SessionLife,
		OIDC: auth.OIDC{
			Issuer: f.Issuer, ClientID: f.ClientID, ClientSecret: strings.TrimSpace(secret), Audience: f.Audience,
			Scopes: f.Scopes, GroupsClaim: f.GroupsClaim, NameClaim: f.NameClaim, Roles: f.Roles,
		},
	}, nil
}
