package file_test

import (
	"bytes"
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

const orders = `id text|name text|day date|amount decimal(18,2)
001|Müller|2026-12-31|1234.50
002|Acme|2026-02-01|-17.25`

func TestFilesAsPeopleSaveThemEqualACleanOne(t *testing.T) {
	t.Parallel()
	for name, content := range map[string]string{
		"clean":     "id,name,day,amount\n001,Müller,2026-12-31,1234.50\n002,Acme,2026-02-01,-17.25\n",
		"German":    "\ufeffid;name;day;amount\r\n001;Müller;31.12.2026;1.234,50\r\n002;Acme;01.02.2026;17,25-",
		"American":  "id, name, day, amount\r001, Müller, 12/31/2026, \"$1,234.50\"\r002, Acme, 2/1/2026, ($17.25)\r",
		"Swiss":     "id\tname\tday\tamount\t\n=\"001\"\tMüller\t31. Dezember 2026\t1'234.50\n=\"002\"\tAcme\t01-Feb-2026\t−17.25\n",
		"announced": "sep=~\n id ~name~day~amount\n001~Müller~31/12/2026~1 234,50~\n002~Acme~01/02/2026~-17,25~\n",
		"report": ";Orders, 2026;;;\n;Stand:;31.12.2026;;\n;;;;\n;id;name;day;amount\n;001;Müller;31.12.2026;1234,5\n;;;;\n" +
			";002;Acme;1.2.2026;-17,25\n;Summe;;;1.217,25\n;;;;\n;Quelle: SAP;;;\n",
		"SAP list": "31.12.2026   Dynamic List Display   1\n------------------\n|id |name  |day       |  amount |\n|----------------|\n" +
			"|001|Müller|31.12.2026|1.234,50 |\n------------------\n\f31.12.2026   Dynamic List Display   2\n------------------\n" +
			"|id |name  |day       |  amount |\n|002|Acme  |01.02.2026|   17,25-|\n|*  |      |          |1.217,25 |\n------------------\n",
	} {
		t.Run(name, func(t *testing.T) { requireTable(t, orders, "a.csv", content, nil) })
	}
}

func TestTypesAndBadValues(t *testing.T) {
	t.Parallel()
	for content, want := range map[string]string{
		"a,b\n1,x\n2,y,z\n3\n":                             "a int64|b text\n!2|!y | z\n!3|!line 4 has 1 cells instead of 2\n1|x",
		"Betrag\n1,5\n2,25\n":                              "Betrag decimal(18,2)\n1.50\n2.25",
		"a;b\n1.234;2,5\n":                                 "a int64|b decimal(18,1)\n1234|2.5",
		"d;n\n31.02.2026;1\n00.00.0000;NULL\n1.3.2026;7\n": "d date|n int64\n!31.02.2026|1\n2026-03-01|7\n∅|∅",
		"id,n\n1.23457E+11,1.5e-3\n5,2\n":                  "id int64|n decimal(18,4)\n!1.23457E+11|0.0015\n5|2.0000",
		"a,A,b,,\n+4917012345678,12E3,z,\"x\n\"\"y\",\n":   "a text|A_2 text|b text|column_4 text\n+4917012345678|12E3|z|x\n\"y",
		"at,t,ok\n2026-01-01 01:00+01:00,9:30 PM,TRUE\n":   "at timestamp|t time|ok bool\n2026-01-01T00:00:00Z|21:30:00|true",
		"size,price\n5\" disk,€1\nx,$2\n":                  "size text|price text\n5\" disk|€1\nx|$2",
		",a,b\n0,x,y\n":                                    "column_1 int64|a text|b text\n0|x|y",
		"a,b\n":                                            "a text|b text",
	} {
		result, err := read(t, "a.csv", content, nil)
		require.NoError(t, err, content)
		require.ElementsMatch(t, strings.Split(want, "\n"), strings.Split(table(result), "\n"), content)
	}
	requireTable(t, "day date|n decimal(5,1)\n2026-12-31|!x\n2027-01-01|7.5", "a.csv", "day;n\n20261231;x\n20270101;007,5\n", api.Options{"types": "DAY: date; n: decimal(5,1)"})
}

func TestTheLastRowCountsForTheType(t *testing.T) {
	t.Parallel()
	result, err := read(t, "a.csv", "a,b,c\n"+strings.Repeat("1,1,1.5\n", 5000)+"0.125,007,open\n", nil)
	require.NoError(t, err)
	require.Contains(t, table(result), "a decimal(18,3)|b text|c text\n0.125|007|open")
	require.Contains(t, result.Plan.Warnings[0], "Column c is read as text, because line 5002")
}

func TestWhatIsAmbiguousIsAskedAndAChoiceSettlesIt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		content, message string
		choice           int
		want             string
	}{
		{"a;b\nx;1.234\n", `line 2 has "1.234" in column b`, 1, "a text|b int64\nx|1234"},
		{"a;b\n1.1;1.234\n", `"1.234"`, 0, "a decimal(18,1)|b decimal(18,3)\n1.1|1.234"},
		{"a\n01/02/2026\n", "day or the month", 1, "a date\n2026-01-02"},
		{"a\n31.12.35\n", "century", 1, "a date\n2035-12-31"},
		{"a\nM\xfcller\n", "line 2 is not valid text", 0, "a text\nMüller"},
		{"x,1\ny,2\n", "names of the columns", 1, "column_1 text|column_2 int64\nx|1\ny|2"},
		{"Report,Sales\n\nname,n\nx,1\ny,5\n", "line 1 and line 3", 1, "name text|n int64\nx|1\ny|5"},
		{"a,n\nx,1\ny,2\nTotal,9\n", "line 4 looks like a total", 1, "a text|n int64\nTotal|9\nx|1\ny|2"},
		{"a,n\nx,1.5\ny,2\n,3.5\n", "line 4 looks like a total", 0, "a text|n decimal(18,1)\nx|1.5\ny|2.0"},
		{"a,b,n\nx,p,1\nSubtotal x,,1\ny,q,5\n", "line 3 looks like a total", 0, "a text|b text|n int64\nx|p|1\ny|q|5"},
		{"a,n\n1,1\n2,5\n\nSource: SAP,\n", "line 5 looks like a total or a remark", 0, "a int64|n int64\n1|1\n2|5"},
	} {
		_, err := read(t, "a.csv", c.content, nil)
		require.ErrorContains(t, err, c.message, c.content)
		requireTable(t, c.want, "a.csv", c.content, api.Options(connector.Explain(err, "").Choices[c.choice].Options))
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"a.csv", "", "empty"}, {"a.csv", "\n \n", "empty"},
		{"a.csv", "a,b\n1,\"open\n2,x\n", "line 2 never ends"}, {"a.csv", "a,b\n1,\"open\n2,\"x\"\n", "on line 3, text follows"},
		{"a.csv", "a\n" + strings.Repeat("x", 1<<20+1), "line 2 is longer than 1 MiB"}, {"a.csv", strings.Repeat("a,", 2001), "more than 2000 cells"},
		{"a.csv", "a\x00,\x00b\x00", "encoding"}, {"a.csv", "PK\x03\x04", "looks like Excel"},
		{"a.xls", "x", ".xls format"}, {"a.xlsx", "\xd0\xcf\x11\xe0", "old .xls"}, {"a.xlsx", "PK\x03\x04", "damaged"},
		{"a.parquet", "PAR1 and no more", "cut off"}, {"a.avro", "x", "none of the endings"},
		{"a.json", "[\n{}\n]", "starts an array"}, {"a.jsonl", "nothing", "line 1: not a JSON object"},
	} {
		_, err := read(t, c[0], c[1], nil)
		require.ErrorContains(t, err, c[2])
		require.ErrorContains(t, err, c[0])
	}
}

func TestTextSurvivesAnotherWriter(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		rows := rapid.SliceOfN(rapid.SliceOfN(rapid.StringMatching(`x[,;|"\n\t ä=]{0,6}x`), 3, 3), 1, 12).Draw(r, "rows")
		var text bytes.Buffer
		writer := csv.NewWriter(&text)
		writer.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(r, "separator")
		require.NoError(r, writer.WriteAll(append([][]string{{"a", "b", "c"}}, rows...)))
		result, err := read(t, "a.csv", text.String(), nil)
		require.NoError(r, err)
		sourcetest.RequireRows(r, rows, result.Rows)
	})
}

func FuzzAFileGivesItsCountOrAnExplainedError(f *testing.F) {
	for _, seed := range []string{"a;b\n1,5;\"x", "----\n|a|\n|*|", "t\n\na,b\n(,-\nTotal,1e+9", `{"a":[1]}`, "PAR1\x00\x00\x00\x00PAR1", "PK\x03\x04"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range []string{"a.csv", "a.jsonl", "a.xlsx", "a.parquet"} {
			if result, err := read(t, name, content, nil); err != nil {
				require.NotEmpty(t, connector.Explain(err, "").Origin, err)
			} else {
				require.EqualValues(t, len(result.Rows), *result.Count)
			}
		}
	})
}

func TestSpoiltAmountsKeepTheirDoubt(t *testing.T) {
	t.Parallel()
	for amounts, grouped := range map[string]bool{"1.000;a\n12.500;b": true, "1.000;a\n2,5;b": true, "1.000;a\n2.5;b": false, "10;a\n20;b": false} {
		result, err := read(t, "a.csv", "amount;note\n"+amounts+"\noffen;c\n", nil)
		require.NoError(t, err)
		require.Equal(t, grouped, result.Schema.Fields[0].Grouped, amounts)
	}
}
