// Package egress opens every connection to an address that a person has typed. It refuses those
// at which a cloud hands out the machine's own credentials.
package egress

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spile-hq/spile/server/connector"
)

const connectTimeout = 15 * time.Second

// blocklist holds the networks that are never dialled.
type blocklist []netip.Prefix

var blocked = blocklist{
	netip.MustParsePrefix("169.254.0.0/16"), // link-local, with the metadata service of most clouds
	netip.MustParsePrefix("fe80::/10"),
	netip.MustParsePrefix("64:ff9b::169.254.0.0/112"), // the same through NAT64
	netip.MustParsePrefix("fd00:ec2::/32"),            // AWS
	netip.MustParsePrefix("fd20:ce::254/128"),         // Google
	netip.MustParsePrefix("168.63.129.16/32"),         // Azure
	netip.MustParsePrefix("100.100.100.200/32"),       // Alibaba
	netip.MustParsePrefix("192.0.0.192/32"),           // Oracle
}

// metadataNames matter behind a proxy, which resolves names where Spile cannot see it.
var metadataNames = []string{"metadata", "metadata.google.internal", "metadata.goog", "instance-data", "instance-data.ec2.internal"}

// Dialer returns a dialer that checks each address after its name is resolved, so that no name can lead around the check.
func Dialer() *net.Dialer { return blocked.dialer() }

// Dial connects with [Dialer].
func Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return Dialer().DialContext(ctx, network, address)
}

// Transport returns an HTTP transport over [Dialer] that follows the machine's proxy settings. Encryption may be nil.
func Transport(encryption *tls.Config) *http.Transport {
	return &http.Transport{
		Proxy: proxy, DialContext: Dial, TLSClientConfig: encryption, TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout: time.Minute, MaxResponseHeaderBytes: 1 << 20,
	}
}

// Client returns a client that follows no redirect, since credentials go only where a connection says.
func Client(transport http.RoundTripper) *http.Client {
	return &http.Client{Transport: scrubbing{transport}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

// CheckHost refuses a host without a port by its spelling alone. It is for hosts that a program
// outside this process will dial.
func CheckHost(host string) error {
	if slices.Contains(metadataNames, strings.TrimSuffix(strings.ToLower(host), ".")) {
		return refusal(host)
	}
	return blocked.check(host)
}

type credentialsKey struct{}

// ForInstanceCredentials lifts the check, for a connection that asks for the machine's own
// credentials. The address must then be the cloud SDK's, never one that a person gave.
func ForInstanceCredentials(ctx context.Context) context.Context {
	return context.WithValue(ctx, credentialsKey{}, true)
}

func proxy(request *http.Request) (*url.URL, error) {
	if err := CheckHost(request.URL.Hostname()); err != nil {
		return nil, err
	}
	return http.ProxyFromEnvironment(request)
}

func (b blocklist) dialer() *net.Dialer {
	return &net.Dialer{Timeout: connectTimeout, ControlContext: func(ctx context.Context, _, address string, _ syscall.RawConn) error {
		if ctx.Value(credentialsKey{}) != nil {
			return nil
		}
		host, _, _ := net.SplitHostPort(address)
		return b.check(host)
	}}
}

func (b blocklist) check(host string) error {
	ip, _ := netip.ParseAddr(host)
	ip = ip.WithZone("").Unmap()
	if slices.ContainsFunc(b, func(network netip.Prefix) bool { return network.Contains(ip) }) {
		return refusal(host)
	}
	return nil
}

func refusal(host string) error {
	refused := connector.Invalid("%s is a link-local or cloud metadata address, to which Spile does not connect", host)
	refused.Advice = "Give the system's own address."
	return refused
}
