//go:build interop

package browser_test

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

func TestAGermanSpreadsheetIsUploadedAndLoadedIntoAnADSO(t *testing.T) {
	axe, err := os.ReadFile(outside.Installed(t, "axe", "node_modules", "axe-core", "axe.min.js"))
	require.NoError(t, err)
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
	_, err = book.NewSheet("Hinweise")
	require.NoError(t, err)
	require.NoError(t, book.SetCellValue("Hinweise", "A1", "Entwurf"))
	content, err := book.WriteToBuffer()
	require.NoError(t, err)

	d, sap := startDemo(t), sandboxtest.Start(t, sandbox.Options{Profile: sandbox.BW4})
	a := auditor{d.signIn(t), d.url, string(axe)}
	a.expectStatus(422)
	d.connect(a.tab, "bw4", sap.URL+"&allow_write=true", sap.Password)
	a.open(d.url + "/catalogue")
	a.click(`main a[href^="/uploads"]`)
	a.audit("#file")
	evaluate[bool](a.tab, fmt.Sprintf(`{
		const chosen = new DataTransfer();
		chosen.items.add(new File([Uint8Array.from(atob(%q), (c) => c.charCodeAt(0))], "Aufträge.xlsx"));
		%s.files = chosen.files
	}; true`, base64.StdEncoding.EncodeToString(content.Bytes()), element("#file")))
	a.click("#upload")
	a.see("main", "several sheets")
	a.click("button.choice")
	a.see("#preview", "Line 6 is the total")

	evaluate[bool](a.tab, element(`button[form="customise"][value="bw4"]`)+".click(), true")
	a.fill(`[name="to.object"]`, "dso:ZSTAGE_SO\t")
	a.see("main", "/BIC/ZCUSTNAME")
	a.fill(`[name="to.option.chain"]`, "ZACTIVATE_PUSHED")
	a.click(`button[value="run"]`)
	a.see("#status", "Succeeded")

	var active []string
	for row := range sap.Table("/BIC/AZSTAGE_SO2").All() {
		active = append(active, strings.Join(row, "|"))
	}
	require.Len(t, active, 2)
	all := strings.Join(active, "\n")
	require.Regexp(t, `0000004711\|000010\|.*20261231\|.*\|1234\.50\|EUR`, all)
	require.Regexp(t, `0000004712\|000010\|.*20261201\|.*\|-17\.25\|EUR`, all)
}
