package st_test

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/st"
)

var awkward = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a", " ", "<", "&", "]]>", `"`, "'", "\r", "\n", "\t", "ß", "😀", "&amp;"}), 0, 5),
	func(parts []string) string { return strings.Join(parts, "") })

var scalars = map[abap.Kind]*rapid.Generator[string]{
	abap.Char: awkward, abap.String: awkward, abap.Numc: rapid.StringMatching(`[0-9]{0,6}`),
	abap.Date: rapid.StringMatching(`[0-9]{8}`), abap.Time: rapid.StringMatching(`[0-9]{6}`),
	abap.Packed: rapid.StringMatching(`-?[0-9]{1,28}\.[0-9]{3}`), abap.Int8: rapid.StringMatching(`-?[0-9]{1,18}`),
	abap.Float: rapid.StringMatching(`-?[1-9]\.[0-9]{1,17}E-?[0-9]{1,2}`), abap.DecFloat34: rapid.StringMatching(`-?[1-9][0-9]{0,33}E-?[0-9]{1,3}`),
	abap.Raw: rapid.StringMatching(`(00|[0-9A-F]{2}){0,4}`), abap.XString: rapid.StringMatching(`([0-9A-F]{2}){0,6}`),
	abap.UTCLong: rapid.StringMatching(`(2019-04-10T12:[0-5]0:[0-5]0\.[0-9]{7}Z)?`),
}

var elementary = rapid.SampledFrom([]*abap.Type{
	abap.NewChar(30), abap.Of(abap.String), abap.NewNumc(6), abap.Of(abap.Date), abap.Of(abap.Time), abap.NewPacked(31, 3), abap.Of(abap.Int8),
	abap.Of(abap.Float), abap.Of(abap.DecFloat34), abap.NewRaw(4), abap.Of(abap.XString), abap.Of(abap.UTCLong),
})

// author draws a type together with a template that holds all of it, in any of the ways to say so.
type author struct {
	*rapid.T
	subtemplates []string
}

func (a *author) pick(choices ...string) string { return rapid.SampledFrom(choices).Draw(a.T, "form") }

// content returns a type, and the content of an element whose current node has it.
func (a *author) content(depth int) (*abap.Type, string) {
	switch kind := rapid.IntRange(0, 3).Draw(a.T, "kind"); {
	case kind == 0 || depth == 3:
		return elementary.Draw(a.T, "type"), a.pick(`<tt:value/>`, `<tt:attribute name="p:v" value-ref="$ref"/>`, `<tt:text> (</tt:text><tt:value/>)`)
	case kind == 1:
		row, body := a.content(depth + 1)
		return abap.NewTable("", row), `<tt:loop><row>` + body + `</row></tt:loop>`
	}
	var fields []abap.Field
	var parts []string
	for i := range rapid.IntRange(1, 4).Draw(a.T, "fields") {
		t, body := a.content(depth + 1)
		fields = append(fields, abap.NewField(fmt.Sprintf("F%d", i), t))
		if rapid.Bool().Draw(a.T, "subtemplate") {
			a.subtemplates = append(a.subtemplates, fmt.Sprintf(`<tt:template name="s%d">%s</tt:template>`, len(a.subtemplates), body))
			body = fmt.Sprintf(`<tt:apply name="S%d"/>`, len(a.subtemplates)-1)
		}
		parts = append(parts, fmt.Sprintf(a.pick(
			`<f%[1]d tt:ref="f%[1]d">%[2]s</f%[1]d>`,
			`<tt:ref name="F%[1]d"><p:f%[1]d fixed="&lt;">%[2]s</p:f%[1]d></tt:ref>`,
			`<tt:cond check="not-initial(F%[1]d)"><f%[1]d tt:ref="F%[1]d">%[2]s</f%[1]d></tt:cond>`,
			`<tt:switch ref="F%[1]d"><tt:cond data="initial($ref)"><none%[1]d/></tt:cond><tt:cond><f%[1]d>%[2]s</f%[1]d></tt:cond></tt:switch>`,
			`<tt:group><tt:cond frq="?" s-check="not(initial(F%[1]d))"><f%[1]d xmlns="urn:d" tt:ref="F%[1]d">%[2]s</f%[1]d></tt:cond></tt:group>`,
		), i, body))
	}
	return abap.NewStructure("", fields...), strings.Join(parts, "\n")
}

func (a *author) value(t *abap.Type) abap.Value {
	switch t.Kind {
	case abap.Structure:
		fields := abap.Struct{}
		for _, f := range t.Fields {
			fields[f.Name] = a.value(f.Type)
		}
		return fields
	case abap.TableOf:
		rows := abap.Table{}
		for range rapid.IntRange(0, 3).Draw(a.T, "rows") {
			rows = append(rows, a.value(t.Row))
		}
		return rows
	}
	value, err := t.Normalize(scalars[t.Kind].Draw(a.T, "value"))
	require.NoError(a.T, err)
	return value
}

func TestTemplatesRoundTrip(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		a := &author{T: t}
		root, body := a.content(0)
		template, err := st.Parse(wrap("<doc>" + body + "</doc>#" + strings.Join(a.subtemplates, "")))
		require.NoError(t, err)
		p, err := template.Bind(abap.NewField("ORDER", root))
		require.NoError(t, err)
		data := abap.Struct{"ORDER": a.value(root)}
		document := written(t, p, data)
		require.NoError(t, xml.Unmarshal([]byte(document), new(struct{})))
		back, err := p.Read(strings.NewReader(document))
		require.NoError(t, err, document)
		// Printing makes an absent table equal an empty one.
		require.Equal(t, fmt.Sprintf("%q", data), fmt.Sprintf("%q", back), document)
	})
}
