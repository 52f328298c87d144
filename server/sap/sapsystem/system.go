// Package sapsystem makes an SAP system a kind of connection: it declares the options, keeps the
// load within its limit, explains errors, and tests a connection step by step.
package sapsystem

import (
	"context"
	"net/url"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap"
	"github.com/spile-hq/spile/server/sap/native/registered"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// Name is what sources and sinks give as their system.
const Name = "sap"

// Kind declares SAP connections.
var Kind = connector.SystemKind{
	Name:        Name,
	Title:       "SAP",
	Schemes:     []string{"sap+https", "sap+http", sap.NativeScheme, sap.SDKScheme, sap.ReplayScheme},
	Example:     sap.ExampleURL,
	HasPassword: true,
	Options: append([]connector.Option{
		{Name: "client", Label: "Client", Type: connector.TextOption, Address: true,
			Help: "The three digits of the SAP client. Needed here or in the URL."},
		{Name: "language", Label: "Language", Contained: true, Type: connector.TextOption, Default: "EN",
			Help: "The language of descriptions and messages."},
		connector.PlaintextOption,
		connector.CACertOption,
		{Name: "saprouter", Label: "SAProuter", Type: connector.TextOption, Address: true, Advanced: true,
			Help: "For native RFC and a program id: the route to the system, such as /H/router/S/3299."},
		{Name: "saprouter_password", Label: "SAProuter password", Type: connector.TextOption, Secret: true, Advanced: true,
			Help: "For native RFC: the router's password. With several routers, give one for each, separated by /."},
		{Name: "group", Label: "Logon group", Type: connector.TextOption, Address: true, Advanced: true,
			Help: "For native RFC: a group such as PUBLIC. The URL then names the message server and its port."},
		{Name: "server_name", Label: "Server name", Type: connector.TextOption, Address: true, Advanced: true,
			Help: "For native RFC through a tunnel: the application server's host name inside SAP's network."},
		{Name: "trace", Label: "Trace", Type: connector.BoolOption, Default: "false", Advanced: true,
			Help: "For native RFC: logs names and lengths of all traffic, for a bug report. No password or value is logged."},
		{Name: "http_url", Label: "Web address", Type: connector.TextOption, Address: true, Advanced: true,
			Help: "For native RFC: where the same system serves HTTP, such as https://host:44300."},
		{Name: "snc_partner_name", Label: "SNC name of the system", Type: connector.TextOption, Address: true, Advanced: true,
			Help: "For sap+sdk: switches SNC on, as in p:CN=PRD, O=Corp. Without a password, the logon is single sign-on."},
		{Name: "snc_my_name", Label: "Own SNC name", Type: connector.TextOption, Address: true, Advanced: true,
			Help: "For sap+sdk: which of this machine's SNC identities to use."},
		{Name: "snc_qop", Label: "SNC protection", Type: connector.TextOption, Address: true, Advanced: true,
			Help: "For sap+sdk: 1 authentication, 2 integrity, 3 privacy, 8 the system's default, or 9 its maximum. Left empty, it is 9."},
		{Name: "sso_ticket", Label: "Logon ticket", Type: connector.TextOption, Secret: true, Advanced: true,
			Help: "For sap+sdk: a MYSAPSSO2 ticket, in place of a password."},
		{Name: "x509_cert", Label: "Logon certificate", Type: connector.TextOption, Secret: true, Advanced: true,
			Help: "For sap+sdk with SNC: the user's X.509 certificate in base64, in place of a password."},
		{Name: "system_id", Label: "System ID", Type: connector.TextOption, Address: true, Advanced: true,
			Help: "For sap+sdk with a logon group: finds the message server's port if the URL gives none."},
		{Name: "record", Label: "Record calls in", Type: connector.TextOption, Advanced: true,
			Help: "A folder that gets every function call as JSON, business data included, for sap+replay:///folder. On a server it is inside the files root."},
		{Name: "max_calls", Label: "Calls at a time", Type: connector.IntOption, Default: "4", Min: 1, Max: 64, Advanced: true,
			Help: "The most bulk calls at a time across all workers. Each takes an SAP work process. One more is kept for previews."},
		{Name: "load_group", Label: "Share calls with", Type: connector.TextOption, Advanced: true,
			Help: "Connections to one host share the calls at a time. Give those that reach one system through different hosts the same name here."},
		{Name: "call_timeout", Label: "Time limit per call", Contained: true, Type: connector.DurationOption, Default: "15m", Advanced: true,
			Help: "A call that is not over by then is ended."},
		programID, gateway,
		allowedFunctions, allowWrite,
	}, webLogonOptions...),
	Open: func(connection connector.Connection) (connector.System, error) {
		system, err := Open(connection)
		if err != nil {
			return nil, err
		}
		return system, nil
	},
}

// System is an open SAP connection. After a refused logon it stays unusable; open it anew.
type System struct {
	sap      *sap.System
	name     string
	maxCalls int
	places   string
	workDir  string
	allowed  permissions
	masking  connector.Masking
	gate     connector.Gate
	watch    connector.CallWatch

	registration registered.Config
}

// Open checks a connection whose options are resolved against [Kind]. It reaches no system yet.
func Open(connection connector.Connection) (*System, error) {
	options := connection.Options
	if options.Duration("call_timeout") <= 0 {
		return nil, connector.Invalid("option call_timeout must be more than zero")
	}
	if connection.Masking != nil && options["record"] != "" {
		return nil, connector.Invalid("a connection with masking rules cannot record its calls, since a recording holds the values as SAP sends them")
	}
	s := &System{name: connection.Name, masking: connection.Masking, maxCalls: options.Int("max_calls"), gate: connection.Host.Gate, workDir: connection.Host.WorkDir}
	s.watch = connection.Host.WatchCall
	if s.gate == nil {
		s.gate = &localGate{}
	}
	guard := rfc.NewLogonGuard()
	if shared := connection.Host.Logon; shared != nil {
		guard.Untried = func(ctx context.Context, attempt func() error) (err error) {
			done, err := shared.Attempt(ctx)
			if err != nil {
				return err
			}
			defer func() { done(s.Explain(err)) }()
			return attempt()
		}
	}
	var err error
	if s.allowed, err = permissionsOf(connection); err != nil {
		return nil, err
	}
	if s.registration, connection, err = splitRegistration(connection); err != nil {
		return nil, connector.Explain(err, connector.InSettings)
	}
	s.sap, err = sap.Open(urlOf(connection), sap.Options{
		Password: connection.Password, CACert: options["ca_cert"], HTTPURL: options["http_url"],
		RouterPassword: options["saprouter_password"], WebLogon: webLogonOf(options), Ticket: options["sso_ticket"], Certificate: options["x509_cert"],
		SDK: sap.SDK{Bridge: connection.Host.SDKBridge, SNCLibrary: connection.Host.SNCLibrary}, FilesRoot: connection.Host.FilesRoot,
		ClientOptions: rfc.ClientOptions{
			MaxConns: s.maxCalls + interactiveCalls, CallTimeout: options.Duration("call_timeout"),
			Logon: guard, Around: s.Limit, Explain: s.Explain,
		},
	})
	if err != nil {
		return nil, connector.Explain(err, connector.InSettings)
	}
	s.places = placesOf(s.sap.Address, options["load_group"])
	return s, nil
}

func urlOf(connection connector.Connection) string {
	query := url.Values{}
	for _, name := range sap.URLParameters {
		if value := connection.Options[name]; value != "" {
			query.Set(name, value)
		}
	}
	address := *connection.URL
	address.RawQuery = query.Encode()
	return address.String()
}

// RFC returns the client. Its calls keep to the load limit, and SAP's errors from it are
// [*connector.Error]s around the [*rfc.Error].
func (s *System) RFC() *rfc.Client { return s.sap.Client }

// MaxCalls returns how many bulk calls may run at a time. More only wait.
func (s *System) MaxCalls() int { return s.maxCalls }

// Client returns the logon client, such as 100.
func (s *System) Client() string { return s.sap.Address.Client }

// Language returns SAP's one-character key of the logon language, as text tables hold it.
func (s *System) Language() string { return s.sap.Address.Language.Key }

// Close ends the running calls and closes every connection.
func (s *System) Close() error { return s.sap.Close() }
