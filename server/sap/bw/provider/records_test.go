package provider

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/bw/split"
)

func column(declaration, aggregation string) Column {
	field := ddic.Field(declaration)
	object := &bw.InfoObject{Name: field.Name, Type: "CHA", Aggregation: aggregation}
	if aggregation != "" {
		object.Type = "KYF"
	}
	return Column{field, object}
}

func cellsOf(page *split.Page, width int) (cells []string) {
	for i := range page.Len() * width {
		cells = append(cells, string(page.Cell(i/width, i%width)))
	}
	return cells
}

var textAndAmount = []Column{column("TEXT CHAR(6)", ""), column("AMT CURR(4,2)", "SUM")}

// cutLines reads lines of four characters. One that continues another begins with a plus.
func cutLines(lines ...string) ([]string, error) {
	r, page := records{lineWidth: 4}, split.NewPage(2)
	for _, line := range lines {
		text, continues := strings.CutPrefix(line, "+")
		if err := r.add([]byte(text), continues); err != nil {
			return nil, err
		}
	}
	if err := r.cut(page, textAndAmount, []place{{0, 6}, {6, 12}}); err != nil {
		return nil, err
	}
	return cellsOf(page, 2), nil
}

func TestLinesAreJoined(t *testing.T) {
	t.Parallel()
	cells, err := cutLines(" a", "+ b 1", "+.50-", "日本語\xed\xa0\xbd", "+\xed\xb8\x80x12", "+.00", "abc\uFFFD", "+\uFFFD", "+0")
	require.NoError(t, err)
	require.Equal(t, []string{" a   b", "1.50-", "日本語😀x", "12.00", "abc\xff\xff", "0"}, cells)

	for complaint, lines := range map[string][]string{
		"continues another": {"+a"}, "more than 4 characters": {"abcde"}, "ends before AMT": {"a", "+b"},
		"2 decimals": {"a", "+", "+150"}, "number with": {"a", "+", "+1,50"},
	} {
		_, err := cutLines(lines...)
		require.ErrorContains(t, err, complaint)
	}
}

func FuzzLines(f *testing.F) {
	f.Add("a😀", "+\xed\xb8\x80", "+1.00")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		if cells, err := cutLines(a, b, c); err == nil {
			require.Len(t, cells, 2)
		}
	})
}

func TestALayoutIsCheckedAgainstTheInfoObjects(t *testing.T) {
	t.Parallel()
	for layout, complaint := range map[string]string{
		"TEXT C 0 6, AMT P 6 6": "", "AMT C 12 12, TEXT C 0 12": "",
		"TEXT C 0 6": "lacks AMT", "TEXT C 0 7, AMT P 7 6": "length 7", "TEXT N 0 6, AMT P 6 6": "type N",
		"TEXT C 0 6, AMT P 6 3": "binary", "TEXT C 0 6, AMT P 5 6": "over another",
	} {
		var rows []abap.Struct
		for row := range strings.SplitSeq(layout, ",") {
			words := strings.Fields(row)
			rows = append(rows, ddic.Record("INFOOBJECT", words[0], "TYPE", words[1], "OFFSET", words[2], "LENGTH", words[3]))
		}
		places, err := placesOf(textAndAmount, rows)
		if complaint != "" {
			require.ErrorContains(t, err, complaint)
			continue
		}
		require.NoError(t, err)
		require.Equal(t, []place{{0, 6}, {6, 12}}, places)
	}
}

func TestSplitRowsAreAggregatedExactly(t *testing.T) {
	t.Parallel()
	fields := []Column{column("K CHAR", ""), column("AMT CURR(17,2)", "SUM"), column("LEAST INT4", "MIN"), column("LAST DATS", "MAX"), column("F FLTP", "SUM")}
	pageOf := func(rows ...string) *split.Page {
		page := split.NewPage(len(fields))
		for _, row := range rows {
			at := page.AddRow()
			for i, cell := range strings.Split(row, " ") {
				page.Set(at, i, []byte(cell))
			}
		}
		return page
	}
	page := pageOf("A 900719925474099.31 9 20260102 1.5E+00", "A 0.10- 10- 20251231 2.5E-01", " 1.00 1 00000000 0")
	require.NoError(t, aggregate(page, fields))
	require.Equal(t, []string{"A", "900719925474099.21", "10-", "20260102", "1.75E+00", "", "1.00", "1", "00000000", "0"}, cellsOf(page, len(fields)))
	require.ErrorContains(t, aggregate(pageOf("A 1.00 1 0 0", "A *9.00 1 0 0"), fields), "cannot be aggregated")
}
