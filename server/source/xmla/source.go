// Package xmla reads the cubes of BW, Analysis Services and Mondrian, flattened into rows.
package xmla

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/sapsystem"
)

const (
	kindName = "xmla"
	bwPath   = "/sap/bw/xml/soap/xmla"

	dimensionsOption = "dimensions"
	measuresOption   = "measures"
	membersOption    = "members"
	variablesOption  = "variables"
	totalsOption     = "check_totals"
	pageOption       = "page_rows"
	captionChoice    = "caption"
)

var options = []connector.Option{
	{Name: dimensionsOption, Label: "Dimensions", Type: connector.TextOption, Defining: true,
		Help: "The dimensions to break the cube down by, separated by commas. The server aggregates over the others. Default: all."},
	{Name: measuresOption, Label: "Measures", Type: connector.TextOption, Defining: true, Help: "The measures to read, separated by commas. Default: all."},
	{Name: membersOption, Label: "Show members by", Type: connector.ChoiceOption, Default: "key", Choices: []string{"key", captionChoice}, Defining: true, Advanced: true,
		Help: "Captions read better, but two members can share one."},
	{Name: totalsOption, Label: "Check totals", Type: connector.BoolOption, Default: "true", Advanced: true,
		Help: "Fails unless each summed measure adds up to the cube's own total."},
	{Name: pageOption, Label: "Rows per request", Type: connector.IntOption, Default: "10000", Min: 1, Max: 100_000, Advanced: true,
		Help: "What a page should hold. Lower it if the server runs out of memory or time."},
}

// Kind declares the source for XMLA connections.
var Kind = connector.SourceKind{
	System: systemName, Kind: kindName, Title: "OLAP cubes", Options: options,
	New: func(system connector.System) connector.Source { return source{client: system.(*server).client} },
}

// BWKind declares it for SAP connections.
var BWKind = connector.SourceKind{
	System: sapsystem.Name, Kind: kindName, Title: "OLAP cubes and queries",
	Options: append(slices.Clone(options), connector.Option{Name: variablesOption, Label: "Variables", Type: connector.LongTextOption, Defining: true, Advanced: true,
		Help: "Values for a query's variables, one to a line: ZYEAR = 2026, or ZDAY = 20260101..20260131."}),
	New: func(system connector.System) connector.Source {
		sap := system.(*sapsystem.System)
		return source{unreachable: !sap.HasWeb(), client: &client{bw: true,
			post: func(ctx context.Context, header http.Header, body []byte, read func(*http.Response) error) error {
				return sap.Ask(ctx, bwPath, header, body, read)
			}}}
	},
}

type source struct {
	*client
	// unreachable marks an SAP connection without HTTP.
	unreachable bool
}

// List finds no cubes, rather than an error, in an SAP system that does not offer XMLA.
func (s source) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	matcher, err := connector.Pattern(pattern)
	if err != nil || s.unreachable {
		return err
	}
	cubes, err := s.allCubes(ctx)
	if _, absent := errors.AsType[noService](err); absent && s.bw {
		return nil
	}
	for _, c := range cubes {
		if entry := entryOf(c); err == nil && matcher.MatchString(entry.Object.Name) {
			err = yield(entry)
		}
	}
	return err
}

// allCubes asks BW once, since it has a catalog for each provider. Other servers answer for one catalog at a time.
func (s source) allCubes(ctx context.Context) ([]row, error) {
	if s.bw {
		return s.discover(ctx, "MDSCHEMA_CUBES", "", "")
	}
	return s.cubes(ctx, func(string) bool { return true })
}

func entryOf(c row) connector.Entry {
	return connector.Entry{
		Object: connector.Object{Kind: kindName, Name: objectName(c.Catalog, c.Cube)}, Description: c.Description, Path: []connector.Folder{{Name: c.Catalog}},
	}
}

func (s source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	c, err := s.findCube(ctx, subject)
	if err != nil {
		return nil, err
	}
	return &connector.Description{Entry: entryOf(c.row), Schema: c.schema, Properties: []api.Property{
		{Name: "Catalog", Value: c.Catalog}, {Name: "Dimensions", Value: strconv.Itoa(len(c.dimensions))}, {Name: "Measures", Value: strconv.Itoa(len(c.measures))},
	}}, nil
}

// Plan reads every dimension whatever the columns, since leaving one out would aggregate the rows.
func (s source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	if request.Delta {
		return nil, connector.Invalid("%s does not report its own changes: choose a delta method", request.Object)
	}
	c, err := s.findCube(ctx, request.Subject)
	if err != nil {
		return nil, err
	}
	plan := &connector.Plan{Schema: c.schema, Residual: request.Where}
	checkTotals := request.Options.Bool(totalsOption) && !request.Preview
	if checkTotals && !c.totalled {
		plan.Notes = append(plan.Notes, "A dimension does not default to all its members, so the rows cannot be checked against the cube's totals.")
	}
	plan.Read = func(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
		r := reading{cube: c, client: s.client, out: out, pageRows: min(request.Options.Int(pageOption), max(1, pageCells/len(c.measures)))}
		if request.Limit > 0 && request.Where == nil {
			r.limit, r.pageRows = request.Limit, int(min(request.Limit, int64(r.pageRows)))
		}
		return connector.ReadResult{}, r.read(ctx, checkTotals)
	}
	return plan, nil
}

// pageCells keeps a page of many measures well below the size of the largest reply.
const pageCells = 100_000
