package saprows

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/intake"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sink/outbox"
)

// The names of the options that these destinations share.
const (
	AmountsOption = "amounts"
	RowsOption    = "batch_rows"
)

// Amounts declares which form of amounts an interface takes.
func Amounts(usual batch.Amount, help string) connector.Option {
	return connector.Option{Name: AmountsOption, Label: "Amounts that it takes", Type: connector.ChoiceOption, Advanced: true,
		Default: string(usual), Choices: []string{string(batch.Stored), string(batch.Business)}, Help: "stored takes 100 JPY as 1.00, and business as 100. " + help}
}

// TakesBusiness reports whether the option [Amounts] says that nothing is to be shifted.
func TakesBusiness(target connector.Target) bool {
	return target.Options[AmountsOption] == string(batch.Business)
}

// Internal declares the fields whose values need no conversion routine.
var Internal = connector.Option{Name: "internal_fields", Label: "Fields given in internal form", Type: connector.TextOption, Advanced: true,
	Help: "Fields with a conversion routine other than ALPHA, separated by commas, whose values are already as SAP stores them."}

// InternalFields returns the names in the option [Internal].
func InternalFields(target connector.Target) []string {
	return strings.FieldsFunc(target.Options[Internal.Name], func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
}

// CallOptions returns the options of every [Table]. usualRows is empty where rows may belong together.
func CallOptions(usualRows, help string) []connector.Option {
	return []connector.Option{
		{Name: RowsOption, Label: "Rows per call", Type: connector.IntOption, Default: usualRows, Min: 1, Max: 100_000, Advanced: usualRows != "",
			Help: help + "Over native RFC a call also stays below 200 KB."},
		{Name: "deletes", Label: "Deletes of a delta", Type: connector.ChoiceOption, Default: "send", Choices: []string{"send", "skip"}, Advanced: true,
			Help: "send fails the run where the destination cannot take a delete."},
		Internal,
	}
}

const (
	// nativeBytes is below the longest request that a real gateway is known to take.
	nativeBytes = 200_000
	soapBytes   = 4 << 20
	// rowFraming is what native RFC puts around a row.
	rowFraming = 8
)

// Table is a function's table parameter as a destination.
type Table struct {
	intake.Target
	Function  *rfc.Function
	Parameter *rfc.Parameter
	// Input holds the other parameters of each call.
	Input abap.Struct

	system *sapsystem.System
	target connector.Target
}

// FindTable returns the named table that a function takes. With no name it must take only one.
func FindTable(ctx context.Context, system *sapsystem.System, reader *readtable.Reader, target connector.Target, function *rfc.Function, name string) (*Table, error) {
	t := &Table{Function: function, system: system, target: target}
	var names []string
	name = strings.ToUpper(strings.TrimSpace(name))
	for i, p := range function.Parameters {
		if p.Direction == rfc.Export || p.Type.Kind != abap.TableOf || p.Type.Row.Kind != abap.Structure || p.HoldsMessages() {
			continue
		}
		if names = append(names, p.Name); p.Name == name || name == "" {
			t.Parameter = &function.Parameters[i]
		}
	}
	switch {
	case len(names) == 0:
		return nil, connector.Invalid("%s takes no table of rows", function.Name)
	case t.Parameter == nil:
		return nil, connector.Invalid("%s takes no table %s (it takes %s)", function.Name, name, strings.Join(names, ", "))
	case name == "" && len(names) > 1:
		return nil, connector.Invalid("%s takes the tables %s: name one in the destination's option table", function.Name, strings.Join(names, ", "))
	}
	row := t.Parameter.Type.Row
	fields := slices.DeleteFunc(slices.Clone(row.Fields), func(f abap.Field) bool { return !f.Type.Kind.Elementary() })
	for i := range fields {
		// What the function does with a key is its own affair.
		fields[i].Key = false
	}
	t.Target = intake.Target{Name: target.Object.Name, Description: function.Text, Fields: intake.FieldsOf(row.Name, fields), Business: TakesBusiness(target), Internal: InternalFields(target)}
	return t, t.LoadRules(ctx, reader)
}

// Convert plans the conversion of mapped rows.
func (t *Table) Convert(schema *batch.Schema) (*intake.Plan, error) {
	if err := CheckChanges(t.target.Object, schema); err != nil {
		return nil, err
	}
	return t.Plan(schema)
}

// Packer cuts rows into calls. mode is as [Layout.Mode].
func (t *Table) Packer(plan *intake.Plan, schema *batch.Schema, mode string, add outbox.AddFunc) outbox.Packer {
	layout := Layout{
		Object: t.target.Object, Plan: plan, Mode: mode, SkipDeletes: t.target.Options["deletes"] == "skip",
		MostRows: t.target.Options.Int(RowsOption), MostBytes: soapBytes,
	}
	if t.system.RFC().Stateful() {
		layout.MostBytes, layout.RowBytes = nativeBytes, t.Parameter.Type.Row.Size()+rowFraming
	}
	return NewPacker(layout, schema, add)
}

// NeverRan reports whether a call failed before the function began.
func NeverRan(err error) bool {
	key := rfc.KeyOf(err)
	return rfc.Is(err, rfc.Invalid) || key == "RFC_NO_AUTHORITY" || key == "CALL_FUNCTION_NOT_FOUND"
}

// Blame makes an error of SAP's the destination's. It leaves nil alone.
func Blame(err error) error {
	if err == nil {
		return nil
	}
	failure := connector.Explain(err, connector.InDestination)
	if failure.Origin == connector.InSource {
		failure.Origin = connector.InDestination
	}
	return failure
}

// Open returns the destination for a receiver in SAP, if the connection allows writing.
func Open(ctx context.Context, system *sapsystem.System, request connector.WriteRequest, receiver outbox.Receiver, where string) (connector.Destination, error) {
	if err := system.CheckWrite(); err != nil {
		return nil, err
	}
	return outbox.Open(ctx, request, outbox.Config{WorkDir: system.WorkDir(), System: system.Place(), Receiver: receiver, Where: where})
}
