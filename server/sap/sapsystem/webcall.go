package sapsystem

import (
	"bytes"
	"context"
	"net/http"
	"net/url"

	"github.com/spile-hq/spile/server/sap/rfc"
)

// HasWeb reports whether the connection can log on to the system's web services with a password or certificate.
func (s *System) HasWeb() bool { return s.sap.HTTP != nil && !s.sap.HTTP.OnlyTokens() }

// Ask posts a request that changes nothing to a web service, as if it were a call, and hands read the reply, whatever its status.
func (s *System) Ask(ctx context.Context, path string, header http.Header, body []byte, read func(*http.Response) error) error {
	return s.sap.Exchange(ctx, func(ctx context.Context) error {
		if s.sap.HTTP == nil {
			return &rfc.Error{Failure: rfc.Invalid, Text: path + " is reached over HTTP: add http_url to this connection, or use a sap+https URL"}
		}
		response, err := s.sap.HTTP.Do(ctx, http.MethodPost, &url.URL{Path: path}, header, bytes.NewReader(body))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return read(response)
	})
}
