package s3

import (
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/egress"
	"github.com/spile-hq/spile/server/sink/objectstore"
)

func openOver(dial objectstore.Dialer, url, password string, options api.Options) (*connector.Link, error) {
	registry := connector.Registry{Systems: []connector.SystemKind{systemOver(dial)}}
	return registry.Open(connector.Settings{URL: url, Password: password, Options: options}, connector.Host{})
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	t.Parallel()
	for url, cause := range map[string]string{
		"s3://lake":                       "access_key_id",
		"s3:///prefix":                    "bucket",
		"s3://host:9000/lake":             "option endpoint",
		"s3://lake/a/../b":                "dots",
		"s3://lake?session_token=x":       "secret",
		"s3://lake?region=a/b":            "region",
		"s3://lake?credentials=instance":  "takes no access key",
		"s3://lake?endpoint=http://s3.x":  "plaintext=true",
		"s3://lake?endpoint=s3.x/lake":    "no path",
		"s3://lake?endpoint=ftp://s3.x/a": "must be a URL",
	} {
		_, err := openOver(nil, url, "secret", nil)
		require.ErrorContains(t, err, cause, url)
	}
}

func TestOnlyInstanceCredentialsAreLookedUp(t *testing.T) {
	for _, name := range []string{"AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI"} {
		t.Setenv(name, "")
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "ambient")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "ambient")
	dialled := func(query, password string) map[string]bool {
		var mu sync.Mutex
		addresses := map[string]bool{}
		link, err := openOver(func(_ context.Context, _, address string) (net.Conn, error) {
			mu.Lock()
			defer mu.Unlock()
			addresses[address] = true
			return nil, errors.New("this test has no network")
		}, "s3://lake?region=x&endpoint=http://127.0.0.1:1&"+query, password, nil)
		require.NoError(t, err)
		require.Equal(t, api.Failed, link.Test(t.Context())[0].Result)
		return addresses
	}
	require.Equal(t, map[string]bool{"127.0.0.1:1": true}, dialled("access_key_id=id", "secret"))
	require.Equal(t, map[string]bool{"169.254.169.254:80": true}, dialled("credentials=instance", ""))
}

func TestTheTestNeedsThePrivateCAAndNamesAMissingRight(t *testing.T) {
	t.Parallel()
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fmt.Fprint(w, "<ListBucketResult/>")
			return
		}
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprint(w, "<Error><Code>AccessDenied</Code></Error>")
	}))
	defer server.Close()
	last := func(ca []byte) api.Check {
		link, err := openOver(egress.Dial, "s3://lake?region=x&access_key_id=id", "secret", api.Options{"endpoint": server.URL, "ca_cert": string(ca)})
		require.NoError(t, err)
		checks := link.Test(t.Context())
		return checks[len(checks)-1]
	}
	require.Contains(t, last(nil).Advice, "ca_cert")
	denied := last(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	require.Equal(t, "Write", denied.Name)
	require.Contains(t, denied.Advice, "s3:PutObject")
}
