package st_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/st"
)

var (
	line  = abap.NewStructure("", abap.NewField("POS", abap.Of(abap.Int4)), abap.NewField("TEXT", abap.Of(abap.String)))
	order = abap.NewField("ORDER", abap.NewStructure("",
		abap.NewField("ID", abap.NewNumc(6)), abap.NewField("KIND", abap.NewChar(1)), abap.NewField("NET", abap.NewPacked(9, 2)),
		abap.NewField("DAY", abap.Of(abap.Date)), abap.NewField("LINES", abap.NewTable("", line)), abap.NewField("TAGS", abap.NewTable("", abap.NewChar(3))),
	))
	sample = abap.Struct{"ORDER": abap.Struct{
		"ID": abap.Scalar("001234"), "KIND": abap.Scalar("A"), "NET": abap.Scalar("-1.50"), "DAY": abap.Scalar("20020204"),
		"LINES": abap.Table{abap.Struct{"POS": abap.Scalar("1"), "TEXT": abap.Scalar("a<b")}, abap.Struct{"POS": abap.Scalar("2"), "TEXT": abap.Scalar("")}},
		"TAGS":  abap.Table{abap.Scalar("x"), abap.Scalar("y")},
	}}
)

// wrap puts the body on line 2. What follows a # stands beside the main template.
func wrap(body string) string {
	main, beside, _ := strings.Cut(body, "#")
	return `<tt:transform xmlns:tt="` + st.Namespace + `" xmlns:p="urn:p"><tt:root name="order"/><tt:template><tt:ref name="ORDER">` + "\n" +
		main + `</tt:ref></tt:template>` + beside + `</tt:transform>`
}

func compile(body string) (*st.Program, error) {
	template, err := st.Parse(wrap(body))
	if err != nil {
		return nil, err
	}
	return template.Bind(order)
}

func written(t require.TestingT, p *st.Program, data abap.Struct) string {
	var out strings.Builder
	require.NoError(t, p.Write(&out, data))
	return strings.TrimPrefix(out.String(), st.Declaration)
}

func TestEachConstructWritesAndReadsItsOwnOutput(t *testing.T) {
	t.Parallel()
	for template, want := range map[string]string{
		`<o v="1&amp;"><id tt:value-ref="id"/><d><tt:value ref="$ref.DAY"/></d><e/></o>`:                                                                               `<o v="1&amp;"><id>001234</id><d>2002-02-04</d><e/></o>`,
		`<o><tt:value ref="KIND"/>-<tt:value ref=".ORDER.NET"/><tt:text> </tt:text></o>`:                                                                               `<o>A--1.50 </o>`,
		`<p:o><tt:attribute name="p:k" value-ref="KIND"/><p:i/><i xmlns="urn:d"><j/></i></p:o>`:                                                                        `<p:o xmlns:p="urn:p" p:k="A"><p:i/><i xmlns="urn:d"><j/></i></p:o>`,
		`<o><tt:cond check="NET &lt; 0"><tt:attribute name="p:n" ref="NET"><tt:value/></tt:attribute></tt:cond></o>`:                                                   `<o xmlns:p="urn:p" p:n="-1.50"></o>`,
		`<o><tt:loop ref="LINES" name="l"><l tt:value-ref="$l.TEXT"><tt:attribute name="n" value-ref="POS"/></l></tt:loop></o>`:                                        `<o><l n="1">a&lt;b</l><l n="2"></l></o>`,
		`<o><tt:loop ref="TAGS"><t><tt:value/></t></tt:loop><end/></o>`:                                                                                                `<o><t>x</t><t>y</t><end/></o>`,
		`<o><tt:loop ref="LINES"><tt:cond check="not-initial(TEXT)"><t tt:value-ref="TEXT"/></tt:cond><n tt:value-ref="POS"/></tt:loop></o>`:                           `<o><t>a&lt;b</t><n>1</n><n>2</n></o>`,
		`<o><tt:switch><tt:cond><c/></tt:cond><tt:cond data="KIND = 'B'"><b/></tt:cond><tt:cond data="KIND='A', ID=N('1234')"><a/></tt:cond></tt:switch></o>`:          `<o><a/></o>`,
		`<o><tt:cond s-check="KIND='A' or KIND='B' and NET > 0"><a/></tt:cond><tt:cond s-check="(KIND='A' or KIND='B') and not(NET &lt;= P(-1.5))"><b/></tt:cond></o>`: `<o><a/></o>`,
		`<o><tt:cond using="type-D(DAY), exist(ID)"><d/></tt:cond><tt:cond using="exist(NOPE)"><n tt:value-ref="NOPE"/></tt:cond><tt:d-cond><r/></tt:d-cond></o>`:      `<o><d/></o>`,
		`<o><tt:s-cond check="ref('.ORDER.DAY') != D('20020204')"><a/></tt:s-cond><tt:cond s-check="not-initial(LINES)"><b/></tt:cond></o>`:                            `<o><b/></o>`,
		`<o><tt:value ref="KIND" map="val('A', 'B') > xml('it''s'), xml('it''s') > val('A')"/></o>`:                                                                    `<o>it's</o>`,
		`<o><tt:group><tt:cond><a/></tt:cond><tt:cond frq="?" s-check="initial(ID)"><b/></tt:cond></tt:group><tt:skip/></o>`:                                           `<o><a/></o>`,
		`<o><tt:apply name="sub" ref="NET"/></o>#<tt:template name="SUB"><n><tt:value/></n></tt:template>`:                                                             `<o><n>-1.50</n></o>`,
		`<o><tt:apply name="s"><tt:with-root name="r" ref="ID"/><tt:with-parameter name="unit" val="'kg'"/></tt:apply></o>#<tt:template name="s"><tt:context>` +
			`<tt:root name="R"/><tt:parameter name="UNIT"/></tt:context><tt:cond check="var(unit) = 'kg'"><n tt:value-ref="r"/></tt:cond><tt:write var="unit"/></tt:template>`: `<o><n>001234</n>kg</o>`,
	} {
		p, err := compile(template)
		require.NoError(t, err, template)
		require.Equal(t, want, written(t, p, sample), template)
		_, err = p.Read(strings.NewReader(want))
		require.NoError(t, err, template)
	}
}

func TestReading(t *testing.T) {
	t.Parallel()
	const group = `<o><tt:group><tt:cond><i tt:value-ref="ID"/></tt:cond><tt:cond frq="?"><k tt:value-ref="KIND"/></tt:cond><tt:cond frq="*"><x/></tt:cond></tt:group></o>`
	for _, c := range []struct{ template, document, want string }{
		{`<p:o a="1"><i tt:value-ref="ID"/></p:o>`, "\ufeff<q:o xmlns:q='urn:p' z='2' a='1'>\n <i xmlns=''> 7 </i><!-- c -->\n</q:o>", "000007 "},
		{`<o><tt:value ref="ID"/>/<tt:value ref="KIND"/></o>`, `<o>12/<![CDATA[<]]></o>`, "000012 <"},
		{`<o><tt:cond><i tt:value-ref="ID"/></tt:cond><k tt:value-ref="KIND"/></o>`, `<o><k>B</k></o>`, "000000 B"},
		{`<o><tt:switch><tt:cond data="KIND='A'"><a/></tt:cond><tt:cond data="KIND='Z'"/></tt:switch></o>`, `<o><a/></o>`, "000000 A"},
		{`<o><tt:switch><tt:cond data="KIND='A'"><a/></tt:cond><tt:cond data="KIND='Z'"/></tt:switch></o>`, `<o/>`, "000000 Z"},
		{group, `<o><x/><k>B</k><x/><i>5</i></o>`, "000005 B"},
		{`<o tt:extensible="on"><tt:cond><i tt:value-ref="ID"/></tt:cond></o>`, `<o><new><i>9</i></new><i>5</i><more/></o>`, "000005 "},
		{`<o><tt:skip name="x" count="2"/><any tt:lax="on" tt:value-ref="ID"/><tt:skip/></o>`, `<o><x/><x><y/></x><x>3</x>text<z/></o>`, "000003 "},
		{`<o tt:value-ref="KIND" tt:map="xml('yes', 'ja') > val('X')"/>`, `<o>ja</o>`, "000000 X"},

		{`<o><i/></o>`, "<o>\n  <j/></o>", "document line 2, column 3: expected <i>, found <j> (template line 2, column 4)"},
		{`<p:o/>`, `<o/>`, "expected <o> of the namespace urn:p, found <o>"},
		{`<o a="1"/>`, `<o a="2"/>`, `<o> must have a="1"`},
		{`<o/>`, `<o><new/></o>`, "expected </o>, found <new>"},
		{`<o/>`, `<o/><o/>`, "expected the end of the document"},
		{`<o><tt:skip/></o>`, `<o><a>`, "<a> is never closed"},
		{`<o><tt:attribute name="k" value-ref="KIND"/></o>`, `<o/>`, "lacks the attribute k"},
		{`<o tt:value-ref="NET"/>`, `<o>1.505</o>`, "ORDER.NET"},
		{`<o tt:value-ref="KIND"/>`, `<o>AB</o>`, "it has 2 characters"},
		{`<o><tt:cond check="ID > 5"><i tt:value-ref="ID"/></tt:cond></o>`, `<o><i>5</i></o>`, st.ErrCheck.Error()},
		{`<o><tt:switch><tt:cond><a/></tt:cond></tt:switch></o>`, `<o><b/></o>`, st.ErrNoCase.Error()},
		{group, `<o><k>B</k></o>`, "expected this case of tt:group"},
		{`<o><tt:skip/></o>`, `<!DOCTYPE o [<!ENTITY a "aa">]><o>&a;</o>`, "entity declarations are refused"},
		{`<o><tt:skip/></o>`, `<o>&a;</o>`, "invalid character entity &a;"},
		{`<o><tt:skip/></o>`, strings.Repeat("<o>", 1e6), "nested more than 64 deep"},
		{`<o/>`, `<?xml version="1.0" encoding="iso-8859-1"?><o/>`, "only UTF-8 is read"},
	} {
		p, err := compile(c.template)
		require.NoError(t, err, c.template)
		if data, err := p.Read(strings.NewReader(c.document)); err != nil {
			require.ErrorContains(t, err, c.want, c.template)
		} else {
			require.Equal(t, c.want, data.Struct("ORDER").Text("ID")+" "+data.Struct("ORDER").Text("KIND"), c.template)
		}
	}
}

func TestFaultsInATemplateHaveTheirPlace(t *testing.T) {
	t.Parallel()
	var doubling strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, `<tt:template name="t%d"><tt:apply name="t%d"/><tt:apply name="t%[2]d"/></tt:template>`, i, i+1)
	}
	for template, want := range map[string]string{
		"<ö>\n <ü/><tt:copy/></ö>":                                        "template line 3, column 6: tt:copy is not supported",
		`<o><tt:value ref="NET" option="format(alpha)"/></o>`:             "line 2, column 4: the attribute option of tt:value is not supported",
		`<o/>#<tt:template name="unused"><tt:call-method/></tt:template>`: "tt:call-method is not supported",
		`<o><i></o>`:                        "line 2, column 7: </o> closes <i> of line 2",
		`<q:o/>`:                            "the prefix q is not declared",
		`<o tt:value-ref="NETT"/>`:          "line 2, column 1: there is no NETT in ORDER (known: ID, KIND, NET,",
		`<o tt:value-ref="LINES.POS"/>`:     "ORDER.LINES is a table",
		`<o tt:value-ref="LINES"/>`:         "no single value",
		`<o tt:value-ref="."/>`:             "no tt:root here",
		`<tt:loop ref="ID"/>`:               "ORDER.ID is no table",
		`<tt:switch><o/></tt:switch>`:       "o cannot stand in tt:switch",
		`<tt:cond check="ID ="/>`:           "check: it ends too early",
		`<tt:cond check="NET = 'x'"/>`:      `ORDER.NET is a number, and "x" is not`,
		`<tt:cond data="NET > 1"/>`:         "data: only initial(node)",
		`<tt:value map="val(1) = val(2)"/>`: "map: write val(a)",
		`<tt:apply name="s"/>#<tt:template name="s"><tt:value ref=".ORDER.ID"/></tt:template>`: "no tt:root here is named ORDER",
		`<tt:apply name="s"/>#<tt:template name="s"><tt:apply name="s"/></tt:template>`:        "does s apply itself without end?",
		`<tt:apply name="t0"/>#<tt:template name="t40"/>` + doubling.String():                  "more than 100000 instructions",
		`<tt:cond check="` + strings.Repeat("not(", 1e4) + `"/>`:                               "nested more than 64 deep",
		strings.Repeat("<o>", 1e4):                                                           "nested more than 64 deep",
		strings.Repeat(" ", st.MaxTemplate):                                                  "at most 1024 KB",
		`<!DOCTYPE o SYSTEM "o.dtd"><o/>`:                                                    "entity declarations are refused",
		`<o><i/><tt:attribute name="a"/></o>`:                                                "must come before the content",
		`<o a="1"><tt:attribute name="a"/></o>`:                                              "written twice",
		`<tt:switch><tt:cond check="KIND='B'"/></tt:switch>`:                                 st.ErrNoCase.Error(),
		strings.Repeat(`<tt:loop ref=".ORDER.TAGS">`, 60) + strings.Repeat(`</tt:loop>`, 60): "more than 1000 times",
	} {
		p, err := compile(template)
		if err == nil {
			err = p.Write(io.Discard, sample)
		}
		require.ErrorContains(t, err, want, "%.100s", template)
		require.ErrorAs(t, err, new(*st.Error))
	}
}

func TestValuesHaveTheirASXMLForms(t *testing.T) {
	t.Parallel()
	template, err := st.Parse(strings.Replace(wrap(`<v><tt:value/></v>`), `name="order"`, `name="ORDER" type="ddic:ANY"`, 1))
	require.NoError(t, err)
	for _, c := range []struct {
		field       abap.Field
		value, want string
	}{
		{abap.Field{Type: abap.Of(abap.Float)}, "-314", "-3.14E2"},
		{abap.Field{Type: abap.Of(abap.Float)}, "0", "0.0E0"},
		{abap.Field{Type: abap.Of(abap.Date)}, "00000000", "0000-00-00"},
		{abap.Field{Type: abap.Of(abap.Time)}, "201501", "20:15:01"},
		{abap.Field{Type: abap.Of(abap.UTCLong)}, "2019-04-10T12:37:29.5040200Z", "2019-04-10T12:37:29.50402Z"},
		{abap.Field{Type: abap.Of(abap.UTCLong)}, "2019-04-10T12:30:00.0000000Z", "2019-04-10T12:30:00Z"},
		{abap.Field{Type: abap.NewRaw(4)}, "ABCD0000", "q80="},
		{abap.Field{Type: abap.NewChar(1), Domain: "XSDBOOLEAN"}, "X", "true"},
		{abap.Field{Type: abap.Of(abap.String)}, " a\r\n ", " a&#13;\n "},
	} {
		c.field.Name = "ORDER"
		p, err := template.Bind(c.field)
		require.NoError(t, err)
		data := abap.Struct{"ORDER": abap.Scalar(c.value)}
		require.Equal(t, "<v>"+c.want+"</v>", written(t, p, data))
		back, err := p.Read(strings.NewReader("<v>" + c.want + "</v>"))
		require.NoError(t, err)
		require.Equal(t, data, back)
	}
	p, err := template.Bind(abap.NewField("ORDER", abap.Of(abap.String)))
	require.NoError(t, err)
	for _, text := range []abap.Scalar{"a\x00", "\x1b", "\uffff", "\xed\xa0\x80"} {
		require.ErrorAs(t, p.Write(io.Discard, abap.Struct{"ORDER": text}), new(*st.ValueError), "%q", text)
	}
}

func FuzzTemplate(f *testing.F) {
	f.Add(`<o><tt:loop ref="LINES"><tt:cond check="POS > 1"><l tt:value-ref="TEXT" tt:map="val('a') = xml('b')"/></tt:cond></tt:loop></o>`, `<o><l>b</l></o>`)
	f.Add(`<o tt:extensible="on"><tt:group><tt:cond frq="*"><tt:empty/></tt:cond></tt:group><tt:skip/></o>`, `<o><a/>x</o>`)
	f.Fuzz(func(t *testing.T, template, document string) {
		p, err := compile(template)
		if err == nil {
			_ = p.Write(io.Discard, sample)
			_, err = p.Read(strings.NewReader(document))
		}
		if err != nil {
			require.ErrorAs(t, err, new(*st.Error))
		}
	})
}
