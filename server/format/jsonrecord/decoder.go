package jsonrecord

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format/typing"
)

// Decoder adds records to batches. It is not safe for concurrent use.
type Decoder struct {
	walker Walker
	fields []batch.Field
	index  map[string]int
	text   []byte
}

// NewDecoder returns a decoder into the first columns of batches, which these fields describe.
// The caller fills any further columns.
func NewDecoder(fields []batch.Field) *Decoder {
	d := &Decoder{fields: fields, index: make(map[string]int, len(fields))}
	for i, field := range fields {
		if d.index[field.Name] = i; field.Name == unnamed {
			d.index[""] = i
		}
	}
	return d
}

// Append adds exactly one row. A value that does not fit its column is a fault. A record that is
// malformed, or has a member without a column, is a fault in every column, so that no choice of
// columns hides it; the first holds the record.
func (d *Decoder) Append(b *batch.Batch, record []byte) {
	row, faults, next := b.Len(), len(b.Faults), 0
	err := d.walker.Walk(record, func(name []byte, value jsontext.Value) error {
		i, known := next, next < len(d.fields) && d.fields[next].Name == string(name)
		if !known {
			i, known = d.index[string(name)]
		}
		if !known || b.Columns[i].Len() > row {
			return fmt.Errorf("the member %.100q has no column", name)
		}
		if next = i + 1; value.Kind() == 'n' {
			return nil
		}
		if err := d.appendValue(&b.Columns[i], value); err != nil {
			b.AppendFault(i, d.textOf(value), err.Error())
		}
		return nil
	})
	if err != nil {
		b.Faults = b.Faults[:faults]
	}
	for i := range d.fields {
		if err != nil {
			b.Columns[i].Truncate(row)
			b.AppendFault(i, record, err.Error())
			record = nil
		} else if b.Columns[i].Len() == row {
			b.Columns[i].AppendNull()
		}
	}
}

func (d *Decoder) appendValue(c *batch.Column, value jsontext.Value) error {
	text, kind := d.textOf(value), value.Kind()
	switch {
	case c.Type.Kind == batch.Text:
		c.AppendBytes(text)
		return nil
	case kind == '"' && len(text) == 0 && c.Type.Kind != batch.Bytes:
		c.AppendNull()
		return nil
	case kind == '0' && c.Type.Kind.IsNumber():
		var ok bool
		if d.text, ok = typing.AppendPlain(d.text[:0], value); !ok {
			return errors.New("the exponent is too large")
		}
		return typing.AppendNumber(c, d.text)
	case kind == '"', c.Type.Kind == batch.Bool && (kind == 't' || kind == 'f'):
		return c.AppendParsed(text)
	}
	return fmt.Errorf("not a value of type %s", c.Type)
}

// textOf returns what a string holds, and any other value as compact JSON. The value is known to be valid.
func (d *Decoder) textOf(value jsontext.Value) []byte {
	switch value.Kind() {
	case '"':
		d.text, _ = jsontext.AppendUnquote(d.text[:0], value)
	case '{', '[':
		d.text = append(d.text[:0], value...)
		_ = (*jsontext.Value)(&d.text).Compact()
	default:
		return value
	}
	return d.text
}
