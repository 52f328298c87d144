package jsonrecord

import "github.com/go-json-experiment/json/jsontext"

// Walker reads records one after another, with the same buffers. The zero value is ready.
type Walker struct{ members members }

// Walk checks one record, and hands visit its members. They are valid until visit returns.
func (w *Walker) Walk(record []byte, visit func(name []byte, value jsontext.Value) error) error {
	return w.members.each(record, visit)
}
