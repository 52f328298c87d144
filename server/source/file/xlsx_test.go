package file_test

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/spile-hq/spile/api"
)

func saved(t testing.TB, book *excelize.File) string {
	t.Helper()
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func TestWorkbooksInBothEpochs(t *testing.T) {
	t.Parallel()
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		require.NoError(t, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
		for cell, row := range map[string][]any{
			"B1": {"Orders"}, "B3": {"id", "name", "day", "amount"},
			"B4": {1, "Müller", time.Date(2026, 12, 31, 0, 0, 0, 0, time.UTC), 1234.5000000000002},
			"B6": {"002", "Acme", "01.02.2026", "17,25-"}, "B7": {"Total", nil, nil, 1217.25},
		} {
			require.NoError(t, book.SetSheetRow("Sheet1", cell, &row))
		}
		padded, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("000")})
		require.NoError(t, err)
		require.NoError(t, book.SetCellStyle("Sheet1", "B4", "B4", padded))
		_, err = book.NewSheet("Other")
		require.NoError(t, err)
		result := requireTable(t, orders, "a.xlsx", saved(t, book), nil)
		require.Contains(t, result.Plan.Warnings[0], "Line 7 is the total")

		require.NoError(t, book.SetCellValue("Other", "A1", "x"))
		_, err = read(t, "a.xlsx", saved(t, book), nil)
		require.ErrorContains(t, err, "several sheets")
		requireTable(t, orders, "a.xlsx", saved(t, book), api.Options{"sheet": "sheet1"})
	}
}

// workbook has one sheet with this XML. Its styles 1 and 2 are a date and a time.
func workbook(t *testing.T, sheet string) string {
	t.Helper()
	var content strings.Builder
	archive := zip.NewWriter(&content)
	for name, text := range map[string]string{
		"xl/workbook.xml": `<workbook xmlns:r="r"><sheets><sheet name="S" r:id="1"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="1" Type="x/worksheet" Target="/xl/s.xml"/>` +
			`<Relationship Id="2" Type="x/styles" Target="styles.xml"/></Relationships>`,
		"xl/styles.xml": `<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="21"/></cellXfs></styleSheet>`,
		"xl/s.xml":      sheet,
	} {
		part, err := archive.Create(name)
		require.NoError(t, err)
		_, err = io.WriteString(part, text)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return content.String()
}

func TestCellsOfAWorkbook(t *testing.T) {
	t.Parallel()
	const sheet = `<worksheet><sheetData><row><c t="inlineStr"><is><t>a</t></is></c></row><row>%s</row></sheetData></worksheet>`
	for cell, want := range map[string]string{
		`<c><v>0.30000000000000004</v></c>`:                  "0.3",
		`<c><f>A1-B1</f><v>5.999999999994543E-2</v></c>`:     "0.06",
		`<c><v>1.234</v></c>`:                                "1.234",
		`<c><v>1.2E+20</v></c>`:                              "120000000000000000000",
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:              "!#DIV/0!",
		`<c><f>A1</f><v/></c>`:                               "!line 2: the formula was saved without its result; open the file in Excel and save it",
		`<c s="1"><v>59</v></c>`:                             "1900-02-28",
		`<c s="1"><v>60</v></c>`:                             "!60",
		`<c s="1"><v>46387.749999999993</v></c>`:             "2026-12-31T18:00:00Z",
		`<c s="2"><v>0.5</v></c>`:                            "12:00:00",
		`<c t="b"><v>1</v></c>`:                              "true",
		`<c t="str"><v>a_x000D_b</v><rPh><t>x</t></rPh></c>`: "a\rb",
	} {
		result, err := read(t, "a.xlsx", workbook(t, fmt.Sprintf(sheet, cell)), nil)
		require.NoError(t, err, cell)
		require.Equal(t, want, strings.Split(table(result), "\n")[1], cell)
	}
	for content, message := range map[string]string{
		strings.Split(sheet, "%s")[0]: "cut off", strings.Repeat("<a>", 40): "nested", strings.Repeat(" ", 17<<20): "unpacks to more",
		fmt.Sprintf(sheet, `<c><v>&entity;</v></c>`): "entity", fmt.Sprintf(sheet, `<c r="XFD2"><v>1</v></c>`): "2000 cells",
	} {
		_, err := read(t, "a.xlsx", workbook(t, content), nil)
		require.ErrorContains(t, err, message)
	}
}
