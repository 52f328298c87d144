//go:build interop

package browser_test

import (
	"encoding/base64"
	"fmt"
	"math/big"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/xuri/excelize/v2"

	"github.com/spile-hq/spile/server/interop/snowflake/fakesnow"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sink/kafka/kafkatest"
)

const ledgerDSO = "ZGLITEMS"

// week is a newcomer at an empty installation, with the systems of their bank.
type week struct {
	*tab
	demo   demo
	sap    *sandboxtest.Sandbox
	ledger *database.Table
	lake   *fakesnow.Account
}

func TestAFirstWeek(t *testing.T) {
	process := spiletest.Start(t, spiletest.Command{Args: []string{"serve", "--listen", "127.0.0.1:0", "--data-dir", t.TempDir()}})
	t.Cleanup(process.Stop)
	token, err := os.ReadFile(process.Await(`API token: +the one in (\S+)\n`))
	require.NoError(t, err)
	d := demo{url: process.URL(), token: strings.TrimSpace(string(token))}
	w := week{
		tab: d.signIn(t), demo: d,
		sap: sandboxtest.Start(t, sandbox.Options{Profile: sandbox.BW4}), lake: fakesnow.New(t),
	}
	w.ledger = w.sap.Table(w.sap.Company().DSO(ledgerDSO).Content)
	w.expectStatus(422)
	for _, day := range []struct {
		name string
		work func()
	}{
		{"connect", w.connect}, {"check totals", w.checkTotals}, {"Snowflake", w.intoSnowflake}, {"Kafka", w.intoKafka},
		{"break things", w.breakThings}, {"a spreadsheet into BW", w.loadSpreadsheet}, {"hand over", w.handOver},
	} {
		passed := t.Run(day.name, func(t *testing.T) {
			w.t = t
			day.work()
		})
		if !passed {
			return
		}
	}
}

func (w week) connect() {
	w.see(".empty", "Connect to SAP")
	w.click(".empty .primary")
	w.fill("#name", "bw")
	w.fill("#url", w.sap.URL+"&allow_write=true")
	w.fill("#password", "mistyped")
	w.click("#test-button")
	w.see("#test .badge", "Failed")
	w.see("#test", "What to do")
	w.fill("#password", w.sap.Password)
	w.click("main .primary")
	w.see("h1", "bw")
}

// find opens an object by the search that is on every page.
func (w week) find(words, name string) {
	w.t.Helper()
	w.fill(".sidebar [data-search]", words+"\r")
	result := fmt.Sprintf(`[data-result][href$="%s"]`, name)
	w.until(element(result) + ` && !document.querySelector("[data-live]")`)
	w.click(result)
	w.see("h1", name)
	w.see("#preview", "rows")
}

func (w week) checkTotals() {
	w.find("general ledger line items", ledgerDSO)
	w.click("#check-totals")
	w.see("#status", "Succeeded")

	rows, err := w.sap.BusinessValues(w.ledger.Name)
	require.NoError(w.t, err)
	amount, currency := w.ledger.Type.FieldIndex("DEB_CRE_LC"), w.ledger.Type.FieldIndex("LOC_CURRCY")
	shown := strings.ReplaceAll(evaluate[string](w.tab, element("#details")+".innerText"), ",", "")
	for code, decimals := range map[string]int{"EUR": 2, "JPY": 0} {
		sum := new(big.Rat)
		for _, row := range rows {
			if value, ok := new(big.Rat).SetString(row[amount]); ok && row[currency] == code {
				sum.Add(sum, value)
			}
		}
		require.Contains(w.t, shown, fmt.Sprintf("DEB_CRE_LC\t%s\t%s\t", code, sum.FloatString(decimals)))
	}
}

// sendLedger goes from the object's page to a pipeline that has run. The browser counts the clicks.
func (w week) sendLedger(connection, proposed string) {
	w.t.Helper()
	w.find(ledgerDSO, ledgerDSO)
	const count = `addEventListener("click", () => sessionStorage.clicks++, true), true`
	evaluate[bool](w.tab, "sessionStorage.clicks = 0, "+count)
	w.click("#send summary")
	w.click(`#send [value="` + connection + `"]`)
	w.see("#proposal", proposed)
	evaluate[bool](w.tab, count)
	w.click("#start")
	w.see("#status", "Succeeded")
	require.Equal(w.t, "3", evaluate[string](w.tab, "sessionStorage.clicks"))
}

func (w week) rowsInLake() string { return w.lake.Query("SELECT count(*) FROM "+ledgerDSO, "")[0][0] }

func (w week) intoSnowflake() {
	w.demo.connect(w.tab, "lake", w.lake.URL, fakesnow.Password)
	w.sendLedger("lake", "delta load of dso:ZGLITEMS into table:zglitems on lake")
	require.Equal(w.t, strconv.Itoa(w.ledger.Len()), w.rowsInLake())
}

// runAgain waits for the page of the new run.
func (w week) runAgain() {
	w.t.Helper()
	before := evaluate[string](w.tab, "location.pathname")
	w.click("#again button")
	w.until(fmt.Sprintf("location.pathname !== %q", before))
}

func (w week) intoKafka() {
	brokers, err := kfake.NewCluster(kfake.NumBrokers(1))
	require.NoError(w.t, err)
	defer brokers.Close()
	w.open(w.demo.url + "/new/connection?system=kafka")
	w.fill("#name", "events")
	w.fill("#url", "kafka://"+brokers.ListenAddrs()[0]+"\r")
	w.see("h1", "events")
	w.sendLedger("events", "delta load of dso:ZGLITEMS into topic:zglitems on events")
	require.Len(w.t, kafkatest.Committed(w.t, brokers.ListenAddrs()[0], "zglitems"), w.ledger.Len())

	brokers.Close()
	w.runAgain()
	w.see("#failure", "The network is at fault")
	w.see("#failure", "What to do")
	w.click("#cancel button")
	w.see("#status", "Cancelled")
}

func (w week) breakThings() {
	w.open(w.demo.url + "/pipelines/zglitems-lake")
	mend := w.sap.Inject(sandbox.Fault{Drop: true})
	defer mend()
	require.NoError(w.t, w.ledger.Delete(w.ledger.Row(0)[:w.ledger.KeyLen()]))
	w.click(".heading .primary")
	w.see("#failure", "The network is at fault")
	w.see("#progress", "Trying again")
	mend()
	w.see("#status", "Succeeded")
	w.see("#figures", "Rows read\n1\n")
	require.Equal(w.t, strconv.Itoa(w.ledger.Len()), w.rowsInLake())

	w.lake.Refuse("MERGE")
	w.runAgain()
	w.see("#failure", "The destination reported a problem")
	w.see("#failure", "Open connection lake")
	w.lake.Refuse("")

	w.find("ZBADVALUES", "ZBADVALUES")
	w.click("#extract-parquet")
	w.see("#failure", "The data holds something")
	w.click("#failure .choice")
	w.see("#status", "Succeeded")
	w.click(`.sections a[href="/"]`)
	w.see("[id^=failing-]", "The destination reported a problem")
}

// germanOrders is a workbook as people keep them: with a title, a total and a second sheet.
func germanOrders(t *testing.T) []byte {
	book := excelize.NewFile()
	for cell, row := range map[string][]any{
		"A1": {"Aufträge Dezember"},
		"A3": {"DOC_NUMBER", "S_ORD_ITEM", "CALDAY", "AMOUNT", "CURRENCY"},
		"A4": {"0000004711", 10, "31.12.2026", "1.234,50", "EUR"},
		"A5": {"0000004712", 10, "01.12.2026", "17,25-", "EUR"},
		"A6": {"Summe", nil, nil, 1217.25},
	} {
		require.NoError(t, book.SetSheetRow("Sheet1", cell, &row))
	}
	_, err := book.NewSheet("Hinweise")
	require.NoError(t, err)
	require.NoError(t, book.SetCellValue("Hinweise", "A1", "Entwurf"))
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.Bytes()
}

func (w week) loadSpreadsheet() {
	w.click(`.sections a[href="/catalogue"]`)
	w.click(`main a[href^="/uploads"]`)
	w.until(element("#file"))
	evaluate[bool](w.tab, fmt.Sprintf(`{
		const chosen = new DataTransfer();
		chosen.items.add(new File([Uint8Array.from(atob(%q), (c) => c.charCodeAt(0))], "Aufträge.xlsx"));
		%s.files = chosen.files
	}; true`, base64.StdEncoding.EncodeToString(germanOrders(w.t)), element("#file")))
	w.click("#upload")
	w.see("main", "several sheets")
	w.click("button.choice")
	w.see("#preview", "Line 6 is the total")

	// A mistyped option can be corrected where the error is shown.
	w.open(evaluate[string](w.tab, "location.href") + "&option.types=AMOUNT:+dezimal")
	w.see("main", "A setting needs to change")
	w.fill(`textarea[name="option.types"]`, "AMOUNT: decimal(15,2)")
	w.click("#preview-query")
	w.see("#preview", "1234.50")

	w.click("#send summary")
	w.click(`#send [value="bw"]`)
	w.see("h1", "Choose the target")
	w.fill("#q", sandbox.WritableDSO)
	w.until(`document.querySelectorAll("[data-result]").length === 1 && !document.querySelector(".htmx-request")`)
	w.click("[data-result]")
	w.see("#mapping", "/BIC/ZCUSTNAME")
	w.fill(`[name="to.option.chain"]`, sandbox.ActivationChain)
	w.click(`form.stack > .row [value="run"]`)
	w.see("#status", "Succeeded")

	var active []string
	for row := range w.sap.Table("/BIC/A" + sandbox.WritableDSO + "2").All() {
		active = append(active, strings.Join(row, "|"))
	}
	require.Len(w.t, active, 2)
	all := strings.Join(active, "\n")
	require.Regexp(w.t, `0000004711\|000010\|.*20261231\|.*\|1234\.50\|EUR`, all)
	require.Regexp(w.t, `0000004712\|000010\|.*20261201\|.*\|-17\.25\|EUR`, all)
}

func (w week) handOver() {
	w.open(w.demo.url + "/pipelines/zglitems-lake")
	w.click(`a[href$="#schedule"]`)
	w.fill("#schedule", "every 1h\r")
	w.see("#history", "in 59 min")

	var told atomic.Int32
	pager := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { told.Add(1) }))
	defer pager.Close()
	w.click(`.operations a[href="/alerts"]`)
	w.see("h1", "Alerts")
	w.click(`a[href$="kind=webhook"]`)
	w.fill("#name", "on-call")
	w.fill("#url", pager.URL)
	w.fill("#secret", "a-secret-of-some-length\r")
	w.click(`form[action$="/test"] button`)
	w.see("main", "took the test message")
	require.Positive(w.t, told.Load())

	w.click(`.sections a[href="/pipelines"]`)
	w.see("h1", "Pipelines")
	exported, err := os.ReadFile(w.download(`a[href="/export"]`, "spile.yaml"))
	require.NoError(w.t, err)
	require.Contains(w.t, string(exported), "every 1h")
	require.NotContains(w.t, string(exported), fakesnow.Password)

	w.click(`.operations a[href="/tokens"]`)
	w.see("h1", "API tokens")
	w.fill("#name", "operations\r")
	w.see("main", "is ready")
	token := evaluate[string](w.tab, element("#secret")+".value")
	w.click(`form[action="/sign-out"] button`)
	w.fill("#token", token+"\r")
	w.see("#caller", "operations")
	w.click(`.sections a[href="/pipelines"]`)
	w.click("#pipeline-zglitems [data-result]")
	w.see("h1", "zglitems")
	require.False(w.t, evaluate[bool](w.tab, "Boolean("+element(`a[href$="/edit"], a[href="/tokens"]`)+")"))
	w.click(".heading .primary")
	w.see("#status", "Succeeded")
}
