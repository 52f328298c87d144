package objectstore

import (
	"context"
	"crypto/tls"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
)

// Dialer opens every connection of a store, those for its credentials too.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// NewClient returns a client with a connection's private CA.
func NewClient(options connector.Options, dial Dialer) (*http.Client, error) {
	roots, err := connector.TrustedRoots(options[connector.CACertOption.Name])
	transport := egress.Transport(&tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12})
	transport.DialContext, transport.DisableCompression = dial, true
	transport.ResponseHeaderTimeout, transport.MaxIdleConnsPerHost = 2*time.Minute, 32
	return egress.Client(transport), err
}

// MetadataClient returns the client for the service that gives a machine its credentials. No proxy could reach that.
func MetadataClient(dial Dialer) *http.Client {
	transport := egress.Transport(nil)
	transport.Proxy, transport.DisableKeepAlives = nil, true
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		return dial(egress.ForInstanceCredentials(ctx), network, address)
	}
	return &http.Client{Timeout: 15 * time.Second, Transport: transport}
}

// ParseEndpoint checks the URL in an option, with the rule on clear text. No scheme means HTTPS.
func ParseEndpoint(options connector.Options, name, fallback string) (*url.URL, error) {
	text := strings.TrimSpace(options[name])
	if text == "" {
		text = fallback
	} else if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	endpoint, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Hostname() == "" ||
		endpoint.User != nil || endpoint.RawQuery != "" || endpoint.Fragment != "" {
		return nil, connector.Invalid("option %s must be a URL such as %s, without credentials or a query", name, fallback)
	}
	if endpoint.Scheme == "http" {
		err = connector.CheckPlaintext(endpoint.Hostname(), options.Bool(connector.PlaintextOption.Name))
	}
	return endpoint, err
}

// ParsePath returns the path of a connection's URL without outer slashes.
func ParsePath(address *url.URL, example string) (string, error) {
	path := strings.Trim(address.Path, "/")
	if address.User != nil || address.Port() != "" || address.Fragment != "" || path != "" && (path == "." || !fs.ValidPath(path)) {
		return "", connector.Invalid("the URL should look like %s, with no user, port, empty folder, dots or #; the server's address is the option endpoint", example)
	}
	return path, nil
}

// NoInstanceCredentials explains a failure of the service that gives a machine its credentials.
func NoInstanceCredentials(cause error) error {
	return &connector.Error{
		Origin: connector.InNetwork, Passing: true, Err: fmt.Errorf("this machine gave no instance credentials: %w", cause),
		Advice: "Give a role or an identity to every machine that runs Spile, or use a key.",
	}
}
