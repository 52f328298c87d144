package sap_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sap"
)

func TestWhereAProgramRegisters(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ url, gateway, want, problem string }{
		{url: "sap://U@localhost:3301?client=100", want: "localhost:3301"},
		{url: "sap://U@localhost?client=100", want: "localhost:3300"},
		{url: "sap+https://U@bw.example?client=100", gateway: "[::1]", want: "[::1]:3300"},
		{url: "sap+https://U@bw.example?client=100&plaintext=true", gateway: "gw.example:3302", want: "gw.example:3302"},
		{url: "sap+https://U@bw.example?client=100", gateway: "gw.example:3302", problem: "does not encrypt"},
		{url: "sap://U@localhost:3600?client=100&group=PUBLIC", problem: "needs gateway"},
		{url: "sap://U@localhost?client=100", gateway: "localhost:70000", problem: "port must be"},
		{url: "sap://U@localhost?client=100", gateway: "user@localhost", problem: "host and port"},
	} {
		address, err := sap.ParseAddress(c.url)
		require.NoError(t, err)
		config, err := address.Registration("SPILE", c.gateway, "")
		if c.problem != "" {
			require.ErrorContains(t, err, c.problem)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, c.want, config.Gateway)
	}
}
