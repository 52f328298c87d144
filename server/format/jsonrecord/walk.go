package jsonrecord

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/go-json-experiment/json/jsontext"
)

// MaxDepth is how deeply the arrays and objects of a record may nest.
const MaxDepth = 64

// Walker reads records one after another, with the same buffers. The zero value is ready.
type Walker struct {
	input   bytes.Buffer
	decoder jsontext.Decoder
	name    []byte
}

// Walk checks one record, and hands visit its members. They are valid until visit returns.
func (w *Walker) Walk(record []byte, visit func(name []byte, value jsontext.Value) error) error {
	if tooDeep(record) {
		return fmt.Errorf("nested more than %d levels deep", MaxDepth)
	}
	w.input = *bytes.NewBuffer(record)
	w.decoder.Reset(&w.input)
	if open, err := w.decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return errors.New("not a JSON object")
	}
	for w.decoder.PeekKind() != '}' {
		name, err := w.decoder.ReadValue()
		if err == nil {
			w.name, err = jsontext.AppendUnquote(w.name[:0], name)
		}
		if err != nil {
			return malformed(err)
		}
		value, err := w.decoder.ReadValue()
		if err != nil {
			return malformed(err)
		}
		if err := visit(w.name, value); err != nil {
			return err
		}
	}
	if _, err := w.decoder.ReadToken(); err != nil {
		return malformed(err)
	}
	if _, err := w.decoder.ReadToken(); !errors.Is(err, io.EOF) {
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
