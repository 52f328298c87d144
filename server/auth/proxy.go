package auth

import (
	"context"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

const protoHeader = "X-Forwarded-Proto"

type clientKey struct{}

// Locate finds out where a request comes from, and whether it was encrypted on its way.
func (a *Auth) Locate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client := parseAddress(r.RemoteAddr)
		switch {
		case strings.HasPrefix(a.config.PublicURL, "https:"):
			r.Header.Set(protoHeader, "https")
		case len(a.proxies) > 0 && !a.trusts(client):
			r.Header.Del(protoHeader)
		}
		// Each proxy appends the address that called it. Whatever stands before a stranger's is their own word.
		for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
			earlier := parseAddress(strings.TrimSpace(hop))
			if !a.trusts(client) || !earlier.IsValid() {
				break
			}
			client = earlier
		}
		next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), clientKey{}, client)))
	})
}

func (a *Auth) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(a.proxies, func(network netip.Prefix) bool { return network.Contains(address) })
}

// parseAddress takes an address with or without a port.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(text) // It is invalid otherwise.
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

// Client returns the address that a request comes from. It is invalid for work without a request.
func Client(ctx context.Context) netip.Addr {
	client, _ := ctx.Value(clientKey{}).(netip.Addr)
	return client
}

// Encrypted reports whether the browser used TLS, to Spile or to a proxy. Unless trusted proxies are
// named anyone can send the header, so the answer may only ever make a reply stricter.
func Encrypted(r *http.Request) bool {
	first, _, _ := strings.Cut(r.Header.Get(protoHeader), ",")
	return r.TLS != nil || first == "https"
}
