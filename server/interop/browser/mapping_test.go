//go:build interop

package browser_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

func TestAMappingIsEditedTriedAndItsRejectedRowsSentAgain(t *testing.T) {
	axe, err := os.ReadFile(outside.Installed(t, "axe", "node_modules", "axe-core", "axe.min.js"))
	require.NoError(t, err)
	d, sap := startDemo(t), sandboxtest.Start(t, sandbox.Options{})
	sap.AddTable("ZDUE", "*ID NUMC(2); PAYEE_NAME CHAR(50); AMOUNT DEC(13,2); DUE CHAR(12) Due date",
		[]string{"1", "Ada", "25000", "31.12.2026"}, []string{"2", "Bob", "0.50", "20261231"}, []string{"3", "", "100", ""})
	_, err = d.client.SaveConnection(t.Context(), "erp", api.ConnectionInput{ConnectionSpec: api.ConnectionSpec{
		URL: sap.NativeURL, Password: sap.Password, Options: api.Options{"allow_write": "true", "allowed_functions": "*"},
	}})
	require.NoError(t, err)
	_, err = d.client.SavePipeline(t.Context(), "pay", api.PipelineInput{Spec: api.PipelineSpec{
		From: api.From{Connection: "erp", Object: "table:ZDUE"}, BadValues: "reject",
		To: api.To{Connection: "erp", Object: "function:ZBAPI_PAYMENT_CREATE", Options: api.Options{"amounts": "stored"}},
	}})
	require.NoError(t, err)

	a := auditor{d.signIn(t), d.url, string(axe)}
	a.open(d.url + "/pipelines/pay/edit")
	a.see("#mapping-failure", "PAYEE_NAME")
	a.audit("#accept-all")
	a.click("#accept-all")
	a.until("!" + element("#accept-all"))
	a.choose(`[data-field=WAERS] select`, "constant")
	a.fill(`[data-field=WAERS] input.mono`, "JPY")
	a.see("#mapping-preview", "250.00")
	a.see("#mapping-preview td.fault", "0.5")
	a.click("#mapping-ignore-0")
	a.until("!" + element("#mapping-failure"))
	a.audit("#mapping-preview")

	a.click("button[value=dry]")
	a.see("#rejected", "would be rounded")
	require.Zero(t, sap.Table("ZPAYMENT").Len())
	a.click("#again form:last-child button")
	a.see("#rejected", "has no PAYEE")
	a.audit("#rejected")
	require.Equal(t, 1, sap.Table("ZPAYMENT").Len())
	a.click("#rejected button.primary")
	a.see("#status", "Rejected rows of run")
	a.see("#rejected", "2 rows")
}
