// Package bapi sends rows to a table parameter of any function or BAPI, and commits each call on the
// connection that made it.
package bapi

import (
	"context"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/intake"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sap/serial"
	"github.com/spile-hq/spile/server/sink/saprows"
)

const commitsItself = "self"

// Kind declares the destination.
var Kind = connector.SinkKind{
	System: sapsystem.Name, Kind: "function", Title: "Function or BAPI", Writes: []connector.WriteMode{connector.Append},
	Options: append([]connector.Option{
		{Name: "table", Label: "Table", Type: connector.TextOption, Help: "The table parameter that takes the rows. Needed if there are several besides the messages."},
		{Name: "parameters", Label: "Parameters", Type: connector.LongTextOption,
			Help: `The other parameters of every call, as a JSON object. It is stored as it is, so put no secret in it.`},
		{Name: "commit", Label: "Commit", Type: connector.ChoiceOption, Default: "separate", Choices: []string{"separate", commitsItself},
			Help: "separate calls BAPI_TRANSACTION_COMMIT after each call, and needs native RFC. Choose self only for a function that commits by itself."},
		saprows.Amounts("", "It concerns fields of type CURR, and is needed for a BAPI that has one. Other functions take stored amounts."),
	}, saprows.CallOptions("", "Set it if each row stands for itself. Without it all rows go in one call, as the lines of a document must. ")...),
	New: func(system connector.System) connector.Sink {
		sap := system.(*sapsystem.System)
		return &sink{system: sap, reader: readtable.New(sap.RFC())}
	},
}

type sink struct {
	system *sapsystem.System
	reader *readtable.Reader
}

var (
	_ connector.Fixed  = (*sink)(nil)
	_ connector.Strict = (*sink)(nil)
)

func (s *sink) find(ctx context.Context, target connector.Target) (*saprows.Table, error) {
	if err := s.system.CheckFunction(target.Object.Name); err != nil {
		return nil, err
	}
	function, err := s.system.RFC().Function(ctx, target.Object.Name)
	if err != nil {
		return nil, saprows.Blame(err)
	}
	table, err := saprows.FindTable(ctx, s.system, s.reader, target, function, target.Options["table"])
	if err != nil {
		return nil, saprows.Blame(err)
	}
	if table.Input, err = serial.ParseInput(function, []byte(target.Options["parameters"])); err != nil {
		return nil, connector.Invalid("option parameters: %w", err)
	}
	if _, given := table.Input[table.Parameter.Name]; given {
		return nil, connector.Invalid("option parameters: %s is the table that takes the rows", table.Parameter.Name)
	}
	return table, nil
}

func (s *sink) Fields(ctx context.Context, target connector.Target) (*batch.Schema, error) {
	table, err := s.find(ctx, target)
	if err != nil {
		return nil, err
	}
	return table.Schema()
}

func (s *sink) Converter(ctx context.Context, target connector.Target, schema *batch.Schema) (connector.Converter, error) {
	table, err := s.find(ctx, target)
	if err != nil {
		return nil, err
	}
	return planFor(table, target, schema)
}

func planFor(table *saprows.Table, target connector.Target, schema *batch.Schema) (*intake.Plan, error) {
	plan, err := table.Convert(schema)
	if err != nil {
		return nil, err
	}
	// A BAPI should take business amounts, and a CURR field should hold stored ones.
	amount := slices.IndexFunc(plan.Fields, func(f *intake.Field) bool { return f.Type.DataType == "CURR" })
	if amount >= 0 && strings.Contains(table.Function.Name, "BAPI") && target.Options[saprows.AmountsOption] == "" {
		refusal := connector.Invalid("SAP does not tell whether %s takes 100 JPY in field %s as 100 or as 1.00", table.Function.Name, plan.Fields[amount].Name)
		refusal.Advice = "Look at the function, and set the destination's option amounts to business or stored."
		return nil, refusal
	}
	return plan, nil
}

func (s *sink) Open(ctx context.Context, request connector.WriteRequest) (connector.Destination, error) {
	if request.Options["commit"] != commitsItself && !s.system.RFC().Stateful() {
		refusal := connector.Invalid("over SOAP each call is its own unit of work, so a commit would report success and store nothing")
		refusal.Advice = "Use a native connection (sap://). If the function commits by itself, set the destination's option commit to self."
		return nil, refusal
	}
	return saprows.Open(ctx, s.system, request, &receiver{sink: s, target: request.Target}, "SAP for the rows that the run's log names")
}
