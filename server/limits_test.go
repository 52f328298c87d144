package server_test

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/servertest"
)

func TestWrongCredentialsAreLimitedAndLockNobodyOut(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{NoSAP: true, Config: server.Config{Auth: auth.Config{TrustedProxies: []string{"127.0.0.1"}}}})
	const client = "192.0.2.1"
	try := func(from, method, path, body, credential string) *http.Response {
		reply, _ := fetch(t, s.Stranger(), method, s.URL+path, body, "X-Forwarded-For", rand.Text()+", "+from, "Authorization", credential, "Content-Type", formType)
		return reply
	}
	for range auth.FailuresAtOnce {
		require.Equal(t, http.StatusUnauthorized, try(client, "GET", "/api/v1/caller", "", "Bearer wrong").StatusCode)
	}
	for _, way := range [][4]string{
		{"GET", "/api/v1/caller", "", "Bearer wrong"}, {"POST", "/sign-in", "token=wrong", ""},
		{"GET", "/sap/bc/soap/wsdl11", "", "Basic " + base64.StdEncoding.EncodeToString([]byte("sap:wrong"))},
	} {
		reply := try(client, way[0], way[1], way[2], way[3])
		for tries := 0; reply.StatusCode != http.StatusTooManyRequests; tries++ {
			require.Less(t, tries, 500, way) // Room comes back while the test runs.
			reply = try(client, way[0], way[1], way[2], way[3])
		}
		require.Equal(t, "1", reply.Header.Get("Retry-After"))
	}
	require.Equal(t, http.StatusOK, try(client, "GET", "/api/v1/caller", "", "Bearer "+s.Token).StatusCode)
	require.Equal(t, "/", try(client, "POST", "/sign-in", "token="+s.Token, "").Request.URL.Path)
	require.Equal(t, http.StatusUnauthorized, try("192.0.2.2", "GET", "/api/v1/caller", "", "Bearer wrong").StatusCode)
	require.Equal(t, []string{client}, query(t, s, `SELECT subject FROM audit WHERE action = 'session.open'`))
}

func TestARenewedCertificateIsServedWithoutARestart(t *testing.T) {
	t.Parallel()
	config := server.Config{TLSCert: filepath.Join(t.TempDir(), "cert"), TLSKey: filepath.Join(t.TempDir(), "key")}
	roots := x509.NewCertPool()
	write := func(file, kind string, der []byte, serial int64) {
		require.NoError(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
		require.NoError(t, os.Chtimes(file, time.Time{}, time.Unix(serial, 0)))
	}
	issue := func(serial int64) (writeKey func()) {
		key, template := newKey(), &x509.Certificate{SerialNumber: big.NewInt(serial), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
		der := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
		roots.AddCert(must(x509.ParseCertificate(der)))
		write(config.TLSCert, "CERTIFICATE", der, serial)
		return func() { write(config.TLSKey, "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)), serial) }
	}
	issue(1)()
	s := servertest.Start(t, servertest.Options{NoSAP: true, Config: config})
	served := func() int64 {
		conn := must(tls.Dial("tcp", strings.TrimPrefix(s.URL, "https://"), &tls.Config{RootCAs: roots}))
		defer conn.Close()
		return conn.ConnectionState().PeerCertificates[0].SerialNumber.Int64()
	}
	writeKey := issue(2)
	require.EqualValues(t, 1, served(), "half a renewal")
	writeKey()
	require.EqualValues(t, 2, served())
}
