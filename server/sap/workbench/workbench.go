// Package workbench runs a call that a person asked for, within what the connection allows.
package workbench

import (
	"context"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sap/serial"
)

const (
	commitFunction   = "BAPI_TRANSACTION_COMMIT"
	rollbackFunction = "BAPI_TRANSACTION_ROLLBACK"
)

// MaxCells is the most table cells that a call may return, since its result is held in memory.
const MaxCells = 500_000

// Result is a call that was sent.
type Result struct {
	serial.Call
	// Messages are all that the function and the commit returned.
	Messages    []rfc.Message
	Transaction api.Transaction
}

// SystemOf returns the SAP system behind a link.
func SystemOf(link *connector.Link) (*sapsystem.System, error) {
	system, ok := link.System.(*sapsystem.System)
	if !ok {
		return nil, connector.Invalid("only SAP connections have functions")
	}
	return system, nil
}

// CheckFinish refuses a way of ending a call that the connection forbids or cannot honour.
func CheckFinish(system *sapsystem.System, finish api.Finish) error {
	switch finish {
	case "":
		return nil
	case api.Commit:
		if err := system.CheckWrite(); err != nil {
			return err
		}
	case api.Rollback:
	default:
		return connector.Invalid("a call is finished with commit or rollback, not %q", finish)
	}
	if system.RFC().Stateful() {
		return nil
	}
	return &connector.Error{Origin: connector.InSettings, Advice: "Use a native connection (sap://).",
		Err: fmt.Errorf("over SOAP each call is its own unit of work, so a %s would report success and do nothing", finish)}
}

// Run calls a function once, with parameters in JSON as [serial.ParseInput] reads them. An error
// message in RETURN is an error. The result is nil only if nothing was sent.
func Run(ctx context.Context, system *sapsystem.System, name string, parameters []byte, finish api.Finish) (*Result, error) {
	if err := system.CheckCall(name); err != nil {
		return nil, err
	}
	if err := CheckFinish(system, finish); err != nil {
		return nil, err
	}
	function, err := system.RFC().Function(ctx, name)
	if err != nil {
		return nil, err
	}
	if function.Name == commitFunction || function.Name == rollbackFunction {
		return nil, connector.Invalid("%s on its own reports success and does nothing; ask for a commit or rollback with the call that writes", function.Name)
	}
	r := &Result{Call: serial.Call{Function: function}, Transaction: api.NotCommitted}
	if r.Input, err = serial.ParseInput(function, parameters); err != nil {
		return nil, system.Explain(err)
	}
	if finish == "" {
		return r, r.failed(system, r.call(ctx, system.RFC()))
	}
	ending := map[api.Finish]string{api.Commit: commitFunction, api.Rollback: rollbackFunction}[finish]
	// A user who may not even look it up learns so before a document number is drawn.
	end, err := system.RFC().Function(ctx, ending)
	if err != nil {
		return nil, err
	}
	session, err := system.RFC().Pin(ctx)
	if err != nil {
		return nil, err
	}
	// Closing discards whatever a failed call left behind.
	defer session.Close()
	if err := r.call(ctx, session); err != nil {
		return r, r.failed(system, err)
	}
	return r, r.failed(system, r.finish(ctx, session, end))
}

func (r *Result) call(ctx context.Context, caller rfc.Caller) (err error) {
	streams, tables, cells := map[string]rfc.RowFunc{}, map[string]abap.Table{}, 0
	for _, table := range serial.Tables(r.Function) {
		if table.Nested || table.Type.Row.Kind != abap.Structure {
			continue
		}
		tables[table.Name] = abap.Table{}
		streams[table.Name] = func(texts [][]byte) error {
			if cells += len(texts); cells > MaxCells {
				return &connector.Error{Origin: connector.InSettings, Err: fmt.Errorf("%s ran, but returns more than %d table cells", r.Function.Name, MaxCells),
					Advice: "Narrow its parameters, or extract the object function:" + r.Function.Name + ", which has no such limit."}
			}
			row := make(abap.Struct, len(texts))
			for i, text := range texts {
				row[table.Fields[i].Name] = abap.Scalar(text)
			}
			tables[table.Name] = append(tables[table.Name], row)
			return nil
		}
	}
	output, err := caller.Call(ctx, &rfc.Request{Function: r.Function, Input: r.Input, Streams: streams})
	if err != nil {
		return err
	}
	r.Output = abap.Struct{}
	for _, f := range serial.OutputType(r.Function).Fields {
		if rows, streamed := tables[f.Name]; streamed {
			r.Output[f.Name] = rows
		} else if value, returned := output[f.Name]; returned {
			r.Output[f.Name] = value
		}
	}
	r.Messages = rfc.Messages(r.Function, r.Output)
	return rfc.CheckReturn(r.Function, r.Output)
}

func (r *Result) finish(ctx context.Context, session *rfc.Session, end *rfc.Function) error {
	if end.Name == rollbackFunction {
		_, err := session.Call(ctx, &rfc.Request{Function: end})
		if err == nil {
			r.Transaction = api.RolledBack
		}
		return err
	}
	// Only a commit that waits reports a failed update.
	output, err := session.Call(ctx, &rfc.Request{Function: end, Input: abap.Struct{"WAIT": abap.Scalar("X")}})
	if err != nil {
		r.Transaction = api.CommitUnknown
		return &connector.Error{Origin: connector.Explain(err, connector.InSource).Origin, Err: fmt.Errorf("the outcome of the commit is unknown: %w", err),
			Advice: "Look in SAP whether the change is there before you call again."}
	}
	r.Messages = append(r.Messages, rfc.Messages(end, output)...)
	if err = rfc.CheckReturn(end, output); err != nil {
		r.Transaction = api.CommitFailed
		return err
	}
	r.Transaction = api.Committed
	return nil
}

// failed keeps an error with the call, and returns it explained.
func (r *Result) failed(system *sapsystem.System, err error) error {
	if err == nil {
		return nil
	}
	var fromSAP bool
	if r.Error, fromSAP = errors.AsType[*rfc.Error](err); !fromSAP {
		r.Error = &rfc.Error{Failure: rfc.Network, Function: r.Function.Name, Err: err}
	}
	explained := *connector.Explain(system.Explain(err), connector.InNetwork)
	if r.Error.Failure == rfc.Returned && r.Transaction == api.NotCommitted {
		explained.Advice = "Correct what the messages name, and call again."
	}
	return &explained
}

// Describe returns the result as the API shows it.
func (r *Result) Describe() (api.CallResult, error) {
	document, err := r.Document()
	return api.CallResult{Transaction: r.Transaction, Messages: serial.DescribeMessages(r.Messages), Call: document}, err
}
