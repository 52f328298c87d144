// Package xmlfile holds rows as one asXML document, which ABAP's transformation id reads into a table.
package xmlfile

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format"
	"github.com/spile-hq/spile/server/sap/asxml"
)

// Format is plain asXML, with the table ITEMS. A null has no element, which ABAP reads as initial.
var Format = format.Format{
	Name: "asxml", Title: "asXML", Ending: ".xml", MediaType: "application/xml", NewWriter: newWriter, Read: read, Screen: screen,
}

const (
	header = `<?xml version="1.0" encoding="utf-8"?>` + "\n" +
		`<asx:abap xmlns:asx="http://www.sap.com/abapxml" version="1.0"><asx:values><ITEMS>` + "\n"
	footer           = "</ITEMS></asx:values></asx:abap>\n"
	rowStart, rowEnd = "<item>", "</item>"
)

// element holds the tags around a field's value.
type element struct{ start, end string }

type elements []element

func elementsOf(schema *batch.Schema) (all elements, err error) {
	for _, field := range schema.Fields {
		name := asxml.EscapeName(strings.ToUpper(field.Name))
		e := element{"<" + name + ">", "</" + name + ">"}
		if twin := slices.Index(all, e); twin >= 0 {
			return nil, connector.Invalid("asXML has names in upper case, so it cannot tell the columns %s and %s apart: rename one", schema.Fields[twin].Name, field.Name)
		}
		all = append(all, e)
	}
	return all, nil
}

func (all elements) appendRow(dst []byte, b *batch.Batch, row int) []byte {
	dst = append(dst, rowStart...)
	for i, e := range all {
		c := &b.Columns[i]
		if c.IsNull(row) {
			continue
		}
		switch dst = append(dst, e.start...); c.Type.Kind {
		case batch.Text:
			dst = asxml.SOAP.AppendText(dst, c.Bytes(row))
		case batch.Bytes:
			dst = base64.StdEncoding.AppendEncode(dst, c.Bytes(row))
		default:
			dst = c.AppendText(dst, row)
		}
		dst = append(dst, e.end...)
	}
	return append(dst, rowEnd...)
}

type writer struct {
	format.RowWriter
	out io.Writer
}

func newWriter(out io.Writer, schema *batch.Schema, _ int) (format.Writer, error) {
	all, err := elementsOf(schema)
	if err != nil {
		return nil, err
	}
	_, err = io.WriteString(out, header)
	return writer{format.NewLineWriter(out, all.appendRow), out}, err
}

func (w writer) Close() error {
	_, err := io.WriteString(w.out, footer)
	return err
}

func screen(b *batch.Batch) (faults []batch.Fault) {
	for i := range b.Columns {
		c := &b.Columns[i]
		for row := range c.Len() {
			if reason := misfit(c, row); reason != "" {
				faults = append(faults, batch.Fault{Row: row, Column: i, Raw: c.Text(row), Reason: reason})
			}
		}
	}
	return faults
}

func misfit(c *batch.Column, row int) string {
	switch {
	case c.IsNull(row):
	case c.Type.Kind == batch.Text:
		text := c.Bytes(row)
		if at := bytes.IndexFunc(text, outsideXML); at >= 0 {
			r, _ := utf8.DecodeRune(text[at:])
			return fmt.Sprintf("XML cannot hold the character %U", r)
		}
	case format.NonFinite(c, row) != "":
		return "ABAP has no such number"
	}
	return ""
}

func outsideXML(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF
}
