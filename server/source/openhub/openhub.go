// Package openhub reads the requests of BW's Open Hub destinations: each finished one once, in order.
package openhub

import (
	"context"
	"slices"
	"strconv"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/openhub"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/source/table"
)

const kindName = "openhub"

// The names of the options, and the choices of routeOption.
const (
	routeOption  = "read_with"
	statusOption = "report_status"
	lockOption   = "lock_wait"
	skipOption   = "skip_requests"
	endOption    = "trust_end_time"

	autoRoute, tableRoute, apiRoute = "auto", "table", "api"
)

// shownRequests is how many of the newest requests an object's page lists.
const shownRequests = 50

var options = slices.Concat(slices.DeleteFunc(slices.Clone(table.Options), isPartOption), []connector.Option{
	{Name: routeOption, Label: "Read with", Type: connector.ChoiceOption, Default: autoRoute, Choices: []string{autoRoute, tableRoute, apiRoute}, Advanced: true,
		Help: "The table reader, or the Open Hub API. With auto, the API serves only where the SAP user may not read the destination's table."},
	table.StoredAmountsOption,
	{Name: statusOption, Label: "Report the status to BW", Type: connector.BoolOption, Default: "true", Advanced: true,
		Help: "For third-party destinations. Switch it off if another tool or pipeline answers BW."},
	{Name: lockOption, Label: "Wait for a locked request", Type: connector.DurationOption, Default: "1m", Advanced: true,
		Help: "After this the attempt ends, and the run is tried again later."},
	{Name: endOption, Label: "Trust a request's end time", Type: connector.BoolOption, Default: "false", Advanced: true,
		Help: "For a system that lists a third-party request as running until it has its status, and gives it an end time only once all rows are written."},
	{Name: skipOption, Label: "Requests to go on without", Type: connector.TextOption, Advanced: true,
		Help: "The numbers of requests that are red, overwritten or deleted, and whose rows you have dealt with."},
})

// isPartOption finds the size of a commit, which here is always one request.
func isPartOption(option connector.Option) bool { return option.Name == "part_rows" }

// Kind declares the source.
var Kind = connector.SourceKind{
	System: sapsystem.Name, Kind: kindName, Title: "Open Hub destinations", Options: options,
	New: func(system connector.System) connector.Source {
		sap, tables := system.(*sapsystem.System), table.NewTables(system)
		return &source{
			tables: tables, hub: openhub.New(sap.RFC(), tables.Reader),
			catalog: bw.NewCatalog(sap.RFC(), tables.Reader, tables.Language), maxCalls: sap.MaxCalls(),
		}
	},
}

type source struct {
	tables   *table.Tables
	hub      *openhub.Service
	catalog  *bw.Catalog
	maxCalls int
	looks    looks
}

var (
	_ connector.Detailer        = (*source)(nil)
	_ connector.FailureReporter = (*source)(nil)
	_ connector.Awaiter         = (*source)(nil)
	_ connector.Watcher         = (*source)(nil)
)

func entryOf(e openhub.Entry) connector.Entry {
	entry := connector.Entry{Object: connector.Object{Kind: kindName, Name: e.Name}, Description: e.Text, Class: "Database table"}
	if e.ThirdParty() {
		entry.Class = "Third-party tool"
	}
	return entry
}

func (s *source) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	matcher, err := connector.Pattern(pattern)
	if err != nil {
		return err
	}
	entries, err := s.hub.List(ctx)
	for _, entry := range entries {
		if err == nil && entry.HasTable() && matcher.MatchString(entry.Name) {
			err = yield(entryOf(entry))
		}
	}
	return err
}

func (s *source) find(ctx context.Context, name string) (*openhub.Destination, *table.Object, error) {
	d, err := s.hub.Destination(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	// Its columns are typed as those of an advanced DataStore object are.
	infoObjects, err := s.catalog.Fields(ctx, bw.DSO{Advanced: true}, d.Table, s.maxCalls)
	return d, &table.Object{Entry: entryOf(d.Entry), Table: d.Table, Details: table.DetailsOf(infoObjects), InOrder: d.RequestField != ""}, err
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	d, object, err := s.find(ctx, subject.Object.Name)
	if err != nil {
		return nil, err
	}
	schema, err := s.tables.Schema(ctx, object, subject)
	if err != nil {
		return nil, err
	}
	properties := []api.Property{{Name: "Table", Value: d.Table.Name}, {Name: "Kind of key", Value: "technical"}}
	if d.RequestField == "" {
		properties[1].Value = "semantic"
	}
	return &connector.Description{
		Entry: object.Entry, Schema: schema, Properties: append(properties, table.Properties(d.Table)...), OwnDeltas: true, Feed: true,
	}, nil
}

var tones = map[openhub.State]string{
	openhub.Green: "good", openhub.Red: "bad", openhub.Refused: "bad", openhub.Running: "busy", openhub.Waiting: "busy",
}

// Sections implements connector.Detailer.
func (s *source) Sections(ctx context.Context, object connector.Object) ([]api.Section, error) {
	d, err := s.hub.Destination(ctx, object.Name)
	if err != nil {
		return nil, err
	}
	requests, err := s.hub.Requests(ctx, d, "")
	if err != nil {
		return nil, err
	}
	listed := api.Section{Title: "Requests", Columns: []string{"Request", "Status", "Rows", "Ended (UTC)"}, Rows: [][]api.Fact{}, Empty: "No DTP has filled it yet."}
	if len(requests) > shownRequests {
		listed.Title, requests = "The newest "+strconv.Itoa(shownRequests)+" requests", requests[len(requests)-shownRequests:]
	}
	for _, r := range slices.Backward(requests) {
		if r.State == openhub.Running && !r.MayWait {
			r.Time = ""
		}
		listed.Rows = append(listed.Rows, []api.Fact{
			{Text: string(r.ID)}, {Text: string(r.State), Tone: tones[r.State]}, {Text: strconv.FormatInt(r.Rows, 10)}, {Text: r.Time},
		})
	}
	if d.Chain == "" {
		return []api.Section{listed}, nil
	}
	return []api.Section{listed, {Title: "Filled by", Columns: []string{"Process chain"}, Rows: [][]api.Fact{{{Text: d.Chain, Object: "chain:" + d.Chain}}}}}, nil
}
