//go:build interop

package browser_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/outside"
)

func TestAnOpenHubPageShowsItsRequestsAndLeadsToItsChain(t *testing.T) {
	axe, err := os.ReadFile(outside.Installed(t, "axe", "node_modules", "axe-core", "axe.min.js"))
	require.NoError(t, err)
	d := startDemo(t)
	a := auditor{d.signIn(t), d.url, string(axe)}

	a.open(d.url + "/object?connection=sandbox&object=openhub:ZOH_SALES")
	a.see("main", "No DTP has filled it yet.")
	a.open(d.url + "/object?connection=sandbox&object=openhub:ZOH_LEDGER")
	a.see("main", "green")
	a.audit(`main a[href*="ZPC_OH_LEDGER"]`)
}
