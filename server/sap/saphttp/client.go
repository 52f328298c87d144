// Package saphttp sends logged-on HTTP requests to one SAP system, for SOAP-RFC and every other
// service on the same port.
package saphttp

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/spile-hq/spile/server/connector/egress"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// KeyTLS is the key of the [rfc.Protocol] error of a failed TLS handshake.
const KeyTLS = "TLS"

// Config says where requests go, and as whom.
type Config struct {
	// Origin is the scheme, host and port.
	Origin      *url.URL
	Credentials rfc.Credentials
	// Logon is the guard inside which [Client.Do] is called. Without it, every request has the password.
	Logon *rfc.LogonGuard
	// Roots verify the server's certificate. Nil means the machine's.
	Roots *x509.CertPool
	// Certificates log on in place of a password, or beside one.
	Certificates []tls.Certificate
	// OAuth, if set, replaces the password in [Client.Get].
	OAuth *OAuth
	// MaxConns bounds the open sockets. Zero means [rfc.DefaultMaxConns].
	MaxConns int
}

// Client is safe for concurrent use. It follows no redirect, so credentials reach only the origin.
type Client struct {
	config  Config
	http    http.Client
	jar     *jar
	session session
	tokens  *tokens
}

// New returns a client. It does no I/O.
func New(config Config) *Client {
	// Without its session cookie, each request would leave a session behind in SAP.
	jar := newJar()
	transport := egress.Transport(&tls.Config{RootCAs: config.Roots, Certificates: config.Certificates, MinVersion: tls.VersionTLS12})
	transport.MaxConnsPerHost, transport.MaxIdleConnsPerHost = cmp.Or(config.MaxConns, rfc.DefaultMaxConns), 64
	// Below the minute after which SAP closes an idle socket, so a write does not race with that.
	transport.IdleConnTimeout = 25 * time.Second
	c := &Client{config: config, jar: jar, http: *egress.Client(transport)}
	c.http.Jar = jar
	if config.OAuth != nil {
		c.tokens = newTokens(config.OAuth, c.http)
	}
	return c
}

// OnlyTokens reports whether the client has nothing to log on with but OAuth, and so serves only [Client.Get].
func (c *Client) OnlyTokens() bool {
	return c.tokens != nil && c.config.Credentials.Password == "" && c.config.Certificates == nil
}

// Origin returns the scheme, host and port that the client talks to.
func (c *Client) Origin() url.URL { return *c.config.Origin }

// CloseIdle closes the sockets that are not in use.
func (c *Client) CloseIdle() { c.http.CloseIdleConnections() }

// Do sends a request, with the credentials, client and language, to a target within the origin.
// Errors are [*rfc.Error]s, and include a refused logon and a redirect. Any request can be a logon,
// so call it inside [rfc.LogonGuard.Try].
func (c *Client) Do(ctx context.Context, method string, target *url.URL, header http.Header, body io.Reader) (*http.Response, error) {
	if c.OnlyTokens() {
		return nil, &rfc.Error{Failure: rfc.Invalid, Key: KeyNoPassword, Text: "this connection has only OAuth, which serves OData; function calls need a password"}
	}
	return c.do(ctx, method, target, header, body, nil)
}

// noRepeat is an empty body. net/http sends none for it, and repeats no request whose body it cannot rewind.
type noRepeat struct{}

func (noRepeat) Read([]byte) (int, error) { return 0, io.EOF }
func (noRepeat) Close() error             { return nil }

// Get is [Client.Do] for a service that takes access tokens. once keeps the request from being sent
// again when a socket breaks, for a GET that changes something.
func (c *Client) Get(ctx context.Context, target *url.URL, header http.Header, once bool) (*http.Response, error) {
	var body io.Reader
	if once {
		body = noRepeat{}
	}
	if c.tokens == nil {
		return c.Do(ctx, http.MethodGet, target, header, body)
	}
	var refused *oauth2.Token
	for {
		token, fresh, err := c.tokens.get(ctx, refused)
		if err != nil {
			return nil, err
		}
		response, err := c.do(ctx, http.MethodGet, target, header, body, token)
		// A token can be withdrawn early, and presenting one locks no user.
		if fresh || refused != nil || !rfc.Is(err, rfc.Logon) {
			return response, err
		}
		refused = token
	}
}

func (c *Client) do(ctx context.Context, method string, target *url.URL, header http.Header, body io.Reader, token *oauth2.Token) (*http.Response, error) {
	origin, credentials := c.config.Origin, c.config.Credentials
	address := origin.ResolveReference(target)
	if address.Scheme != origin.Scheme || !strings.EqualFold(address.Host, origin.Host) {
		return nil, &rfc.Error{Failure: rfc.Invalid, Text: fmt.Sprintf("%s is not this connection's host", address.Host)}
	}
	addParameter(address, "sap-client", credentials.Client)
	addParameter(address, "sap-language", credentials.Language)
	request, err := http.NewRequestWithContext(ctx, method, address.String(), body)
	if err != nil {
		return nil, &rfc.Error{Failure: rfc.Invalid, Err: err}
	}
	maps.Copy(request.Header, header)
	request.Header.Set("User-Agent", "Spile")
	if token != nil {
		token.SetAuthHeader(request)
		return c.presenting(request)
	}
	return c.loggedOn(request)
}

// send takes a copy of the request, and gives it the body from its start.
func (c *Client) send(request *http.Request) (response *http.Response, err error) {
	if request.GetBody != nil {
		if request.Body, err = request.GetBody(); err != nil {
			return nil, err
		}
	}
	if response, err = c.http.Do(request); err != nil {
		return nil, unanswered(err)
	}
	return response, nil
}

func (c *Client) withPassword(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if credentials := c.config.Credentials; credentials.Password != "" || c.config.Certificates == nil {
		request.SetBasicAuth(credentials.User, credentials.Password)
	}
	return c.presenting(request)
}

// presenting sends a request that logs on.
func (c *Client) presenting(request *http.Request) (*http.Response, error) {
	response, err := c.send(request)
	if err != nil {
		return nil, err
	}
	if err := c.refusal(response); err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	return response, nil
}

// Probe checks that a web server answers, with a request that has no credentials and so cannot
// count as a failed logon. It returns the state of TLS if that is in use.
func (c *Client) Probe(ctx context.Context, path string) (*tls.ConnectionState, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.config.Origin.ResolveReference(&url.URL{Path: path}).String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Transport.RoundTrip(request)
	if err != nil {
		return nil, unanswered(err)
	}
	return response.TLS, response.Body.Close()
}

// addParameter leaves the rest of the query as it is spelled, since a server's own links must be.
func addParameter(address *url.URL, name, value string) {
	if value != "" && !address.Query().Has(name) {
		address.RawQuery = strings.TrimPrefix(address.RawQuery+"&"+name+"="+url.QueryEscape(value), "&")
	}
}

func (c *Client) refusal(response *http.Response) error {
	if response.StatusCode == http.StatusUnauthorized {
		return &rfc.Error{Failure: rfc.Logon, Text: "SAP did not accept user " + c.config.Credentials.User + " (HTTP 401)"}
	}
	if pageHolds(response, passwordField) {
		// A service set up for form logon answers wrong credentials so, and counts them.
		return &rfc.Error{Failure: rfc.Logon, Text: "SAP answered user " + c.config.Credentials.User + " with a logon form"}
	}
	if to, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return &rfc.Error{Failure: rfc.Protocol, Text: fmt.Sprintf("the server redirects to %s://%s%.200s, and credentials follow no redirect", to.Scheme, to.Host, to.EscapedPath())}
	}
	return nil
}

// unanswered tells a fault of TLS, which will not pass, from one of the network, which may.
func unanswered(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	// An alert is the server's refusal, such as of the client's certificate.
	operation, ok := errors.AsType[*net.OpError](err)
	alerted := ok && operation.Op == "remote error"
	if untrusted || notTLS || alerted || errors.Is(err, http.ErrSchemeMismatch) {
		return &rfc.Error{Failure: rfc.Protocol, Key: KeyTLS, Err: err}
	}
	return &rfc.Error{Failure: rfc.Network, Err: err}
}
