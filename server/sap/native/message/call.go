package message

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/native/chain"
	"github.com/spile-hq/spile/server/sap/native/codec"
	"github.com/spile-hq/spile/server/sap/native/ni"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// Reset is the function that clears a connection's memory and open unit of work, and keeps the logon.
var Reset = &rfc.Function{Name: "SYSTEM_RESET_RFC_SERVER", Text: "Reset the context"}

// builtIn lists the interfaces that were not read from the system, and so may differ from its own.
var builtIn = []*rfc.Function{rfc.GetFunctionInterface, rfc.FieldInfoGet, rfc.SystemInfo}

// Call is the caller's side of one call.
type Call struct {
	// Message is the request as it is sent.
	Message []byte
	// ToProgram means that a registered program answers, which may leave out a table that it has not touched.
	ToProgram bool

	request *rfc.Request
	// sent holds the tables of the request. A table's number is its position, counted from 1.
	sent []*sentTable
}

// NewCall encodes a request.
func NewCall(request *rfc.Request) (*Call, error) {
	var message bytes.Buffer
	w := chain.NewWriter(&message)
	call, parameters := &Call{request: request}, request.Function.Parameters
	w.Put(chain.RequestStart, nil)
	w.Put(chain.CallerRelease, codec.Units(release))
	w.Put(chain.Function, codec.Units(request.Function.Name))
	w.Put(chain.Parameters, nil)
	for i := range parameters {
		if parameters[i].Direction != rfc.Import {
			w.Put(chain.Wanted, codec.Units(parameters[i].Name))
		}
	}
	for i := range parameters {
		p := &parameters[i]
		value, given := request.Input[p.Name]
		// As SAP's own library does, send a flat changing parameter even if it was omitted.
		if p.Direction != rfc.Tables && (given || (p.Direction == rfc.Changing && !p.Type.Deep())) {
			if err := writeValue(w, p, value); err != nil {
				return nil, err
			}
		}
	}
	for i := range parameters {
		if p := &parameters[i]; p.Direction == rfc.Tables {
			if err := call.writeTable(w, p); err != nil {
				return nil, err
			}
		}
	}
	err := w.End()
	call.Message = message.Bytes()
	return call, err
}

func (c *Call) writeTable(w *chain.Writer, p *rfc.Parameter) error {
	table := tableOfValues(p, c.request.Input[p.Name])
	if table.Count == 0 {
		return nil
	}
	if formOf(p) != asRows {
		return fmt.Errorf("%s is a TABLES parameter with strings or tables in its rows, which native RFC cannot send", p.Name)
	}
	sent := &sentTable{parameter: p}
	c.sent = append(c.sent, sent)
	table.WriteHeading(w, len(c.sent))
	w.PutNumbers(chain.TableSize, table.Width, table.Count)
	return table.Each(func(row []byte) error {
		w.Put(chain.ClientRow, row)
		return sent.add(row)
	})
}

// ReadReply reads the reply up to its end mark. A failure in ABAP is an [*rfc.Error], what is not
// understood is an [ni.ErrProtocol], and the errors of the source and of streams pass unchanged.
func (c *Call) ReadReply(fields *chain.Reader) (abap.Struct, error) {
	r := &replyReader{
		parameterReader: newParameterReader(fields, c.request.Function, rfc.Import),
		sent:            c.sent, outcome: outcome{text: codec.Text}, announced: map[string]bool{},
	}
	r.streams, r.growing = c.request.Streams, slices.Contains(builtIn, r.function)
	for {
		field, err := fields.Next()
		if err != nil {
			return nil, err
		}
		if field.Tag == chain.End {
			break
		}
		if err := r.readField(field); err != nil {
			return nil, err
		}
	}
	if failure := r.outcome.failure(); failure != nil {
		failure.Function = r.function.Name
		return nil, failure
	}
	if err := r.outcome.checkStatus(); err != nil {
		return nil, err
	}
	if err := r.deliverSent(); err != nil {
		return nil, err
	}
	if err := r.checkComplete(c.ToProgram); err != nil {
		return nil, err
	}
	return r.values, nil
}

type replyReader struct {
	*parameterReader
	sent      []*sentTable
	outcome   outcome
	announced map[string]bool
}

func (r *replyReader) readField(field chain.Field) error {
	switch field.Tag {
	case chain.Wanted:
		r.announced[codec.Text(field.Value)] = true
		return nil
	case chain.TableName:
		p, _, err := r.readHeading(codec.Text(field.Value))
		if err != nil {
			return err
		}
		return r.readTable(p)
	case chain.EditsStart, chain.EditsEnd, chain.DeleteRow, chain.ChangeRow, chain.ReplaceTable:
		return r.edit(field)
	}
	r.outcome.note(field)
	return r.read(field)
}

func (r *replyReader) readTable(p *rfc.Parameter) error {
	receive, err := r.receiver(p)
	if err != nil {
		return err
	}
	return r.readRows(p, receive)
}

// checkComplete keeps a parameter that went missing from passing for an empty one.
func (r *replyReader) checkComplete(tablesOptional bool) error {
	for i := range r.function.Parameters {
		p := &r.function.Parameters[i]
		if p.Direction == rfc.Import || r.arrived[p.Name] {
			continue
		}
		// An older release lacks some exports of a built-in interface, and an optional changing
		// parameter that was not sent has nothing to return.
		excused := (r.growing && p.Direction == rfc.Export) || (p.Direction == rfc.Changing && p.Optional && p.Type.Deep()) ||
			(tablesOptional && p.Direction == rfc.Tables)
		if !excused || r.announced[p.Name] || r.streams[p.Name] != nil {
			return ni.Malformed("the reply lacks parameter %s", p.Name)
		}
		r.values[p.Name] = p.Type.Initial()
	}
	return nil
}

// DeclineCallback reads a call that ABAP makes back to its caller, and returns the answer that
// there is no such function. The original call then goes on.
func DeclineCallback(fields *chain.Reader) ([]byte, error) {
	if err := fields.Skip(); err != nil {
		return nil, err
	}
	var answer bytes.Buffer
	w := chain.NewWriter(&answer)
	w.Put(chain.ReplyStart, nil)
	WriteFailure(w, &rfc.Error{Failure: rfc.Exception, Key: "FU_NOT_FOUND"}, codec.Units)
	err := w.End()
	return answer.Bytes(), err
}
