// Package datasource sends rows to a Web Service DataSource of BW 7.x or 3.x, through its generated
// function. BW notices no repeat and cannot be asked, so delivery is at least once.
package datasource

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/intake"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sink/saprows"
)

const (
	kindName       = "datasource"
	functionOption = "function"
	// nameParameter is what the function of BW 3.x takes besides the rows.
	nameParameter = "DATASOURCE"
	maxFunction   = 30
)

// Kind declares the destination.
var Kind = connector.SinkKind{
	System: sapsystem.Name, Kind: kindName, Title: "Web Service DataSources", Writes: []connector.WriteMode{connector.Append},
	Options: append([]connector.Option{
		{Name: functionOption, Label: "Generated function", Type: connector.TextOption, Advanced: true,
			Help: "As the DataSource's tab Extraction shows it. Needed unless it is /BIC/CQ<name>00001000 or /BIC/QI6A<name>_RFC."},
		saprows.Amounts(batch.Stored, "Choose business if the DataSource gives its amounts the format External."),
	}, saprows.CallOptions("1000", "")...),
	List: list,
	New: func(system connector.System) connector.Sink {
		sap := system.(*sapsystem.System)
		return &sink{system: sap, reader: readtable.New(sap.RFC())}
	},
}

// usualNames are the generated functions of BW 7.x and 3.x.
var usualNames = []string{"/BIC/CQ%s00001000", "/BIC/QI6A%s_RFC"}

func list(ctx context.Context, system connector.System, yield func(connector.Entry) error) error {
	for _, usual := range usualNames {
		found, err := system.(*sapsystem.System).RFC().Read(ctx, "RFC_FUNCTION_SEARCH", abap.Struct{"FUNCNAME": abap.Scalar(fmt.Sprintf(usual, "*"))})
		if err != nil && rfc.KeyOf(err) != "NO_FUNCTION_FOUND" {
			return err
		}
		generated := regexp.MustCompile("^" + fmt.Sprintf(usual, "(.+)") + "$")
		for _, row := range found.Rows("FUNCTIONS") {
			name := generated.FindStringSubmatch(row.Text("FUNCNAME"))
			if name == nil {
				continue
			}
			if err := yield(connector.Entry{Object: connector.Object{Kind: kindName, Name: name[1]}, Description: row.Text("STEXT"), Class: "Web Service DataSource"}); err != nil {
				return err
			}
		}
	}
	return nil
}

type sink struct {
	system *sapsystem.System
	reader *readtable.Reader
}

var (
	_ connector.Fixed  = (*sink)(nil)
	_ connector.Strict = (*sink)(nil)
)

func (s *sink) function(ctx context.Context, target connector.Target) (*rfc.Function, error) {
	if name := target.Options[functionOption]; name != "" {
		if err := s.system.CheckFunction(name); err != nil {
			return nil, err
		}
		return s.system.RFC().Function(ctx, name)
	}
	for _, usual := range usualNames {
		if name := fmt.Sprintf(usual, strings.ToUpper(target.Object.Name)); len(name) <= maxFunction {
			if function, err := s.system.RFC().Function(ctx, name); rfc.KeyOf(err) != "FU_NOT_FOUND" {
				return function, err
			}
		}
	}
	return nil, &connector.Error{
		Origin: connector.InSettings, NotFound: true, Err: fmt.Errorf("no function of a Web Service DataSource %s was found", target.Object.Name),
		Advice: "Activate the DataSource, and put the function from its tab Extraction into the destination's option function. BW/4HANA has no such DataSources.",
	}
}

func (s *sink) find(ctx context.Context, target connector.Target) (*saprows.Table, error) {
	function, err := s.function(ctx, target)
	if err != nil {
		return nil, saprows.Blame(err)
	}
	table, err := saprows.FindTable(ctx, s.system, s.reader, target, function, "DATA")
	if err != nil {
		return nil, saprows.Blame(err)
	}
	if function.Parameter(nameParameter) != nil {
		table.Input = abap.Struct{nameParameter: abap.Scalar(strings.ToUpper(target.Object.Name))}
	}
	return table, nil
}

// modeOf returns the field that can mark a delete, unless the pipeline fills it itself.
func modeOf(table *saprows.Table, schema *batch.Schema) string {
	at := slices.IndexFunc(table.Fields, func(f intake.Field) bool {
		return f.Name == bw.RecordModeField || f.Name == "ROCANCEL" || f.DataElement == "RODMUPDMOD"
	})
	if at < 0 || schema.Index(table.Fields[at].Name) >= 0 {
		return ""
	}
	return table.Fields[at].Name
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
	return table.Convert(schema)
}

func (s *sink) Open(ctx context.Context, request connector.WriteRequest) (connector.Destination, error) {
	return saprows.Open(ctx, s.system, request, &receiver{sink: s, target: request.Target}, "the DataSource's PSA")
}
