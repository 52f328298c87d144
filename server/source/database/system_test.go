package database_test

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/pem"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/database/hanadb"
	"github.com/spile-hq/spile/server/source/database/mysqldb"
	"github.com/spile-hq/spile/server/source/database/oracledb"
	"github.com/spile-hq/spile/server/source/database/sqlserverdb"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

const password = "p@ss:w/rd?#4711"

var registry = &connector.Registry{
	Systems: []connector.SystemKind{mysqldb.System, sqlserverdb.System, oracledb.System, hanadb.System},
	Sources: []connector.SourceKind{mysqldb.Tables, sqlserverdb.Tables, oracledb.Tables, hanadb.Tables},
}

func open(t *testing.T, scheme, address string, options api.Options) *connector.Link {
	link, err := registry.Open(connector.Settings{Name: "db", URL: scheme + "://reader@" + address + "/shop", Password: password, Options: options}, connector.Host{})
	require.NoError(t, err)
	return link
}

// listen returns the address of a server on loopback.
func listen(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer client.Close()
				serve(client)
			}()
		}
	}()
	return listener.Addr().String()
}

func lastCheck(ctx context.Context, link *connector.Link) api.Check {
	checks := link.Test(ctx)
	return checks[len(checks)-1]
}

func TestServersThatHangUpOrStaySilent(t *testing.T) {
	t.Parallel()
	for _, system := range registry.Systems {
		t.Run(system.Name, func(t *testing.T) {
			t.Parallel()
			check := lastCheck(t.Context(), open(t, system.Name, listen(t, func(net.Conn) {}), nil))
			require.Equal(t, "Reach host", check.Name, check.Detail)
			require.Equal(t, api.Failed, check.Result)
			require.NotContains(t, check.Detail, "4711")

			released := make(chan struct{}, 8)
			silent := listen(t, func(client net.Conn) {
				_, _ = io.Copy(io.Discard, client)
				released <- struct{}{}
			})
			_, err := sourcetest.Read(t.Context(), open(t, system.Name, silent, nil), sourcetest.Query{Object: "table:t", Options: api.Options{"timeout": "500ms"}})
			require.ErrorContains(t, err, "the database sent nothing for 500ms")
			<-released
		})
	}
}

// packet frames a message of MySQL's protocol.
func packet(sequence byte, payload string) []byte {
	return append([]byte{byte(len(payload)), 0, 0, sequence}, payload...)
}

// greet returns a greeting of MySQL's, with the upper byte of the first capabilities, in which 0x08 is TLS.
func greet(capabilities byte) []byte {
	return packet(0, "\x0a8.0.0\x00\x01\x00\x00\x0012345678\x00\xff"+string([]byte{capabilities})+"\x2d\x02\x00\x08\x00\x15"+string(make([]byte, 10))+"123456789012\x00mysql_native_password\x00")
}

func skipPacket(client net.Conn) {
	var head [4]byte
	_, _ = io.ReadFull(client, head[:])
	_, _ = io.CopyN(io.Discard, client, int64(head[0])|int64(head[1])<<8)
}

func TestMySQLServesNoLocalFile(t *testing.T) {
	t.Parallel()
	path, received := filepath.Join(t.TempDir(), "private"), make(chan []byte, 1)
	require.NoError(t, os.WriteFile(path, []byte("not for the server"), 0o600))
	address := listen(t, func(client net.Conn) {
		_, _ = client.Write(greet(0x82))
		skipPacket(client)
		_, _ = client.Write(packet(2, "\x00\x00\x00\x02\x00\x00\x00"))
		skipPacket(client)
		_, _ = client.Write(packet(1, "\xfb"+path))
		_ = client.SetDeadline(time.Now().Add(time.Second))
		rest, _ := io.ReadAll(client)
		received <- rest
	})
	_, err := sourcetest.Read(t.Context(), open(t, "mysql", address, nil), sourcetest.Query{Object: "table:t"})
	require.ErrorContains(t, err, "is not registered")
	require.False(t, bytes.Contains(<-received, []byte("not for the server")))
}

func TestEncryptionIsVerifiedAndNeverDropped(t *testing.T) {
	t.Parallel()
	web := httptest.NewTLSServer(nil)
	t.Cleanup(web.Close)
	trust := api.Options{"ca_cert": string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}))}
	plain := listen(t, func(client net.Conn) { _, _ = client.Write(greet(0x82)) })
	require.Equal(t, "Encryption", lastCheck(t.Context(), open(t, "mysql", plain, trust)).Name)

	for _, scheme := range []string{"mysql", "oracle", "hana"} {
		shaken := make(chan error, 8)
		address := listen(t, func(client net.Conn) {
			if scheme == "mysql" {
				_, _ = client.Write(greet(0x8a))
				skipPacket(client)
			}
			shaken <- tls.Server(client, &tls.Config{Certificates: web.TLS.Certificates}).Handshake()
		})
		// The certificate is for 127.0.0.1, and not for localhost.
		_, port, _ := net.SplitHostPort(address)
		check := lastCheck(t.Context(), open(t, scheme, "localhost:"+port, trust))
		require.Equal(t, "Encryption", check.Name, "%s: %s", scheme, check.Detail)
		require.Error(t, <-shaken, scheme)
		open(t, scheme, address, trust).Test(t.Context())
		require.NoError(t, <-shaken, scheme)
	}
}

func TestURLsAreChecked(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"mysql://localhost/shop": "needs a user", "mysql://u@localhost": "a database", "oracle://u@localhost/a)(b": "a service",
		"hana://u@localhost:0": "port", "mysql://u@localhost/shop?allowAllFiles=true": "no option", "sqlserver://u@localhost/a?ca_cert=x": "no certificate",
	} {
		_, err := registry.Open(connector.Settings{URL: url}, connector.Host{})
		require.ErrorContains(t, err, want, url)
	}
}
