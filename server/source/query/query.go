// Package query reads the first list of an SAP Query (transaction SQ01).
package query

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/source/table"
)

const (
	kindName        = "query"
	variantOption   = "variant"
	selectionOption = "selection"
	globalPrefix    = "GLOBAL."
)

// Kind declares the source.
var Kind = connector.SourceKind{
	System: sapsystem.Name, Kind: kindName, Title: "SAP Queries",
	Options: append([]connector.Option{
		{Name: variantOption, Label: "Variant", Type: connector.TextOption, Help: "A saved variant of the selection screen."},
		{Name: selectionOption, Label: "Selection", Type: connector.LongTextOption,
			Help: `Values for the selection screen as JSON, in SAP's internal form: {"CARRID": [{"low": "LH"}]}. A range can also have sign, option and high.`},
	}, table.AmountOptions...),
	New: func(system connector.System) connector.Source {
		return &source{client: system.(*sapsystem.System).RFC(), tables: table.NewTables(system)}
	},
}

type source struct {
	client *rfc.Client
	tables *table.Tables
}

// address is where a query lies. Its name is GROUP.QUERY, after GLOBAL. in the global area.
type address struct {
	global       bool
	group, query string
}

func parseName(name string) (address, error) {
	name = strings.ToUpper(name)
	global := strings.Count(name, ".") == 2 && strings.HasPrefix(name, globalPrefix)
	if global {
		name = name[len(globalPrefix):]
	}
	group, query, _ := strings.Cut(name, ".")
	if group == "" || query == "" {
		refusal := connector.Invalid("there is no query %s: its name is USERGROUP.QUERY, or GLOBAL.USERGROUP.QUERY in the global area", name)
		refusal.NotFound = true
		return address{}, refusal
	}
	return address{global, group, query}, nil
}

func (a address) entry(text string) connector.Entry {
	name, class := a.group+"."+a.query, "SAP Query"
	if a.global {
		name, class = globalPrefix+name, "Global SAP Query"
	}
	return connector.Entry{Object: connector.Object{Kind: kindName, Name: name}, Description: text, Class: class}
}

func (a address) workspace() abap.Scalar {
	if a.global {
		return "X"
	}
	return ""
}

func (a address) input() abap.Struct {
	return abap.Struct{"WORKSPACE": a.workspace(), "USERGROUP": abap.Scalar(a.group), "QUERY": abap.Scalar(a.query)}
}

func (s *source) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	wanted, err := connector.Pattern(strings.ToValidUTF8(pattern, "?"))
	if err != nil {
		return err
	}
	for _, area := range []address{{}, {global: true}} {
		found, err := s.client.Read(ctx, "RSAQ_REMOTE_QUERY_CATALOG",
			abap.Struct{"WORKSPACE": area.workspace(), "GENERIC_USERGROUP": abap.Scalar("*"), "GENERIC_QUERYNAME": abap.Scalar("*")})
		if err != nil {
			return err
		}
		for _, row := range found.Rows("QUERYCATALOG") {
			entry := address{area.global, row.Text("NUM"), row.Text("QUERY")}.entry(row.Text("QTEXT"))
			if !wanted.MatchString(entry.Object.Name) {
				continue
			}
			if err := yield(entry); err != nil {
				return err
			}
		}
	}
	return nil
}

// definition is a query's list and its selection screen.
type definition struct {
	address
	table.Object
	screen []abap.Struct
}

func (s *source) find(ctx context.Context, object connector.Object) (*definition, error) {
	at, err := parseName(object.Name)
	if err != nil {
		return nil, err
	}
	described, err := s.client.Read(ctx, "RSAQ_REMOTE_QUERY_FIELDLIST", at.input())
	if key := rfc.KeyOf(err); key == "NO_QUERY" || key == "NO_USERGROUP" {
		return nil, &connector.Error{Origin: connector.InSource, NotFound: true, Err: fmt.Errorf("there is no %s: %w", object, err)}
	} else if err != nil {
		return nil, err
	}
	d := &definition{address: at, Object: table.Object{Entry: at.entry(""), MaybeShifted: true}}
	for _, field := range described.Rows("SEL_FIELDS") {
		// The others steer where the list goes.
		if !strings.HasPrefix(field.Text("SPNAME"), "%") {
			d.screen = append(d.screen, field)
		}
	}
	d.Table, err = listOf(d.Entry.Object.Name, described.Rows("FIELDS"))
	return d, err
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	d, err := s.find(ctx, subject.Object)
	if err != nil {
		return nil, err
	}
	description := &connector.Description{Entry: d.Entry}
	for _, field := range d.screen {
		description.Properties = append(description.Properties, api.Property{
			Name: "Selection " + field.Text("SPNAME"), Value: cmp.Or(field.Text("FNAME"), field.Text("FTEXT"))})
	}
	description.Schema, err = s.tables.Schema(ctx, &d.Object, subject)
	return description, err
}

// A query stops without a word when it has used up its database accesses, so a run gets more than
// it can use. SAP refuses to run one with no limit and no selection, and overflows on the highest integer.
const (
	previewAccesses = 1000
	runAccesses     = 1_000_000_000
)

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	d, err := s.find(ctx, request.Object)
	if err != nil {
		return nil, err
	}
	input, variant := d.input(), strings.ToUpper(strings.TrimSpace(request.Options[variantOption]))
	if input["SELECTION_TABLE"], err = d.selection(request.Options[selectionOption], variant != ""); err != nil {
		return nil, connector.Invalid("option %s: %w", selectionOption, err)
	}
	accesses := runAccesses
	if request.Preview {
		accesses = previewAccesses
	}
	input["VARIANT"], input["DBACC"] = abap.Scalar(variant), abap.Scalar(strconv.Itoa(accesses))
	input["SKIP_SELSCREEN"], input["DATA_TO_MEMORY"] = abap.Scalar("X"), abap.Scalar("X")
	plan, err := s.tables.PlanProduced(ctx, &d.Object, request, func(ctx context.Context, yield rfc.RowFunc) error {
		return s.run(ctx, d, input, yield)
	})
	if err == nil && request.Preview {
		plan.Notes = append(plan.Notes, fmt.Sprintf("A preview stops the query after %d database accesses, so rows may be missing and its totals partial. A run does not.", accesses))
	}
	return plan, err
}

func (s *source) run(ctx context.Context, d *definition, input abap.Struct, yield rfc.RowFunc) error {
	function, err := s.client.Function(ctx, "RSAQ_REMOTE_QUERY_CALL")
	if err != nil {
		return err
	}
	data := &listReader{columns: len(d.Table.Fields), yield: yield}
	output, err := s.client.Call(ctx, &rfc.Request{Function: function, Input: input, ReadOnly: true, Streams: map[string]rfc.RowFunc{
		"LDATA": func(cells [][]byte) error { return data.line(cells[0]) },
	}})
	switch {
	case rfc.KeyOf(err) == "NO_DATA_SELECTED":
		return nil
	case err != nil:
		return err
	case len(data.cells) > 0:
		return fmt.Errorf("the list of %s ends in the middle of a row", d.Entry.Object)
	}
	return checkLayout(d.Table, output.Rows("LISTDESC"))
}
