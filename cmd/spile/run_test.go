package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/sink/bapi"
)

const payments = `
connections:
  erp: {url: "${ERP_URL}", password: "${ERP_PASSWORD}", options: {allow_write: "true", allowed_functions: "Z*"}}
pipelines:
  pay:
    from: {connection: sap, object: "table:ZDUE"}
    to: {connection: erp, object: "function:ZBAPI_PAYMENT_CREATE", mapping: {WAERS: {constant: eur}}}
    bad_values: reject
`

func TestDryRunResendAndAnswer(t *testing.T) {
	options := servertest.Options{}
	options.Config.Registry = servertest.Registry()
	options.Config.Registry.Sinks = append(options.Config.Registry.Sinks, bapi.Kind)
	s := servertest.Start(t, options)
	s.SAP.AddTable("ZDUE", "*PAYEE CHAR(10)", []string{"Ada"})
	for name, value := range map[string]string{"SPILE_SERVER": s.URL, "SPILE_TOKEN": s.Token, "ERP_URL": s.SAP.NativeURL, "ERP_PASSWORD": s.SAP.Password} {
		t.Setenv(name, value)
	}
	invoke(t, 0, payments, "apply", "-f", "-")
	said, _ := invoke(t, 0, "", "run", "pay", "--wait")
	require.Contains(t, said, "Set aside 1 row")

	invoke(t, 0, strings.Replace(payments, "eur", "EUR", 1), "apply", "-f", "-")
	said, _ = invoke(t, 0, "", "run", "pay", "--dry-run")
	require.Contains(t, said, "Would write 1 row")
	require.Zero(t, s.SAP.Table("ZPAYMENT").Len())

	s.SAP.Inject(sandbox.Fault{Function: "BAPI_TRANSACTION_COMMIT", DropReply: true, Times: 1})
	_, complaint := invoke(t, exitFailure, "", "run", "pay", "--resend", "1", "--wait")
	offered := regexp.MustCompile(`It arrived: spile (.*)`).FindStringSubmatch(complaint)
	require.NotNil(t, offered, complaint)
	invoke(t, 0, "", append(strings.Fields(offered[1]), "--wait")...)
	require.Equal(t, 1, s.SAP.Table("ZPAYMENT").Len())
	_, complaint = invoke(t, exitFailure, "", "run", "pay", "--resend", "1", "--accept-stale")
	require.Contains(t, complaint, "already")
}
