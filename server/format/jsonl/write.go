// Package jsonl writes rows as JSON Lines: one object per row, with every field under its own name.
package jsonl

import (
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format"
)

// Format is JSON Lines.
var Format = format.Format{
	Name: "jsonl", Title: "JSON Lines", Ending: ".jsonl", MediaType: "application/jsonl",
	NewWriter: func(w io.Writer, schema *batch.Schema, _ int) (format.Writer, error) {
		return format.NewLineWriter(w, NewEncoder(schema).AppendRow), nil
	},
	Read: read,
}

// Encoder writes single rows of one schema. It is safe for concurrent use.
type Encoder struct {
	// leads holds what stands before each value: {"A": and then ,"B":
	leads [][]byte
}

// NewEncoder returns the encoder for a schema.
func NewEncoder(schema *batch.Schema) *Encoder {
	e := &Encoder{}
	before := byte('{')
	for _, field := range schema.Fields {
		e.leads = append(e.leads, slices.Grow(append(AppendString([]byte{before}, []byte(field.Name)), ':'), 16))
		before = ','
	}
	return e
}

// AppendRow writes a row as a JSON object. Decimals and 64-bit integers are strings, since many
// readers hold every JSON number as a float.
func (e *Encoder) AppendRow(dst []byte, b *batch.Batch, row int) []byte {
	for i, lead := range e.leads {
		dst = batch.AppendCut(dst, lead)
		switch c := &b.Columns[i]; {
		case c.IsNull(row):
			dst = append(dst, "null"...)
		case c.Type.Kind == batch.Text:
			dst = AppendString(dst, c.Bytes(row))
		case c.Type.Kind == batch.Float64 && format.NonFinite(c, row) != "":
			dst = AppendString(dst, []byte(format.NonFinite(c, row)))
		case c.Type.Kind == batch.Int32 || c.Type.Kind == batch.Float64 || c.Type.Kind == batch.Bool:
			dst = c.AppendText(dst, row)
		default:
			dst = append(c.AppendText(append(dst, '"'), row), '"')
		}
	}
	return append(dst, '}')
}

var needsEscape = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\'
	}
	return table
}()

// AppendString writes valid UTF-8 as a JSON string. No other goroutine may be writing the buffer that text is cut from.
func AppendString(dst, text []byte) []byte {
	for _, c := range text {
		if needsEscape[c] {
			// The only error is invalid UTF-8, which a text column never holds.
			dst, _ = jsontext.AppendQuote(dst, text)
			return dst
		}
	}
	return append(batch.AppendCut(append(dst, '"'), text), '"')
}
