package message

import (
	"fmt"
	"html"
	"strings"

	"github.com/spile-hq/spile/server/sap/asxml"
	"github.com/spile-hq/spile/server/sap/st"
)

// Type describes one type of message.
type Type struct {
	Root, Namespace string
	// HeaderElement and ItemElement enclose the fields.
	HeaderElement, ItemElement string
	Header, Items              []Field
}

// Field is a column with its name in XML.
type Field struct {
	Name, Column string
	Attribute    bool
}

// Template returns the type's Simple Transformation. As in the messages that PI itself describes, only
// the root is in the namespace.
func (t Type) Template() string {
	root, declaration := t.Root, ""
	if t.Namespace != "" {
		root, declaration = "ns0:"+root, fmt.Sprintf(` xmlns:ns0="%s"`, html.EscapeString(t.Namespace))
	}
	return transform(func(o *outline) {
		o.element(root, declaration, func() {
			o.header(t.HeaderElement, t.Header)
			o.items(t.ItemElement, t.Items)
		})
	})
}

// asXML returns the template that writes what ABAP's transformation id would.
func asXML(header, items []string) string {
	fields := func(columns []string) (fields []Field) {
		for _, column := range columns {
			fields = append(fields, Field{Name: asxml.EscapeName(strings.ToUpper(column)), Column: column})
		}
		return fields
	}
	return transform(func(o *outline) {
		o.element("asx:abap", ` xmlns:asx="http://www.sap.com/abapxml" version="1.0"`, func() {
			o.element("asx:values", "", func() {
				if o.header(st.HeaderRoot, fields(header)); len(items) > 0 {
					o.element(st.ItemsRoot, "", func() { o.items("item", fields(items)) })
				}
			})
		})
	})
}

func transform(body func(*outline)) string {
	var o outline
	o.line("<?sap.transform simple?>")
	o.element("tt:transform", ` xmlns:tt="`+st.Namespace+`"`, func() {
		o.line(`<tt:root name="%s"/>`, st.HeaderRoot)
		o.line(`<tt:root name="%s"/>`, st.ItemsRoot)
		o.element("tt:template", "", func() { body(&o) })
	})
	return o.String()
}

// outline writes indented XML.
type outline struct {
	strings.Builder
	depth int
}

func (o *outline) line(format string, args ...any) {
	fmt.Fprintf(o, strings.Repeat("  ", o.depth)+format+"\n", args...)
}

func (o *outline) element(name, attributes string, body func()) {
	o.line("<%s%s>", name, attributes)
	o.depth++
	body()
	o.depth--
	o.line("</%s>", name)
}

func (o *outline) header(element string, fields []Field) {
	if len(fields) > 0 {
		o.element(element, ` tt:ref="`+st.HeaderRoot+`"`, func() { o.fields(fields) })
	}
}

func (o *outline) items(element string, fields []Field) {
	if len(fields) > 0 {
		o.element("tt:loop", ` ref="`+st.ItemsRoot+`"`, func() { o.element(element, "", func() { o.fields(fields) }) })
	}
}

func (o *outline) fields(fields []Field) {
	for _, f := range fields {
		if f.Attribute {
			o.line(`<tt:attribute name="%s" value-ref="%s"/>`, f.Name, html.EscapeString(f.Column))
		}
	}
	for _, f := range fields {
		if !f.Attribute {
			o.line(`<%s tt:value-ref="%s"/>`, f.Name, html.EscapeString(f.Column))
		}
	}
}
