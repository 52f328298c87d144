// Package adso loads an advanced DataStore object through BW/4HANA's write interface: one request for
// each batch, read back before it is closed, and then one activation through a process chain.
package adso

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/chain"
	"github.com/spile-hq/spile/server/sap/intake"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sink/saprows"
)

const (
	chainOption   = "chain"
	timeoutOption = "activation_timeout"
)

// Kind declares the destination.
var Kind = connector.SinkKind{
	System: sapsystem.Name, Kind: "dso", Title: "aDSO, by its write interface", Writes: []connector.WriteMode{connector.Merge, connector.Append},
	Options: []connector.Option{
		{Name: chainOption, Label: "Activating chain", Type: connector.TextOption,
			Help: "The process chain that activates the aDSO. It is started after each load, and needed unless the rows count without activation."},
		{Name: saprows.RowsOption, Label: "Rows per request", Type: connector.IntOption, Default: "50000", Min: 1, Max: 1_000_000, Advanced: true,
			Help: "A request also stays below 16 MB."},
		{Name: timeoutOption, Label: "Longest wait for the chain", Type: connector.DurationOption, Default: "2h", Advanced: true,
			Help: "After that the pipeline pauses, and the chain goes on."},
		saprows.Amounts(batch.Stored, "Choose business only if reading back shows that this system shifts amounts itself."),
		saprows.Internal,
	},
	Check: func(target connector.Target) (err error) {
		if target.Options.Duration(timeoutOption) <= 0 {
			return connector.Invalid("option %s must be more than zero", timeoutOption)
		}
		if name := target.Options[chainOption]; name != "" {
			_, err = chain.CheckName(name)
		}
		return err
	},
	New: func(system connector.System) connector.Sink {
		sap := system.(*sapsystem.System)
		reader := readtable.New(sap.RFC())
		return &sink{system: sap, reader: reader, catalog: bw.NewCatalog(sap.RFC(), reader, sap.Language()), chains: chain.New(sap.RFC(), sap.Language())}
	},
}

type sink struct {
	system  *sapsystem.System
	reader  *readtable.Reader
	catalog *bw.Catalog
	chains  *chain.Client
}

var (
	_ connector.Fixed  = (*sink)(nil)
	_ connector.Strict = (*sink)(nil)
)

// object is an aDSO with the fields that a pipeline can fill.
type object struct {
	dso     bw.DSO
	inbound *readtable.Table
	intake.Target
}

// activates reports whether rows count only once they are in the active table.
func (o *object) activates() bool { return o.dso.Model != bw.InboundOnly && o.dso.Model != bw.CubeLike }

func (s *sink) find(ctx context.Context, target connector.Target) (_ *object, err error) {
	defer func() { err = saprows.Blame(err) }()
	dso, err := s.catalog.DSO(ctx, target.Object.Name)
	if err != nil {
		return nil, err
	}
	name, derivable := dso.TableName("1")
	switch {
	case !dso.Advanced:
		return nil, connector.Invalid("%s is a classic DSO, which has no write interface: load it through a Web Service DataSource", dso.Name)
	case dso.Model == bw.DirectUpdate:
		return nil, connector.Invalid("%s is for direct update, and the write interface needs an inbound table", dso.Name)
	case !derivable:
		return nil, connector.Invalid("the namespace of %s has table names of its own, so a load could not be confirmed", dso.Name)
	}
	o := &object{dso: dso}
	if o.inbound, err = s.reader.Table(ctx, name); err != nil {
		return nil, err
	}
	infoObjects, err := s.catalog.Fields(ctx, dso, o.inbound, s.system.MaxCalls())
	if err != nil {
		return nil, err
	}
	fields := slices.DeleteFunc(slices.Clone(o.inbound.Fields), func(f abap.Field) bool { return f.Key || f.Name == bw.RecordModeField })
	if err := s.markKey(ctx, o, fields); err != nil {
		return nil, err
	}
	o.Target = intake.Target{Name: dso.Name, Description: dso.Text, Fields: intake.FieldsOf(name, fields), Business: saprows.TakesBusiness(target), Internal: saprows.InternalFields(target)}
	for i := range o.Fields {
		adopt(&o.Fields[i], infoObjects)
	}
	return o, o.LoadRules(ctx, s.reader)
}

// markKey takes the key from the active table. That of the inbound table is technical.
func (s *sink) markKey(ctx context.Context, o *object, fields []abap.Field) error {
	if !o.activates() {
		return nil
	}
	name, _ := o.dso.TableName("2")
	active, err := s.reader.Table(ctx, name)
	if err != nil {
		return err
	}
	for i := range fields {
		if field := active.Field(fields[i].Name); field != nil {
			fields[i].Key = field.Key
		}
	}
	return nil
}

func adopt(field *intake.Field, infoObjects map[string]*bw.InfoObject) {
	own := infoObjects[field.Name]
	if field.Adopt(own); own == nil {
		return
	}
	field.Text = own.Text
	for column, other := range infoObjects {
		if other.Name == own.Unit && field.Type.DataType == "CURR" {
			field.Currency = column
		}
	}
}

func (o *object) plan(target connector.Target, schema *batch.Schema) (*intake.Plan, error) {
	if err := saprows.CheckChanges(target.Object, schema); err != nil {
		return nil, err
	}
	if target.Write == connector.Merge && !o.activates() {
		return nil, connector.Invalid("%s (%s) keeps every row that it is sent: set write to append", o.dso.Name, strings.ToLower(string(o.dso.Model)))
	}
	return o.Plan(schema)
}

func (s *sink) Fields(ctx context.Context, target connector.Target) (*batch.Schema, error) {
	o, err := s.find(ctx, target)
	if err != nil {
		return nil, err
	}
	return o.Schema()
}

func (s *sink) Converter(ctx context.Context, target connector.Target, schema *batch.Schema) (connector.Converter, error) {
	o, err := s.find(ctx, target)
	if err != nil {
		return nil, err
	}
	return o.plan(target, schema)
}

func (s *sink) Open(ctx context.Context, request connector.WriteRequest) (connector.Destination, error) {
	r := &receiver{sink: s, target: request.Target, store: s.system.WriteInterface(strings.ToUpper(request.Object.Name))}
	return saprows.Open(ctx, s.system, request, r, fmt.Sprintf("the requests of %s in the BW/4HANA cockpit", request.Object.Name))
}
