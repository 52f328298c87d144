package jsonrecord

import "github.com/go-json-experiment/json/jsontext"

// Walk checks one record, and hands visit its members. They are valid until visit returns.
func Walk(record []byte, visit func(name []byte, value jsontext.Value) error) error {
	return new(members).each(record, visit)
}
