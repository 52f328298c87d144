//go:build interop

package browser_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/databases/mariadb"
	"github.com/spile-hq/spile/server/interop/snowflake/fakesnow"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

// startWarehouse connects a BW/4HANA as "bw", and returns a way to see the active rows of its writable aDSO.
func (d demo) startWarehouse(t *testing.T) (*chains.Scheduler, func() []string) {
	sap := sandboxtest.Start(t, sandbox.Options{Profile: sandbox.BW4})
	_, err := d.client.SaveConnection(t.Context(), "bw", api.ConnectionInput{ConnectionSpec: api.ConnectionSpec{
		URL: sap.URL, Password: sap.Password, Options: api.Options{"allow_write": "true"},
	}})
	require.NoError(t, err)
	return sap.Chains(), func() (rows []string) {
		table := sap.Table("/BIC/A" + sandbox.WritableDSO + "2")
		for row := range table.All() {
			var cells []string
			for _, field := range []string{"DOC_NUMBER", "S_ORD_ITEM", "CALDAY", "AMOUNT", "CURRENCY"} {
				cells = append(cells, row[table.Type.FieldIndex(field)])
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
		return rows
	}
}

func TestMariaDBOrdersGoIntoAnADSOWithAConstantCurrency(t *testing.T) {
	d, shop := startDemo(t), mariadb.New(t)
	shop.Exec(`CREATE TABLE orders (order_no int, item smallint, ordered date, amount decimal(15,2), PRIMARY KEY (order_no, item));
		INSERT INTO orders VALUES (4711, 10, '2026-12-31', 1234567890123.45), (4711, 20, '0000-00-00', -0.05), (4712, 10, '2027-01-01', 0)`)
	_, active := d.startWarehouse(t)
	b := d.signIn(t)
	d.connect(b, "shop", shop.URL, mariadb.Password)
	b.click(`main a[href="/catalogue?connection=shop"]`)
	b.expectStatus(422)
	b.click(`main a[href*="query"]`)
	b.fill(`textarea[name="option.sql"]`, "SELECT sum(amont) AS total FROM orders")
	b.click("#preview-query")
	b.see("main", "Unknown column")
	b.fill(`textarea[name="option.sql"]`, "SELECT sum(amount) AS total FROM orders")
	b.click("#preview-query")
	b.see("#preview", "1234567890123.40")
	b.until(`!document.querySelector("main select[name=amounts]")`)
	b.open(d.url + "/catalogue?connection=shop")
	b.click(`main a[href*="orders"]`)
	b.see("#fields", "order_no")
	b.see("#preview", "1234567890123.45")
	b.click("#send summary")
	b.click(`#send [value="bw"]`)
	b.fill("#target", "dso:"+sandbox.WritableDSO+"\r")
	b.fill(`[name="to.option.chain"]`, sandbox.ActivationChain+"\t")
	for field, column := range map[string]string{"DOC_NUMBER": "order_no", "S_ORD_ITEM": "item", "CALDAY": "ordered"} {
		b.choose("[data-field="+field+"] select", "column:"+column)
	}
	b.choose("[data-field=CURRENCY] select", "constant")
	b.fill("[data-field=CURRENCY] input.mono", "EUR")
	b.see("#mapping-preview", "EUR")
	b.click("button[value=run]")
	b.see("#status", "Succeeded")
	require.ElementsMatch(t, []string{
		"0000004711|000010|20261231|1234567890123.45|EUR", "0000004711|000020|00000000|-0.05|EUR", "0000004712|000010|20270101|0.00|EUR",
	}, active())
}

func TestSnowflakeGoesIntoAnADSOAndOnThroughAChain(t *testing.T) {
	d, lake := startDemo(t), fakesnow.New(t)
	lake.Exec("CREATE TABLE SALES (ID varchar(10), DAY date, NET number(15,2), TAX number(15,2), CURRENCY varchar(3))")
	lake.Exec("INSERT INTO SALES VALUES ('1', '2026-12-31', 100.10, 19.02, 'EUR'), ('2', NULL, 25000, 2500, 'JPY')")
	runner, active := d.startWarehouse(t)
	found := make(chan []string, 1)
	runner.Define(chains.Chain{Name: "ZONWARD", Processes: []chains.Process{{Type: "DTP_LOAD", Variant: "TO_REPORTING", Run: func(context.Context, *chains.Step) error {
		found <- active()
		return nil
	}}}})
	b := d.signIn(t)
	d.connect(b, "lake", lake.URL, fakesnow.Password)
	b.open(d.url + "/new/pipeline")
	b.fill("#name", "lake-sales")
	b.choose(`[name="from.connection"]`, "lake")
	b.fill(`[name="from.object"]`, "query:sales\t")
	b.fill(`[name="option.sql"]`, "SELECT ID DOC_NUMBER, 10 S_ORD_ITEM, DAY CALDAY, NET + TAX AMOUNT, CURRENCY FROM SALES;\t")
	b.choose(`[name="to.connection"]`, "bw")
	b.fill(`[name="to.object"]`, "dso:"+sandbox.WritableDSO+"\t")
	b.fill(`[name="to.option.chain"]`, sandbox.ActivationChain+"\t")
	b.see("#mapping-preview", "275.00")
	b.choose(`[name="after[0].kind"]`, "wait")
	b.fill(`[name="after[0].name"]`, "ZONWARD")
	b.click("button[value=run]")
	b.see("#status", "Succeeded")
	require.Len(t, found, 1, "the run ended before its chain")
	require.ElementsMatch(t, []string{"0000000001|000010|20261231|119.12|EUR", "0000000002|000010|00000000|275.00|JPY"}, <-found)
}
