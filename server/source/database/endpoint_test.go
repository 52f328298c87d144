package database

import (
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
)

func TestCredentialsStayEncryptedAndAtTheirHost(t *testing.T) {
	t.Parallel()
	endpoint := func(host string, options connector.Options) Endpoint {
		system, err := (&Driver{Port: 1}).open(connector.Connection{URL: &url.URL{User: url.User("u"), Host: host}, Options: options})
		require.NoError(t, err)
		return system.(*server).endpoint
	}
	follow := connector.Options{RedirectOption.Name: "true"}
	require.Equal(t, "db.example", endpoint("db.example", nil).TLS.ServerName)
	require.Nil(t, endpoint("db.example", connector.Options{"plaintext": "true"}).TLS)
	require.NoError(t, (&Dialer{endpoint: endpoint("db.example", nil)}).check("DB.example:2"))
	require.ErrorContains(t, (&Dialer{endpoint: endpoint("db.example", nil)}).check("node.example:1"), "does not name")
	require.NoError(t, (&Dialer{endpoint: endpoint("db.example", follow)}).check("node.example:1"))
	require.ErrorContains(t, (&Dialer{endpoint: endpoint("localhost", follow)}).check("node.example:1"), "unencrypted")
}
