package odata

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/sap/columns"
)

func leadOf(name string) string {
	lead, _ := jsontext.AppendQuote([]byte{','}, name) // Names are valid UTF-8.
	return string(append(lead, ':'))
}

// leadsShort reports whether text starts with the member's lead, if that fits in two words.
func (m *member) leadsShort(text []byte) bool {
	return len(text) >= 16 && len(m.lead) <= 16 &&
		(binary.LittleEndian.Uint64(text)^m.leadWords[0])&m.leadMasks[0]|(binary.LittleEndian.Uint64(text[8:])^m.leadWords[1])&m.leadMasks[1] == 0
}

func (d *Decoder) readJSON() error {
	found, err := d.readEnvelope(false)
	if err != nil {
		return err
	} else if !found {
		return malformed("its JSON holds no list of rows")
	}
	return d.finish()
}

// readEnvelope reads the object around the rows: the outermost, or V2's d within that.
func (d *Decoder) readEnvelope(inner bool) (found bool, err error) {
	if err := d.whole(func() error { return d.expect('{') }); err != nil {
		return false, err
	}
	for first := true; ; first = false {
		var more bool
		var name string
		var opening byte
		err := d.whole(func() (err error) {
			if more, err = d.more('}', first); err != nil || !more {
				return err
			}
			text, err := d.name()
			if name = string(text); err == nil {
				opening, err = d.peek()
			}
			return err
		})
		switch {
		case err != nil || !more:
			return found, err
		case opening == '[' && (name == "results" || name == "value" || name == "d"):
			found, err = true, d.readRows()
		case opening == '{' && name == "d" && !inner:
			found, err = d.readEnvelope(true)
		default:
			err = d.whole(func() error { return d.readControl(name) })
		}
		if err != nil {
			return false, err
		}
	}
}

// readControl reads a member beside the rows.
func (d *Decoder) readControl(name string) error {
	value, err := d.value(0)
	if err != nil {
		return err
	}
	switch name {
	case "__next", "@odata.nextLink", "@nextLink", "odata.nextLink":
		err = json.Unmarshal(value, &d.page.Next)
	case "__delta", "@odata.deltaLink", "@deltaLink":
		err = json.Unmarshal(value, &d.page.Delta)
	case "__count", "@odata.count", "@count", "odata.count":
		var count json.Number
		if json.Unmarshal(value, &count) == nil {
			d.setCount(count.String())
		}
	case "error":
		// A service that fails while it sends can no longer change its status.
		var body errorBody
		_ = json.Unmarshal(value, &body) // It is an error whatever it holds.
		failure := &Error{Status: http.StatusOK}
		failure.describe(body)
		return failure
	}
	if err != nil {
		return malformed("its %s is not a link", name)
	}
	return nil
}

func (d *Decoder) readRows() error {
	d.pos++
	first, more, index := true, true, 0
	readRow := func() (err error) {
		if more, err = d.more(']', first); err != nil || !more {
			return err
		}
		d.beginRow()
		if err = d.readObject(d.root); errors.Is(err, errShort) {
			d.page.Rows.Truncate(index)
		}
		return err
	}
	for ; ; first = false {
		index = d.page.Rows.Len()
		if err := d.whole(readRow); err != nil || !more {
			return err
		}
		if err := d.endRow(index); err != nil {
			return err
		}
	}
}

// readObject reads a row or a complex value. Where a name is the one that followed last time, it is
// only compared, and never parsed or looked up.
func (d *Decoder) readObject(object *member) error {
	if err := d.expect('{'); err != nil {
		return err
	}
	// The first member has no comma before it.
	for expected, skip := &object.first, 1; ; skip = 0 {
		m := *expected
		if rest := d.window[d.pos:]; m != nil && skip == 0 && m.leadsShort(rest) {
			d.pos += len(m.lead)
		} else if m != nil && len(rest) >= len(m.lead) && string(rest[:len(m.lead)-skip]) == m.lead[skip:] {
			d.pos += len(m.lead) - skip
		} else {
			if more, err := d.more('}', skip == 1); err != nil || !more {
				return err
			}
			name, err := d.name()
			if err != nil {
				return err
			}
			if m = object.members[string(name)]; m == nil {
				m = object.child(string(name))
			}
			if len(object.members) < 2*maxProperties {
				*expected = m
			}
		}
		expected = &m.next
		if err := d.readMember(m); err != nil {
			return err
		}
	}
}

func (d *Decoder) readMember(m *member) error {
	if m.column < 0 {
		return d.readOther(m)
	}
	if err := d.claim(m); err != nil {
		return err
	}
	b := d.page.Rows
	if !m.isJSON {
		if m.isDate && d.readDay(&b.Columns[m.column]) {
			return nil
		}
		if text, ok := d.plainString(); ok && m.isText {
			b.Columns[m.column].AppendCut(text)
			return nil
		} else if ok {
			d.store(m, text)
			return nil
		}
	}
	value, err := d.value(0)
	switch {
	case err != nil:
		return err
	case string(value) == "null":
		b.Columns[m.column].AppendNull()
	case m.isJSON:
		compact := jsontext.Value(value).Clone()
		if compact.Compact() != nil || !compact.IsValid() {
			b.AppendFault(m.column, value, "not valid JSON")
		} else {
			b.Columns[m.column].AppendBytes(compact)
		}
	case value[0] == '{' || value[0] == '[':
		b.AppendFault(m.column, value, "a structure where $metadata declares a single value")
	case value[0] != '"':
		d.store(m, value)
	case bytes.HasPrefix(value, []byte(`"\/Date(`)) && bytes.HasSuffix(value, []byte(`)\/"`)) && b.Columns[m.column].Type.Kind != batch.Text:
		// Gateway escapes the slashes of every date, and the general way would cost more than the date.
		d.scratch = append(append(d.scratch[:0], value[len(`"\`):len(value)-len(`\/"`)]...), '/')
		d.store(m, d.scratch)
	default:
		if d.scratch, err = jsontext.AppendUnquote(d.scratch[:0], value); err != nil {
			b.AppendFault(m.column, value[1:len(value)-1], columns.ErrNotUnicode.Error())
		} else {
			d.store(m, d.scratch)
		}
	}
	return nil
}

// readDay takes the usual spelling of a date since 1970, "\/Date(1720828800000)\/", and leaves any other alone.
func (d *Decoder) readDay(c *batch.Column) bool {
	const opening, closing, millisPerDay = `"\/Date(`, `)\/"`, ticksPerDay / ticksPerMilli
	rest := d.window[d.pos:]
	if len(rest) < 32 || string(rest[:len(opening)]) != opening {
		return false
	}
	end, millis := len(opening), int64(0)
	for ; end < len(opening)+15 && rest[end]-'0' <= 9; end++ {
		millis = millis*10 + int64(rest[end]-'0')
	}
	if end == len(opening) || string(rest[end:end+len(closing)]) != closing || millis > lastMilli || millis%millisPerDay != 0 {
		return false
	}
	c.Int32s, d.pos = append(c.Int32s, int32(millis/millisPerDay)), d.pos+end+len(closing)
	return true
}

// readOther reads a member that is not a column itself.
func (d *Decoder) readOther(m *member) error {
	if opening, _ := d.peek(); opening == '{' && m.members != nil {
		return d.readObject(m)
	}
	value, err := d.value(0)
	if err == nil && m.members != nil && string(value) == "null" {
		return d.storeNull(m)
	}
	return err
}
