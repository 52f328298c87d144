// Package message reads and writes what RFC partners say to each other: logons, calls and replies.
// It knows nothing of the records that carry them, so clients and servers of any kind share it.
package message

import (
	"encoding/binary"
	"fmt"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/native/chain"
	"github.com/spile-hq/spile/server/sap/native/codec"
	"github.com/spile-hq/spile/server/sap/native/ni"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// form is the way in which a parameter travels.
type form string

const (
	asValue form = "a value"
	asRows  form = "rows"
	asXML   form = "XML"
)

func formOf(p *rfc.Parameter) form {
	switch {
	case p.Direction == rfc.Tables && !p.Type.Row.Deep():
		return asRows
	case p.Type.Deep() && !p.Type.Kind.Elementary():
		return asXML
	}
	return asValue
}

// ErrWrongForm is in the chain of the error for a parameter that came in another form than its type has.
var ErrWrongForm = ni.Malformed("its type travels in another form")

// ErrFastSerialisation is the error for parameters in a form that nobody outside SAP can read.
var ErrFastSerialisation = ni.Malformed("the parameters come in SAP's fast serialisation, which is not supported")

// parameterReader reads the parameters of a request or a reply.
type parameterReader struct {
	chain    *chain.Reader
	function *rfc.Function
	// foreign is the direction of the parameters that have no place in this message.
	foreign rfc.Direction
	// growing says that the row types are built in, and that newer releases append fields to them.
	growing bool
	// lenient skips the parameters that the function does not declare.
	lenient bool
	streams map[string]rfc.RowFunc
	values  abap.Struct
	arrived map[string]bool
}

func newParameterReader(r *chain.Reader, function *rfc.Function, foreign rfc.Direction) *parameterReader {
	return &parameterReader{chain: r, function: function, foreign: foreign, values: abap.Struct{}, arrived: map[string]bool{}}
}

// read takes the fields that requests and replies share, apart from tables, and skips unknown ones.
func (r *parameterReader) read(field chain.Field) error {
	switch {
	case field.Tag == chain.Name:
		return r.readValue(codec.Text(field.Value))
	case field.Tag == chain.XMLMark:
		return r.readXML()
	case field.Tag == chain.FastValues:
		return ErrFastSerialisation
	case field.Tag.IsTable() || field.Tag == chain.Value || field.Tag == chain.XMLPiece:
		return ni.Malformed("field %s is unknown or out of place", field.Tag)
	}
	return nil
}

// admit returns the named parameter if it may arrive now, in this form.
func (r *parameterReader) admit(name string, came form) (*rfc.Parameter, error) {
	p := r.function.Parameter(name)
	switch {
	case p == nil || p.Direction == r.foreign:
		return nil, ni.Malformed("parameter %q has no place in this message", name)
	case r.arrived[name]:
		return nil, ni.Malformed("parameter %s came twice", name)
	case formOf(p) != came:
		return nil, fmt.Errorf("parameter %s came as %s: %w", name, came, ErrWrongForm)
	}
	r.arrived[name] = true
	return p, nil
}

func (r *parameterReader) skips(name string) bool {
	return r.lenient && r.function.Parameter(name) == nil
}

func (r *parameterReader) readValue(name string) error {
	if r.skips(name) {
		_, err := r.chain.Expect(chain.Value)
		return err
	}
	p, err := r.admit(name, asValue)
	if err != nil {
		return err
	}
	data, err := r.chain.Expect(chain.Value)
	if err != nil {
		return err
	}
	if p.Type.Kind == abap.Structure {
		if err := r.checkWidth(name, p.Type, len(data)); err != nil {
			return err
		}
	}
	if r.values[name], err = codec.Decode(p.Type, data); err != nil {
		return unreadable(name, err)
	}
	return nil
}

// checkWidth notices a structure that has changed in SAP, whose fields would be read at wrong offsets.
func (r *parameterReader) checkWidth(name string, t *abap.Type, width int) error {
	if width < codec.UsedWidth(t) || (width > t.Size() && !r.growing) {
		return ni.Malformed("%s is %d bytes wide, but its type has %d; the type may just have been changed in SAP", name, width, t.Size())
	}
	return nil
}

func unreadable(name string, err error) error { return ni.Malformed("%v", abap.InField(name, err)) }

// readNumbers fills numbers from a field that holds exactly so many.
func readNumbers(field chain.Field, numbers ...*int) error {
	if len(field.Value) != 4*len(numbers) {
		return ni.Malformed("field %s has %d bytes, not %d", field.Tag, len(field.Value), 4*len(numbers))
	}
	for i, number := range numbers {
		*number = int(binary.BigEndian.Uint32(field.Value[4*i:]))
	}
	return nil
}

func expectNumbers(r *chain.Reader, tag chain.Tag, numbers ...*int) error {
	value, err := r.Expect(tag)
	if err != nil {
		return err
	}
	return readNumbers(chain.Field{Tag: tag, Value: value}, numbers...)
}

// writeValue writes a parameter that does not travel as rows.
func writeValue(w *chain.Writer, p *rfc.Parameter, value abap.Value) error {
	if formOf(p) == asXML {
		return writeXML(w, p, value, nil)
	}
	data, err := codec.Encode(p.Type, value)
	if err != nil {
		return abap.InField(p.Name, err)
	}
	w.Put(chain.Name, codec.Units(p.Name))
	w.Put(chain.Value, data)
	return w.Err()
}
