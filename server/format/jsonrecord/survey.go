// Package jsonrecord turns JSON objects into rows. Numbers stay exact, a string stays text unless
// its column is declared otherwise, an array or object becomes JSON text, and a missing member is null.
package jsonrecord

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format/typing"
)

// MaxDepth is how deeply the arrays and objects of a record may nest.
const MaxDepth = 64

// ErrTooManyMembers ends a survey of records that have more than [typing.MaxColumns] names between them.
var ErrTooManyMembers = fmt.Errorf("the records have more than %d different members", typing.MaxColumns)

// members walks the members of one record after another.
type members struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
	name    []byte
}

// each hands visit names and values that are valid until it returns.
func (m *members) each(record []byte, visit func(name []byte, value jsontext.Value) error) error {
	if tooDeep(record) {
		return fmt.Errorf("nested more than %d levels deep", MaxDepth)
	}
	m.input = *bytes.NewBuffer(record)
	m.decoder.Reset(&m.input)
	if open, err := m.decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return errors.New("not a JSON object")
	}
	for m.decoder.PeekKind() != '}' {
		name, err := m.decoder.ReadValue()
		if err == nil {
			m.name, err = jsontext.AppendUnquote(m.name[:0], name)
		}
		if err != nil {
			return malformed(err)
		}
		value, err := m.decoder.ReadValue()
		if err != nil {
			return malformed(err)
		}
		if err := visit(m.name, value); err != nil {
			return err
		}
	}
	if _, err := m.decoder.ReadToken(); err != nil {
		return malformed(err)
	}
	if _, err := m.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return errors.New("not one JSON object: more follows it")
	}
	return nil
}

func malformed(err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("not valid JSON at byte %d: %w", syntax.ByteOffset+1, syntax.Err)
	}
	return fmt.Errorf("not valid JSON: %w", err)
}

func tooDeep(record []byte) bool {
	if bytes.Count(record, []byte("{"))+bytes.Count(record, []byte("[")) <= MaxDepth {
		return false
	}
	for i, depth, quoted := 0, 0, false; i < len(record) && depth >= 0; i++ {
		switch c := record[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case !quoted && (c == '}' || c == ']'):
			depth--
		case !quoted && (c == '{' || c == '['):
			if depth++; depth > MaxDepth {
				return true
			}
		}
	}
	return false
}

// Survey finds the columns that hold some records. Its zero value is ready.
type Survey struct {
	members members
	columns []column
	index   map[string]int
	plain   []byte
}

type column struct {
	name                         string
	numbers, bools, text, nested bool
	digits                       typing.Digits
}

// Add takes a record into account, or says why it is none. A record that is refused leaves no trace.
func (s *Survey) Add(record []byte) error {
	if err := s.members.each(record, func([]byte, jsontext.Value) error { return nil }); err != nil {
		return err
	}
	return s.members.each(record, s.observe)
}

func (s *Survey) observe(name []byte, value jsontext.Value) error {
	i, known := s.index[string(name)]
	if !known {
		if i = len(s.columns); i == typing.MaxColumns {
			return ErrTooManyMembers
		} else if i == 0 {
			s.index = map[string]int{}
		}
		s.index[string(name)], s.columns = i, append(s.columns, column{name: columnName(name)})
	}
	switch c := &s.columns[i]; value.Kind() {
	case 'n':
	case 't', 'f':
		c.bools = true
	case '"':
		c.text = true
	case '0':
		plain, ok := typing.AppendPlain(s.plain[:0], value)
		c.digits.Add(plain)
		s.plain, c.numbers, c.text = plain, true, c.text || !ok
	default:
		c.nested = true
	}
	return nil
}

// unnamed is the column of a member whose name is empty, which no destination would take.
const unnamed = "_unnamed"

func columnName(member []byte) string {
	if len(member) == 0 {
		return unnamed
	}
	return string(member)
}

// Fields returns a field for each member, in the order of first appearance. One that mixes kinds of values is text.
func (s *Survey) Fields() []batch.Field {
	fields := make([]batch.Field, len(s.columns))
	for i, c := range s.columns {
		fields[i] = batch.Field{Name: c.name, Type: batch.Type{Kind: batch.Text}}
		switch {
		case c.nested:
			fields[i].SourceType = "JSON"
		case c.text, c.numbers && c.bools:
		case c.numbers:
			fields[i].Type = c.digits.Type()
		case c.bools:
			fields[i].Kind = batch.Bool
		}
	}
	return fields
}
