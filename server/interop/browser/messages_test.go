//go:build interop

package browser_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/plain"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sap/st"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
)

func TestHeaderAndItemTablesGoIntoThePlainAdapter(t *testing.T) {
	axe, err := os.ReadFile(outside.Installed(t, "axe", "node_modules", "axe-core", "axe.min.js"))
	require.NoError(t, err)
	d, pi, shop := startDemo(t), sandboxtest.Start(t, sandbox.Options{}), postgrestest.New(t)
	shop.Exec(`
		create table orders (id int primary key, customer text);
		create table lines (order_id bigint, pos int, amount numeric(9, 2), primary key (order_id, pos));
		insert into orders values (2, 'Müller & Söhne'), (1, 'No items');
		insert into lines values (2, 20, -0.5), (2, 10, 19.99)`)
	_, err = d.client.Apply(t.Context(), api.Config{Connections: map[string]api.ConnectionSpec{
		"shop": {URL: shop.URL, Password: postgrestest.Password}, "pi": {URL: pi.URL, Password: pi.Password, Options: api.Options{"allow_write": "true"}},
	}}, false)
	require.NoError(t, err)

	a := auditor{d.signIn(t), d.url, string(axe)}
	field := func(name string) string { return `[name="` + name + `"]` }
	a.open(d.url + "/new/pipeline?connection=shop&object=table:orders")
	a.fill("#name", "orders")
	a.click(`details:has(` + field("from.items.object") + `) summary`)
	a.fill(field("from.items.object"), "table:lines")
	a.fill(field("from.items.on"), "id = order_id")
	evaluate[string](a.tab, element(field("to.connection"))+`.value = "pi"`)
	a.fill(field("to.object"), "xi:SalesOrder_Out\t")
	a.fill(`#to-options [name$=".namespace"]`, plain.Namespace)
	a.fill(`#to-options [name$=".service"]`, plain.Service)

	a.fill("#message-types", "Order | urn:shop | @id, Customer=customer | pos, amout\rReturn | urn:shop | id | pos")
	a.click("#template-generate")
	a.click(`#template-editor [hx-vals*="Order"]`)
	a.see("#messages-preview", "Line 14, column 11")
	a.audit(`#template-text [aria-invalid]`)
	a.click("#messages-preview [data-line]")
	a.see("#template-caret", "Line 14, column 11")
	evaluate[bool](a.tab, `((text) => (text.selectionEnd += '<amout tt:value-ref="amout"'.length, true))(document.activeElement)`)
	a.press(`<Net tt:value-ref="amount"`)
	a.see("#messages-preview", "Message id=2 · 2 items")
	a.audit("#messages-preview pre")
	a.click(`[name="intent"][value="run"]`)
	a.see("main", "Succeeded")
	a.see("main", "Rendered")

	messages := pi.PlainAdapter().Messages()
	require.Len(t, messages, 2)
	require.Empty(t, messages[1].Failure)
	require.Equal(t, st.Declaration+`<ns0:Order xmlns:ns0="urn:shop"><Header id="2"><Customer>Müller &amp; Söhne</Customer></Header>`+
		`<Item><pos>10</pos><Net>19.99</Net></Item><Item><pos>20</pos><Net>-0.50</Net></Item></ns0:Order>`, string(messages[1].Body))
}
