package message

import (
	"bytes"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/native/chain"
	"github.com/spile-hq/spile/server/sap/native/codec"
	"github.com/spile-hq/spile/server/sap/native/ni"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// Incoming is the server's side of one call.
type Incoming struct {
	Function *rfc.Function
	Input    abap.Struct
	// Sent holds the tables that the caller sent, in order.
	Sent []SentTable

	wanted map[string]bool
}

// SentTable is a table as the caller sent it. SAP returns it as edits that refer to its ID.
type SentTable struct {
	Name string
	ID   int
	Rows [][]byte
}

// ReadFunctionName reads a request up to the name of its function.
func ReadFunctionName(fields *chain.Reader) (string, error) {
	for {
		field, err := fields.Next()
		switch {
		case err != nil:
			return "", err
		case field.Tag == chain.Function:
			return codec.Text(field.Value), nil
		case field.Tag == chain.End:
			return "", ni.Malformed("the request names no function")
		}
	}
}

// ReadIncoming reads the rest of a request, after [ReadFunctionName].
func ReadIncoming(fields *chain.Reader, function *rfc.Function) (*Incoming, error) {
	return readIncoming(newParameterReader(fields, function, rfc.Export))
}

// ReadDeclared is like [ReadIncoming], but skips the parameters that the function does not declare.
// It serves a program whose callers have an interface of their own.
func ReadDeclared(fields *chain.Reader, function *rfc.Function) (*Incoming, error) {
	r := newParameterReader(fields, function, rfc.Export)
	r.lenient = true
	return readIncoming(r)
}

func readIncoming(r *parameterReader) (*Incoming, error) {
	in := &Incoming{Function: r.function, Input: r.values, wanted: map[string]bool{}}
	for {
		field, err := r.chain.Next()
		switch {
		case err != nil:
		case field.Tag == chain.End:
			return in, nil
		case field.Tag == chain.Wanted:
			in.wanted[codec.Text(field.Value)] = true
		case field.Tag == chain.TableName:
			err = in.readTable(r, codec.Text(field.Value))
		default:
			err = r.read(field)
		}
		if err != nil {
			return nil, err
		}
	}
}

func (in *Incoming) readTable(r *parameterReader, name string) error {
	for r.skips(name) {
		if next, err := r.chain.Peek(); err != nil || !next.Tag.IsTable() || next.Tag == chain.TableName {
			return err
		}
		_, _ = r.chain.Next() // the field just peeked at
	}
	p, id, err := r.readHeading(name)
	if err != nil {
		return err
	}
	receive, err := r.receiver(p)
	if err != nil {
		return err
	}
	sent := SentTable{Name: name, ID: id}
	err = r.readRows(p, func(row []byte) error {
		sent.Rows = append(sent.Rows, bytes.Clone(row))
		return receive(row)
	})
	in.Sent = append(in.Sent, sent)
	return err
}

// output returns a parameter's value after the call. One that the handler left alone is as it came.
func (in *Incoming) output(name string, reply rfc.Reply) abap.Value {
	if value, set := reply.Output[name]; set {
		return value
	}
	return in.Input[name]
}

// WriteValues writes the wanted outputs, apart from those that [Incoming.Tables] returns.
func (in *Incoming) WriteValues(w *chain.Writer, reply rfc.Reply) error {
	var outputs []*rfc.Parameter
	for i := range in.Function.Parameters {
		if p := &in.Function.Parameters[i]; in.wanted[p.Name] && p.Direction != rfc.Import && formOf(p) != asRows {
			outputs = append(outputs, p)
			w.Put(chain.Wanted, codec.Units(p.Name))
		}
	}
	for _, p := range outputs {
		var err error
		if stream, streamed := reply.Streams[p.Name]; streamed {
			err = writeXML(w, p, nil, stream.Each)
		} else {
			err = writeValue(w, p, in.output(p.Name, reply))
		}
		if err != nil {
			return err
		}
	}
	return w.Err()
}

// Tables returns the wanted TABLES parameters.
func (in *Incoming) Tables(reply rfc.Reply) []Table {
	var tables []Table
	for i := range in.Function.Parameters {
		p := &in.Function.Parameters[i]
		if !in.wanted[p.Name] || formOf(p) != asRows {
			continue
		}
		if stream, streamed := reply.Streams[p.Name]; streamed {
			tables = append(tables, tableOfStream(p, stream))
		} else {
			tables = append(tables, tableOfValues(p, in.output(p.Name, reply)))
		}
	}
	return tables
}
