// Package odata reads OData V2 and V4 services: their catalogue and metadata, their rows as JSON or
// Atom, and the delta queues behind ODP services.
package odata

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// maxDocument bounds a reply that is read as a whole, such as $metadata. Pages of rows have no bound.
const maxDocument = 64 << 20

const (
	acceptJSON = "application/json"
	acceptXML  = "application/xml"
	acceptAtom = "application/atom+xml"
	// acceptExactJSON asks a V4 service for decimals as strings, so that it need not round them.
	acceptExactJSON = "application/json;IEEE754Compatible=true"
)

// retryWaits are the pauses before each repeat of a request that failed for a reason that may pass.
var retryWaits = []time.Duration{250 * time.Millisecond, time.Second, 4 * time.Second}

// Client reads the services of one system. It is safe for concurrent use.
type Client struct{ system *sap.System }

// New returns a client whose requests keep to the system's logon guard, load limit and time limit.
func New(system *sap.System) *Client { return &Client{system} }

type request struct {
	target *url.URL
	header http.Header
	// once marks a GET that changes something in SAP, and so must not be sent twice.
	once bool
}

func accepting(media string) http.Header { return http.Header{"Accept": {media}} }

// get sends one request, and hands a successful reply to read.
func (c *Client) get(ctx context.Context, r request, read func(*http.Response) error) error {
	return c.system.Exchange(ctx, func(ctx context.Context) error {
		if c.system.HTTP == nil {
			return &rfc.Error{Failure: rfc.Invalid, Text: "OData runs over HTTP: add http_url to this connection, or use a sap+https URL"}
		}
		response, err := c.system.HTTP.Get(ctx, r.target, r.header, r.once)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK || strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
			return ReadError(response)
		}
		return read(response)
	})
}

// document returns a whole reply.
func (c *Client) document(ctx context.Context, r request) (body []byte, err error) {
	err = retrying(ctx, r.mayRepeat, func() error {
		return c.get(ctx, r, func(response *http.Response) error {
			if body, err = io.ReadAll(io.LimitReader(response.Body, maxDocument+1)); err != nil {
				return cutOff(err)
			}
			if len(body) > maxDocument {
				return malformed("it is larger than %d MB", maxDocument>>20)
			}
			return nil
		})
	})
	return body, err
}

func (r request) mayRepeat(err error) bool {
	switch CodeOf(err) {
	case CodeBusy:
		return true
	case CodePageInUse:
		return !r.once
	}
	return !r.once && rfc.Is(err, rfc.Network) && !errors.Is(err, rfc.ErrTimeLimit)
}

func retrying(ctx context.Context, mayRepeat func(error) bool, attempt func() error) error {
	for _, wait := range retryWaits {
		if err := attempt(); err == nil || !mayRepeat(err) {
			return err
		}
		if err := connector.Sleep(ctx, wait); err != nil {
			return err
		}
	}
	return attempt()
}

// Now returns the server's clock, to the second, from the reply to a request for a service's root.
func (c *Client) Now(ctx context.Context, service *Service) (now time.Time, err error) {
	r := request{target: at(service.Path+"/", ""), header: accepting(acceptJSON)}
	err = retrying(ctx, r.mayRepeat, func() error {
		return c.get(ctx, r, func(response *http.Response) error {
			if now, err = http.ParseTime(response.Header.Get("Date")); err != nil {
				return malformed("it has no Date header to tell the time by")
			}
			return nil
		})
	})
	return now, err
}

// at returns a target within the system. Brackets and quotes in the path stay as they are.
func at(path, query string) *url.URL { return &url.URL{Path: path, RawPath: path, RawQuery: query} }

// rebase resolves a link from a reply, and keeps only its path and query: the host is the one that
// SAP believes it has, and credentials must never go to a host that a reply names.
func rebase(from *url.URL, link string) (*url.URL, error) {
	to, err := from.Parse(strings.ReplaceAll(strings.TrimSpace(link), " ", "%20"))
	if err != nil || to.Opaque != "" {
		return nil, malformed("it holds the link %.200q", link)
	}
	return &url.URL{Path: to.Path, RawPath: to.RawPath, RawQuery: to.RawQuery}, nil
}

// option writes a query option. Its name stays unescaped, and a blank is never a plus, as Gateway wants it.
func option(name, value string) string {
	return name + "=" + gatewayEscapes.Replace(url.QueryEscape(value))
}

var gatewayEscapes = strings.NewReplacer("+", "%20", "%27", "'", "%2C", ",")

func malformed(format string, args ...any) error {
	return &rfc.Error{Failure: rfc.Protocol, Err: fmt.Errorf("the answer is not OData: "+format, args...)}
}

func cutOff(err error) error {
	return &rfc.Error{Failure: rfc.Network, Text: "the answer was cut off", Err: err}
}
