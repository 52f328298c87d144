package egress

import (
	"html"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// shortestScrubbed keeps a password such as "soap" from spoiling the markup of a fault.
const shortestScrubbed = 6

// searched is how much of an error page is scrubbed, and more than any message quotes.
const searched = 256 << 10

// scrubbing is a transport whose error pages hold no credentials.
type scrubbing struct{ http.RoundTripper }

func (s scrubbing) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.RoundTripper.RoundTrip(request)
	if err == nil {
		scrub(response, request)
	}
	return response, err
}

// CloseIdleConnections is looked for by [http.Client].
func (s scrubbing) CloseIdleConnections() {
	(&http.Client{Transport: s.RoundTripper}).CloseIdleConnections()
}

// scrub takes the credentials out of an error page, whose text goes into messages and logs. A proxy
// may repeat the request in it.
func scrub(response *http.Response, request *http.Request) {
	if response.StatusCode < http.StatusBadRequest || request.Header.Get("Authorization") == "" {
		return
	}
	_, credentials, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	_, password, _ := request.BasicAuth()
	var pairs []string
	for _, secret := range []string{credentials, password} {
		for _, form := range []string{secret, html.EscapeString(secret), url.QueryEscape(secret)} {
			if len(secret) >= shortestScrubbed {
				pairs = append(pairs, form, "(secret)")
			}
		}
	}
	// Whoever reads on meets the error again.
	start, _ := io.ReadAll(io.LimitReader(response.Body, searched))
	replacer := strings.NewReplacer(pairs...)
	response.Status = replacer.Replace(response.Status)
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(strings.NewReader(replacer.Replace(string(start))), response.Body), response.Body}
}
