package xmla

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
)

const (
	systemName = "xmla"
	exampleURL = "xmla+https://USER@olap.example/olap/msmdpump.dll"
)

// System declares connections to an XMLA server other than BW.
var System = connector.SystemKind{
	Name: systemName, Title: "OLAP (XMLA)", Schemes: []string{"xmla+https", "xmla+http"}, Example: exampleURL, HasPassword: true,
	Options: []connector.Option{
		{Name: "data_source", Label: "Data source", Type: connector.TextOption, Help: "The data source's name, for a server that has several, as Mondrian can."},
		connector.PlaintextOption,
		connector.CACertOption,
		{Name: "call_timeout", Label: "Time limit per request", Contained: true, Type: connector.DurationOption, Default: "15m", Advanced: true,
			Help: "A request that is not over by then is ended."},
	},
	Open: open,
}

type server struct {
	*client
	connection connector.Connection
	address    string
	web        *http.Client
	logons     *connector.Logons
}

func open(connection connector.Connection) (connector.System, error) {
	given, options := connection.URL, connection.Options
	address := url.URL{Scheme: strings.TrimPrefix(given.Scheme, "xmla+"), Host: given.Host, Path: given.Path}
	if address.Hostname() == "" {
		return nil, connector.Invalid("the URL needs a host, as in %s", exampleURL)
	}
	if err := connector.CheckPlaintext(address.Hostname(), address.Scheme == "https" || options.Bool(connector.PlaintextOption.Name)); err != nil {
		return nil, err
	}
	roots, err := connector.TrustedRoots(options[connector.CACertOption.Name])
	if err != nil {
		return nil, err
	}
	s := &server{
		connection: connection, address: address.String(), logons: connector.NewLogons(connection.Host.Logon),
		web: egress.Client(egress.Transport(&tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12})),
	}
	s.web.Timeout = options.Duration("call_timeout")
	s.client = &client{post: s.post, dataSource: options["data_source"]}
	return s, nil
}

func (s *server) post(ctx context.Context, header http.Header, body []byte, read func(*http.Response) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = header
	user := s.connection.URL.User.Username()
	if user != "" {
		request.SetBasicAuth(user, s.connection.Password)
	}
	refused := func(err error) bool { return connector.Explain(err, "").RefusedLogon != "" }
	return s.logons.Try(ctx, func() error {
		response, err := s.web.Do(request)
		if err != nil {
			return unanswered(err)
		}
		defer response.Body.Close()
		if response.StatusCode == http.StatusUnauthorized {
			return &connector.Error{
				Origin: connector.InSettings, RefusedLogon: cmp.Or(s.connection.Name, s.address), Err: fmt.Errorf("the server did not accept user %q (HTTP 401)", user),
				Advice: "Check the user and password, and that the server allows Basic authentication.",
			}
		}
		return read(response)
	}, refused)
}

func unanswered(err error) error {
	if _, explained := errors.AsType[*connector.Error](err); explained {
		return err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return &connector.Error{Origin: connector.InSettings, Err: err, Advice: "If the server's certificate is from a private CA, give that as ca_cert."}
	}
	return &connector.Error{Origin: connector.InNetwork, Passing: true, Err: err, Advice: "Check that the server is running and can be reached from here."}
}

func (s *server) Test(ctx context.Context) []api.Check {
	check := api.Check{Name: "Logon", Result: api.Passed}
	catalogs, err := s.discover(ctx, "DBSCHEMA_CATALOGS", "", "")
	if check.Detail = english.Plural(len(catalogs), "catalog", ""); err != nil {
		check.Result, check.Detail, check.Advice = api.Failed, err.Error(), connector.Explain(err, "").Advice
	}
	return []api.Check{check}
}

func (s *server) Close() error {
	s.web.CloseIdleConnections()
	return nil
}
