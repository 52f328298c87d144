package saphttp

import (
	"html"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// shortestScrubbed keeps a password such as "soap" from spoiling the markup of a fault.
const shortestScrubbed = 6

// Scrub takes the credentials out of an error page, whose text goes into messages and logs. A proxy
// may repeat the request in it.
func Scrub(response *http.Response, request *http.Request) {
	if response.StatusCode < http.StatusBadRequest {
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
	start, _ := io.ReadAll(io.LimitReader(response.Body, maxPage))
	replacer := strings.NewReplacer(pairs...)
	response.Status = replacer.Replace(response.Status)
	response.Body = struct {
		io.Reader
		io.Closer
	}{io.MultiReader(strings.NewReader(replacer.Replace(string(start))), response.Body), response.Body}
}
