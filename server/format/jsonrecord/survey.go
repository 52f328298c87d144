// Package jsonrecord turns JSON objects into rows. Numbers stay exact, a string stays text unless
// its column is declared otherwise, an array or object becomes JSON text, and a missing member is null.
package jsonrecord

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format/typing"
)

// ErrTooManyMembers ends a survey of records that have more than [typing.MaxColumns] names between them.
var ErrTooManyMembers = fmt.Errorf("the records have more than %d different members", typing.MaxColumns)

// Survey finds the columns that hold some records. Its zero value is ready.
type Survey struct {
	walker  Walker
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
	if err := s.walker.Walk(record, func([]byte, jsontext.Value) error { return nil }); err != nil {
		return err
	}
	return s.walker.Walk(record, s.observe)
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
