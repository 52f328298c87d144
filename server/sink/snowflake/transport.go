package snowflake

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
)

// transport carries all the driver's requests, to the account and to the storage behind its stages.
type transport struct {
	*http.Transport
	plaintext bool
}

func newTransport(options connector.Options) (*transport, error) {
	roots, err := connector.TrustedRoots(options["ca_cert"])
	inner := egress.Transport(&tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12})
	return &transport{inner, options.Bool("plaintext")}, err
}

func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	// The driver goes by the server's word on telemetry, whatever the session asked for.
	if request.URL.Path == "/telemetry/send" {
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"success":true}`)), Request: request}, nil
	}
	if request.URL.Scheme != "https" {
		if err := connector.CheckPlaintext(request.URL.Hostname(), t.plaintext); err != nil {
			return nil, connector.Invalid("%w", err)
		}
	}
	// A logon's body holds the password, and a redirect would carry it along.
	if redirect := request.Response; redirect != nil && origin(redirect.Request) != origin(request) {
		return nil, connector.Invalid("%s redirects to %s, which the connection does not name", origin(redirect.Request), origin(request))
	}
	return t.Transport.RoundTrip(request)
}

func origin(request *http.Request) string {
	return fmt.Sprintf("%s://%s", request.URL.Scheme, strings.TrimSuffix(request.URL.Host, ":443"))
}
