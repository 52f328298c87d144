package egress

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/require"
)

// fakeDial asks the dialer's hook as package net does before it connects, and opens no socket.
func fakeDial(ctx context.Context, host string) error {
	return Dialer().ControlContext(ctx, "tcp", net.JoinHostPort(host, "80"), nil)
}

func TestMetadataAddressesAreRefusedInEverySpelling(t *testing.T) {
	t.Parallel()
	for _, host := range []string{
		"169.254.169.254", "169.254.170.2", "::ffff:169.254.169.254", "::ffff:a9fe:a9fe", "64:ff9b::a9fe:a9fe", "fe80::1", "fe80::1%eth0",
		"fd00:ec2::254", "fd00:ec2::23", "fd20:ce::254", "168.63.129.16", "100.100.100.200", "192.0.0.192",
	} {
		require.ErrorContains(t, fakeDial(t.Context(), host), "link-local or cloud metadata", host)
		require.NoError(t, fakeDial(ForInstanceCredentials(t.Context()), host), host)
	}
}

func TestPrivateAndLoopbackAddressesPass(t *testing.T) {
	t.Parallel()
	for _, host := range []string{"127.0.0.1", "::1", "10.1.2.3", "192.168.0.9", "100.100.100.201", "fd12::1", "169.255.0.1"} {
		require.NoError(t, fakeDial(t.Context(), host), host)
	}
}

func TestAProxyIsNotAskedForAMetadataHost(t *testing.T) {
	t.Parallel()
	for host, refused := range map[string]bool{"Metadata.Google.Internal.": true, "169.254.169.254": true, "[fd00:ec2::254]": true, "bw.example": false} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+host+"/", nil)
		require.NoError(t, err)
		_, err = Transport(nil).Proxy(request)
		require.Equal(t, refused, err != nil, host)
	}
}

func TestANameIsCheckedByWhatItResolvesTo(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	_, port, _ := net.SplitHostPort(listener.Addr().String())

	conn, err := Dial(t.Context(), "tcp4", "localhost:"+port)
	require.NoError(t, err)
	require.NoError(t, conn.Close())

	_, err = blocklist{netip.MustParsePrefix("127.0.0.0/8")}.dialer().DialContext(t.Context(), "tcp4", "localhost:"+port)
	require.ErrorContains(t, err, "127.0.0.1 is a link-local")
}
