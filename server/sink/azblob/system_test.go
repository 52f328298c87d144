package azblob

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
	"github.com/spile-hq/spile/server/sink/objectstore"
)

func openOver(dial objectstore.Dialer, url, password string) (*connector.Link, error) {
	registry := connector.Registry{Systems: []connector.SystemKind{systemOver(dial)}}
	return registry.Open(connector.Settings{URL: url, Password: password}, connector.Host{})
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	t.Parallel()
	for url, cause := range map[string]string{
		"azblob://bank":                                         "container",
		"azblob://bank/lake/s.a./sap":                           "ends in a dot",
		"azblob://bank.blob.core.windows.net/lake":              "without dots",
		"azblob://bank/lake":                                    "not an account's key",
		"azblob://bank/lake?credentials=sas":                    "not a SAS token",
		"azblob://bank/lake?credentials=application":            "tenant_id",
		"azblob://bank/lake?endpoint=http://blob.example":       "plaintext=true",
		"azblob://bank/lake?endpoint=bank.dfs.core.windows.net": "Blob endpoint",
	} {
		_, err := openOver(nil, url, "top secret")
		require.ErrorContains(t, err, cause, url)
		require.NotContains(t, err.Error(), "top secret")
	}
	_, err := openOver(nil, "azblob://bank/lake?credentials=instance&endpoint=blob.example", "")
	require.ErrorContains(t, err, "Azure's own")
}

func TestANameThatAzureWouldRespellIsRefused(t *testing.T) {
	t.Parallel()
	check := func(name string) error {
		return Kind.Check(connector.Target{Object: connector.Object{Name: name}, Write: connector.Append, Options: connector.Options{"time_zone": "UTC"}})
	}
	require.ErrorContains(t, check("Banco S.A./sales.csv"), "ends in a dot")
	require.NoError(t, check("./v1.2/sales.csv"))
}

func TestOnlyInstanceCredentialsAreLookedUp(t *testing.T) {
	for _, name := range []string{"IDENTITY_ENDPOINT", "MSI_ENDPOINT", "IMDS_ENDPOINT"} {
		t.Setenv(name, "")
	}
	dialled := func(query, password string) []string {
		addresses := make(chan string, 100)
		link, err := openOver(func(_ context.Context, _, address string) (net.Conn, error) {
			addresses <- address
			return nil, errors.New("this test has no network")
		}, "azblob://bank/lake?"+query, password)
		require.NoError(t, err)
		check := link.Test(t.Context())[0]
		require.Equal(t, api.Failed, check.Result)
		require.NotContains(t, check.Detail, "SIGNATURE")
		var all []string
		for len(addresses) > 0 {
			all = append(all, <-addresses)
		}
		require.NotEmpty(t, all)
		return all
	}
	require.Subset(t, []string{"127.0.0.1:1"}, dialled("credentials=sas&endpoint=http://127.0.0.1:1", "?sp=r&sig=SIGNATURE"))
	require.Subset(t, []string{"169.254.169.254:80"}, dialled("credentials=instance", ""))
}

func TestAnApplicationShowsItsTokenAndLearnsWhichRoleItLacks(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path == "/tenant/oauth2/v2.0/token" && r.PostFormValue("client_secret") == "right":
			fmt.Fprint(w, `{"access_token":"token","expires_in":3600}`)
		case r.Header.Get("Authorization") == "Bearer token":
			w.Header().Set("X-Ms-Error-Code", "AuthorizationPermissionMismatch")
			w.WriteHeader(http.StatusForbidden)
		default:
			http.Error(w, `{"error":"invalid_client"}`, http.StatusUnauthorized)
		}
	}))
	defer server.Close()
	for secret, advice := range map[string]string{"right": "Storage Blob Data Contributor", "wrong": "client secret"} {
		link, err := openOver(egress.Dial, "azblob://bank/lake?credentials=application&tenant_id=tenant&client_id=id&endpoint="+server.URL+"&authority="+server.URL, secret)
		require.NoError(t, err)
		checks := link.Test(t.Context())
		require.Contains(t, checks[len(checks)-1].Advice, advice)
	}
}
