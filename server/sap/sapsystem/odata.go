package sapsystem

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap"
	"github.com/spile-hq/spile/server/sap/odata"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const stepOData = "OData catalogue"

var webLogonOptions = []connector.Option{
	{Name: "client_cert", Label: "Client certificate", Type: connector.LongTextOption, Secret: true, Advanced: true,
		Help: "For HTTPS: the PEM certificate to log on with, followed by its chain. The password may then stay empty."},
	{Name: "client_key", Label: "Client key", Type: connector.LongTextOption, Secret: true, Advanced: true,
		Help: "The certificate's private key, as PEM text that is not encrypted."},
	{Name: "oauth_token_url", Label: "OAuth token URL", Type: connector.TextOption, Address: true, Advanced: true,
		Help: "For OData: where access tokens are issued for client credentials. The password may then stay empty."},
	{Name: "oauth_client_id", Label: "OAuth client", Contained: true, Type: connector.TextOption, Advanced: true, Help: "The client's id."},
	{Name: "oauth_client_secret", Label: "OAuth secret", Type: connector.TextOption, Secret: true, Advanced: true, Help: "The client's secret."},
	{Name: "oauth_scope", Label: "OAuth scopes", Contained: true, Type: connector.TextOption, Advanced: true, Help: "The scopes to ask for, separated by blanks."},
}

func webLogonOf(options connector.Options) sap.WebLogon {
	return sap.WebLogon{
		ClientCert: options["client_cert"], ClientKey: options["client_key"], TokenURL: options["oauth_token_url"],
		ClientID: options["oauth_client_id"], ClientSecret: options["oauth_client_secret"], Scope: options["oauth_scope"],
	}
}

// OData returns the client for the system's OData services. Its errors are explained as a call's are.
func (s *System) OData() *odata.Client { return odata.New(s.sap) }

// WebUser names the host, client and user of HTTP requests, in one spelling however they were typed.
func (s *System) WebUser() string {
	host := s.sap.Address.Host
	if s.sap.HTTP != nil {
		origin := s.sap.HTTP.Origin()
		host = strings.TrimSuffix(strings.ToLower(origin.Host), map[string]string{"http": ":80", "https": ":443"}[origin.Scheme])
	}
	return fmt.Sprintf("%s@%s, client %s", strings.ToUpper(s.sap.Address.User), host, s.Client())
}

func explainOData(err error, failed *odata.Error) *connector.Error {
	e := &connector.Error{Origin: connector.InSource, Err: err, NotFound: failed.NotFound(), Passing: rfc.Is(err, rfc.Network)}
	switch {
	case failed.Code == odata.CodeNoService, failed.Code == "" && (e.NotFound || failed.Status == http.StatusForbidden):
		e.Advice = "Check the path. Activate a V2 service in transaction /IWFND/MAINT_SERVICE, or publish a V4 group in /IWFND/V4_ADMIN, and activate its node in SICF."
	case failed.Code == odata.CodeNoPermission, failed.Status == http.StatusForbidden:
		e.Advice = "The SAP user lacks an authorisation, usually S_SERVICE for a V2 service or S_START for a V4 group. Transaction SU53 shows which."
	case failed.Code == odata.CodeNoAlias:
		e.Advice = "Give the service a system alias in transaction /IWFND/MAINT_SERVICE."
	case failed.Code == odata.CodeBusy:
		e.Passing, e.Advice = true, "Another extraction of this user may still be open. If the error stays, look at the request in transaction ODQMON: the token may have expired."
	case failed.Code == odata.CodePageInUse:
		e.Passing, e.Advice = true, "Nothing of this extraction was committed, and the next run repeats it. If the error stays, lower page_rows."
	case failed.Code == "" && failed.Status == http.StatusInternalServerError:
		e.Advice = "SAP's web server may have ended a slow request. Lower page_rows, or raise TIMEOUT and PROCTIMEOUT of the port in icm/server_port_<n>."
	case failed.TransactionID != "":
		e.Advice = "An SAP administrator finds the transaction id in /IWFND/ERROR_LOG."
	}
	return e
}

// tokenLogon tests a connection that serves OData alone. A closed catalogue does not keep services from working.
func (t *trial) tokenLogon(ctx context.Context) {
	services, err := t.OData().Catalog(ctx, true)
	if err != nil && !odata.IsRefusal(err) {
		t.problem(stepLogon, api.Failed, err)
		return
	}
	t.note(stepLogon, api.Passed, "An access token was issued. Without a password, only OData and ODP can be read.")
	if err != nil {
		t.problem(stepOData, api.Warning, err)
		return
	}
	t.note(stepOData, api.Passed, fmt.Sprintf("%d services", len(services)))
}
