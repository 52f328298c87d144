// Package push speaks BW/4HANA's write interface, which loads an aDSO's inbound table over HTTP.
package push

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/saphttp"
)

const (
	root        = "/sap/bw4/v1/push/dataStores/"
	tokenHeader = "X-Csrf-Token"
	maxReply    = 4 << 20
)

// Store is the write interface of one aDSO. One goroutine uses it at a time. No write is ever repeated,
// except one that SAP turned away for its CSRF token.
type Store struct {
	system      *sap.System
	name, token string
}

// New returns the interface of the named aDSO. It does no I/O.
func New(system *sap.System, name string) *Store { return &Store{system: system, name: name} }

// Names returns every word in the interface's description of itself, in upper case. The shape of that
// is not published, but the names of the fields are among them.
func (s *Store) Names(ctx context.Context) (map[string]bool, error) {
	described, err := s.do(ctx, http.MethodGet, "", nil, nil)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	for decoder := jsontext.NewDecoder(bytes.NewReader(described.body), jsontext.AllowDuplicateNames(true)); ; {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return names, nil
		} else if err != nil {
			return nil, fmt.Errorf("the write interface of %s describes itself in something other than JSON: %w", s.name, err)
		}
		if token.Kind() == '"' {
			names[strings.ToUpper(token.String())] = true
		}
	}
}

var requestNumber = regexp.MustCompile(`^\d{23}$`)

// Open starts a request and returns its number.
func (s *Store) Open(ctx context.Context) (string, error) {
	opened, err := s.post(ctx, "/requests", nil, nil)
	if err != nil {
		return "", err
	}
	id := opened.header.Get("Content-Location")
	if !requestNumber.MatchString(id) {
		return "", fmt.Errorf("the write interface of %s opened a request, but names it %q and not by 23 digits", s.name, saphttp.Clip(id))
	}
	return id, nil
}

// Send adds a JSON array of records to an open request, as its only data package.
func (s *Store) Send(ctx context.Context, request string, records []byte) error {
	_, err := s.post(ctx, "/dataSend", url.Values{"request": {request}, "datapid": {"1"}}, records)
	return err
}

// Close ends a request, which then takes no more records and can be activated.
func (s *Store) Close(ctx context.Context, request string) error {
	_, err := s.post(ctx, "/requests/"+request+"/close", nil, nil)
	return err
}

type reply struct {
	header http.Header
	body   []byte
}

func (s *Store) post(ctx context.Context, path string, query url.Values, body []byte) (reply, error) {
	for {
		fresh := s.token == ""
		if fresh {
			fetched, err := s.do(ctx, http.MethodGet, "/requests", nil, nil)
			// SAP hands out a token even where it does not answer the GET itself.
			if s.token = fetched.header.Get(tokenHeader); err != nil && s.token == "" {
				return reply{}, err
			}
		}
		answer, err := s.do(ctx, http.MethodPost, path, query, body)
		if fresh || err == nil || !strings.EqualFold(answer.header.Get(tokenHeader), "Required") {
			return answer, err
		}
		s.token = ""
	}
}

func (s *Store) do(ctx context.Context, method, path string, query url.Values, body []byte) (answer reply, err error) {
	if s.system.HTTP == nil {
		return answer, connector.Invalid("the write interface is reached over HTTP: set http_url on the connection")
	}
	target := &url.URL{Path: root + strings.ToLower(s.name) + path, RawQuery: query.Encode()}
	header := http.Header{"Accept": {"application/json"}, tokenHeader: {"Fetch"}}
	if method == http.MethodPost {
		header.Set(tokenHeader, s.token)
		header.Set("Content-Type", "application/json; charset=utf-8")
	}
	var refusal error
	err = s.system.Exchange(ctx, func(ctx context.Context) error {
		response, err := s.system.HTTP.Do(ctx, method, target, header, bytes.NewReader(body))
		if err != nil {
			return err
		}
		defer response.Body.Close()
		answer.header = response.Header
		if response.StatusCode/100 != 2 {
			refusal = s.refusal(response)
		} else if answer.body, err = io.ReadAll(io.LimitReader(response.Body, maxReply)); err != nil {
			return &rfc.Error{Failure: rfc.Network, Err: err}
		}
		return nil
	})
	return answer, errors.Join(err, refusal)
}

func (s *Store) refusal(response *http.Response) error {
	page := saphttp.ReadPage(response, response.Body)
	said := page.Summary
	if body := bytes.TrimSpace(page.Body); len(body) > 0 && body[0] != '<' {
		said = fmt.Sprintf("HTTP %d: %s", response.StatusCode, saphttp.Clip(string(body)))
	}
	failure := &connector.Error{Origin: connector.InDestination, Passing: page.Unavailable, Err: fmt.Errorf("the write interface of %s answered %s", s.name, said)}
	switch response.StatusCode {
	case http.StatusNotFound:
		failure.Advice = "It needs BW/4HANA 2.0, the setting Write Interface on the aDSO, and the service /sap/bw4 active in transaction SICF."
	case http.StatusForbidden:
		failure.Advice = "Check in transaction SU53 that the SAP user may update the aDSO (S_RS_ADSO), and that no proxy drops SAP's cookies."
	}
	return failure
}
