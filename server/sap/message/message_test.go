package message_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/sap/message"
	"github.com/spile-hq/spile/server/sap/st"
)

var schema = &batch.Schema{Fields: []batch.Field{
	{Name: "id", Type: batch.Type{Kind: batch.Int32}, Key: true},
	{Name: "day", Type: batch.Type{Kind: batch.Date}},
	{Name: "text", Type: batch.Type{Kind: batch.Text}},
	{Name: "net", Type: batch.Type{Kind: batch.Decimal, Precision: 9, Scale: 2}},
}}

func options(t testing.TB, row string) map[string]string {
	types, err := message.ParseTypes(row)
	require.NoError(t, err)
	return map[string]string{"template": types[0].Template(), "group_by": "ID"}
}

const orderType = "Order | urn:o | @id, Day=day | text net"

// build hands the rows over in batches of a size.
func build(t *testing.T, options map[string]string, size int, rows ...string) (messages []string, err error) {
	layout, err := message.LayoutOf(options)
	require.NoError(t, err)
	builder, err := message.NewBuilder(layout, schema, t.TempDir(), func(m message.Message) error {
		messages = append(messages, strings.TrimPrefix(string(m.XML), st.Declaration))
		return nil
	})
	if err != nil {
		return nil, err
	}
	defer builder.Close()
	for i := 0; i < len(rows); i += size {
		if err := builder.Write(memorytest.Batch(schema, rows[i:min(i+size, len(rows))]...)); err != nil {
			return nil, err
		}
	}
	err = builder.Finish(t.Context())
	return messages, err
}

func TestMessagesDoNotDependOnWhereBatchesEnd(t *testing.T) {
	t.Parallel()
	rows := []string{"7|2026-01-02|a&b|1.50", "7|2026-01-02|c|␀", "7|2026-01-02|d|-2", "3|␀|␀|␀", "5|2026-01-03|e|0"}
	for size := 1; size <= len(rows); size++ {
		messages, err := build(t, options(t, orderType), size, rows...)
		require.NoError(t, err)
		require.Equal(t, []string{
			`<ns0:Order xmlns:ns0="urn:o"><Header id="7"><Day>2026-01-02</Day></Header><Item><text>a&amp;b</text><net>1.50</net></Item>` +
				`<Item><text>c</text><net></net></Item><Item><text>d</text><net>-2.00</net></Item></ns0:Order>`,
			`<ns0:Order xmlns:ns0="urn:o"><Header id="3"><Day></Day></Header></ns0:Order>`,
			`<ns0:Order xmlns:ns0="urn:o"><Header id="5"><Day>2026-01-03</Day></Header><Item><text>e</text><net>0.00</net></Item></ns0:Order>`,
		}, messages)
	}
}

func TestPlainASXML(t *testing.T) {
	t.Parallel()
	messages, err := build(t, map[string]string{"group_by": "id", "header_columns": "day"}, 9, "7|2026-01-02|a|1.50")
	require.NoError(t, err)
	require.Equal(t, []string{`<asx:abap xmlns:asx="http://www.sap.com/abapxml" version="1.0"><asx:values><HEADER><ID>7</ID><DAY>2026-01-02</DAY></HEADER>` +
		`<ITEMS><item><TEXT>a</TEXT><NET>1.50</NET></item></ITEMS></asx:values></asx:abap>`}, messages)
	messages, err = build(t, nil, 9, "7|␀|a|1", "7|␀|b|2")
	require.NoError(t, err)
	require.Len(t, messages, 2, "without a key, each row is a message")
}

func TestNoMessageIsSplitOrShortSilently(t *testing.T) {
	t.Parallel()
	var many []string
	for id := range 9000 {
		many = append(many, fmt.Sprintf("%d|␀|a|1", id))
	}
	for want, rows := range map[string][]string{
		"message id=1 do not stand together":               {"1|␀|a|1", "2|␀|b|1", "1|␀|c|1"},
		"message id=17 do not stand together":              append(many, "17|␀|a|1"),
		"a row has no id":                                  {"1|␀|a|1", "␀|␀|b|1"},
		"id=1: its rows differ in the header column day":   {"1|2026-01-01|a|1", "1|2026-01-02|a|1"},
		"as when a header comes twice":                     {"1|␀|␀|␀", "1|␀|␀|␀"},
		"ITEMS.text: it holds the character U+0001, which": {"1|␀|a\x01|1"},
	} {
		_, err := build(t, options(t, orderType), 2, rows...)
		require.ErrorContains(t, err, want)
	}
	_, err := build(t, options(t, "Order||id|"), 2, "1|␀|a|1", "1|␀|b|1")
	require.ErrorContains(t, err, "no tt:loop over ITEMS")
	_, err = build(t, map[string]string{"template": options(t, orderType)["template"]}, 2)
	require.ErrorContains(t, err, "set the option group_by")
	_, err = build(t, options(t, orderType), 1, "1|␀|"+strings.Repeat("<", message.MaxSize/4)+"|1")
	require.ErrorContains(t, err, "larger than 32 MB")
}

func TestRenderingAllocatesNothingPerCell(t *testing.T) {
	text := strings.Replace(options(t, orderType)["template"], `<net tt:value-ref="net"/>`,
		`<tt:cond check="net > 0 and day != '2026-01-01'"><net tt:value-ref="net" tt:map="val(1.5) = xml('some')"/></tt:cond>`, 1)
	template, err := st.Parse(text)
	require.NoError(t, err)
	writer, err := template.BindRows(schema)
	require.NoError(t, err)
	rows := memorytest.Batch(schema, "7|2026-01-02|ä&b|1.50", "7|2026-01-02|c|0", "7|2026-01-01|d|3")
	var out strings.Builder
	require.NoError(t, writer.Write(&out, rows, 0, 3))
	require.Contains(t, out.String(), `<Item><text>ä&amp;b</text><net>some</net></Item><Item><text>c</text></Item><Item><text>d</text></Item>`)
	out.Grow(1 << 20)
	require.Zero(t, testing.AllocsPerRun(20, func() { _ = writer.Write(&out, rows, 0, 3) }))
}

func TestTypesAreReadAsPeopleWriteThem(t *testing.T) {
	t.Parallel()
	want, err := message.ParseTypes(orderType)
	require.NoError(t, err)
	for _, table := range []string{
		"Order\turn:o\t@id, Day = day\ttext,net\t\r\n",
		"\ufeffOur types;;;\n\nType;Namespace;Root element;Item fields;Header fields\r\nA;urn:o;Order;text, net;@id Day=day\r\n;;;;\r\n",
		"root,namespace,header_fields,item_fields\n\"Order\", urn:o,\"@id, Day=day\",\"text\nnet\"",
		"```md\n| Root | Namespace | Header | Items |\n|---|:--|---|---|\n| Order | urn:o | @id; Day=day | text\u00a0net |\n```",
	} {
		types, err := message.ParseTypes(table)
		require.NoError(t, err, table)
		require.Equal(t, want, types, table)
	}
	for table, want := range map[string]string{
		"":                                      "write a row for each message type",
		"Root|Header\n":                         "no message type",
		"A|urn:a|id|\n1st|urn:a|id|":            `line 2: "1st" cannot be the name of an element`,
		"A|id|pos":                              `"id" is no namespace`,
		"A||id, id|":                            "the field id is there twice",
		"A||a<b=id|":                            "is no field",
		"root,namespace,header,items\nA,,a,b,c": "more than 4 cells",
		strings.Repeat("|", message.MaxTable+1): "at most 256 KB",
	} {
		_, err := message.ParseTypes(table)
		require.ErrorContains(t, err, want)
	}
}

func FuzzTypes(f *testing.F) {
	f.Add(orderType)
	f.Add("Root;Items\nA;/BIC/X @b=c")
	f.Fuzz(func(t *testing.T, table string) {
		types, _ := message.ParseTypes(table)
		for _, parsed := range types {
			_, err := st.Parse(parsed.Template())
			require.NoError(t, err)
		}
	})
}
