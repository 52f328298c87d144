// Package openhub talks to BW's Open Hub service: its destinations, their requests, and the modules
// through which a third-party tool reads a request and answers it.
package openhub

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/recent"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const (
	listModule   = "RSB_API_OHS_DEST_GETLIST"
	detailModule = "RSB_API_OHS_DEST_GETDETAIL"
)

// The kinds of destination that have a table.
const (
	tableType      = "TAB"
	thirdPartyType = "TAB3"
)

// Service is the Open Hub service of one system. It is safe for concurrent use.
type Service struct {
	client  *rfc.Client
	reader  *readtable.Reader
	entries recent.Cache[Entry]
}

// New returns a system's service. It does no I/O.
func New(client *rfc.Client, reader *readtable.Reader) *Service {
	return &Service{client: client, reader: reader}
}

// Entry is a destination as BW lists it.
type Entry struct {
	Name, Text string
	// Type is TAB, TAB3 or a kind of file.
	Type string
}

// HasTable reports whether the destination's rows can be read from outside.
func (e Entry) HasTable() bool { return e.Type == tableType || e.ThirdParty() }

// ThirdParty reports whether BW waits for a status after each request.
func (e Entry) ThirdParty() bool { return e.Type == thirdPartyType }

// Destination is a destination with a table.
type Destination struct {
	Entry
	Table *readtable.Table
	// RequestField is the column that names each row's request. It is empty with a semantic key.
	RequestField string
	// Chain is the process chain that fills it, if there is exactly one.
	Chain string
}

// List returns the active destinations by name. A system without Open Hub has none.
func (s *Service) List(ctx context.Context) ([]Entry, error) { return s.list(ctx, "") }

func (s *Service) list(ctx context.Context, name string) ([]Entry, error) {
	output, err := s.client.Read(ctx, listModule, abap.Struct{"OHDEST": abap.Scalar(name)})
	if rfc.KeyOf(err) == "FU_NOT_FOUND" {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, row := range output.Rows("DEST_TAB") {
		entry := Entry{Name: row.Text("OHDEST"), Text: cmp.Or(row.Text("TXTLG"), row.Text("TXTSH")), Type: row.Text("DESTTYPE")}
		if entry.Name == "" || entry.Type == "" {
			return nil, mismatch("the rows of %s have no OHDEST or no DESTTYPE", listModule)
		}
		if cmp.Or(row.Text("OBJVERS"), "A") == "A" && (name == "" || name == entry.Name) {
			entries = append(entries, entry)
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(entries), nil
}

func (s *Service) entry(ctx context.Context, name string) (Entry, error) {
	return s.entries.Get(name, func() (Entry, error) {
		missing := &connector.Error{Origin: connector.InSettings, NotFound: true, Err: fmt.Errorf("%s is not an active Open Hub destination in this system", name)}
		entries, err := s.list(ctx, name)
		switch {
		case name == "" || rfc.Is(err, rfc.Invalid) || err == nil && len(entries) == 0:
			return Entry{}, missing
		case err != nil:
			return Entry{}, err
		}
		return entries[0], nil
	})
}

// Destination looks a destination up. An unknown name is a [connector.Error] with NotFound set.
func (s *Service) Destination(ctx context.Context, name string) (*Destination, error) {
	entry, err := s.entry(ctx, strings.ToUpper(strings.TrimSpace(name)))
	if err != nil {
		return nil, err
	}
	if !entry.HasTable() {
		return nil, &connector.Error{
			Origin: connector.InSettings, Err: fmt.Errorf("destination %s is of type %s, and has no table to read", entry.Name, entry.Type),
			Advice: "In BW, change its type to database table or third-party tool.",
		}
	}
	detail, err := s.client.Read(ctx, detailModule, abap.Struct{"OHDEST": abap.Scalar(entry.Name)})
	if err != nil {
		return nil, err
	}
	d := &Destination{Entry: entry, Chain: detail.Text("RFCPROCESSCHAIN")}
	if d.Table, err = s.reader.Table(ctx, detail.Text("RFCDATABASETABLENAME")); err != nil {
		return nil, fmt.Errorf("the table of destination %s: %w", d.Name, err)
	}
	// The request's column is known by its place, since its name in BW/4HANA is unconfirmed.
	fields := d.Table.Fields
	if len(fields) > 2 && fields[1].Name == bw.PackageField && fields[2].Name == bw.RecordField && fields[2].Key {
		d.RequestField = fields[0].Name
	} else if d.Table.Field("OHREQUID") != nil {
		return nil, mismatch("%s has OHREQUID, but its key is not that, %s and %s", d.Table.Name, bw.PackageField, bw.RecordField)
	}
	return d, nil
}

// mismatch refuses an answer whose form is not the one that Spile knows.
func mismatch(format string, args ...any) error {
	return &connector.Error{
		Origin: connector.InSource, Err: fmt.Errorf("this system's Open Hub differs from what Spile knows: "+format, args...),
		Advice: "Spile does not guess at it. Report this with the BW release; meanwhile the destination's table can be read as table:NAME.",
	}
}
