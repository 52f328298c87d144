package auth

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
)

// Config says how callers reach the server and prove who they are.
type Config struct {
	// PublicURL is the origin that browsers use, such as https://spile.example.
	PublicURL string
	// TrustedProxies are the addresses and networks whose X-Forwarded headers are believed.
	TrustedProxies []string
	// SessionIdle and SessionLife default to 4 and 24 hours.
	SessionIdle, SessionLife time.Duration
	// OIDC is off without an issuer.
	OIDC OIDC
}

// OIDC is the settings of single sign-on.
type OIDC struct {
	Issuer, ClientID string
	// ClientSecret is empty for a public client.
	ClientSecret string
	// Audience is what the provider's bearer tokens must be meant for. Default: ClientID.
	Audience string
	// Scopes are asked for beside openid. Default: profile and email.
	Scopes []string
	// GroupsClaim defaults to groups, and NameClaim to preferred_username, then email, then sub.
	GroupsClaim, NameClaim string
	// Roles are each GROUP=ROLE or GROUP=ROLE@CONNECTION.
	Roles []string
}

// Check refuses settings that can never work. It does no I/O.
func (c Config) Check() error {
	if c.PublicURL != "" {
		u, err := url.Parse(c.PublicURL)
		if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || !strings.EqualFold(strings.TrimSuffix(c.PublicURL, "/"), u.Scheme+"://"+u.Host) {
			return errors.New("--public-url must be a scheme and a host without a path, such as https://spile.example")
		}
	}
	if c.SessionIdle < 0 || c.SessionLife < 0 {
		return errors.New("--session-idle and --session-life cannot be negative")
	}
	if _, err := parseNetworks(c.TrustedProxies); err != nil {
		return err
	}
	if c.OIDC.Issuer != "" && c.PublicURL != "" && !isPrivate(c.PublicURL) {
		return errors.New("--public-url must be https for single sign-on, unless it is on loopback")
	}
	return c.OIDC.check()
}

func (o OIDC) check() error {
	grants, err := parseGrants(o.Roles)
	switch {
	case err != nil:
		return err
	case o.Issuer == "" && (o.ClientID != "" || o.ClientSecret != "" || len(grants) > 0):
		return errors.New("single sign-on needs --oidc-issuer")
	case o.Issuer == "":
		return nil
	case !isPrivate(o.Issuer):
		return errors.New("--oidc-issuer must be an https URL, or an http one on loopback")
	case o.ClientID == "":
		return errors.New("--oidc-issuer needs --oidc-client-id")
	case len(grants) == 0:
		return errors.New("--oidc-issuer needs at least one --oidc-role, such as spile-admins=admin")
	}
	return nil
}

// isPrivate reports whether nobody can listen in on the way to an address.
func isPrivate(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.User != nil {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// grant gives a group's members a role on a connection, or everywhere if that is empty.
type grant struct {
	group      string
	role       Role
	connection string
}

func parseGrants(lines []string) (grants []grant, err error) {
	for _, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		// A directory's name for a group holds equals signs itself.
		last := strings.LastIndex(line, "=")
		role, connection, single := strings.Cut(line[last+1:], "@")
		g := grant{strings.TrimSpace(line[:max(last, 0)]), Role(strings.ToLower(strings.TrimSpace(role))), strings.TrimSpace(connection)}
		if g.group == "" || !slices.Contains(api.Roles, g.role) || single && (g.connection == "" || strings.ContainsAny(g.connection, " ,@*")) || joined.MatchString(g.group) {
			return nil, fmt.Errorf("--oidc-role must be GROUP=ROLE or GROUP=ROLE@CONNECTION, with the role viewer, operator, editor or admin and semicolons between several, not %q", line)
		}
		grants = append(grants, g)
	}
	return grants, nil
}

// joined finds several grants that were separated by something other than a semicolon.
var joined = regexp.MustCompile(`=(viewer|operator|editor|admin)(@\S+)?[,\s]+[^,\s=]+$`)

func accessOf(grants []grant, groups []string) (access api.Access) {
	for _, g := range grants {
		if slices.Contains(groups, g.group) {
			access.Grant(g.role, g.connection)
		}
	}
	return access
}

func parseNetworks(texts []string) (networks []netip.Prefix, err error) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		network, err := netip.ParsePrefix(text)
		if address, notOne := netip.ParseAddr(text); notOne == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxies takes addresses and networks, such as 10.0.0.0/8, not %q", text)
		}
		networks = append(networks, network)
	}
	return networks, nil
}
