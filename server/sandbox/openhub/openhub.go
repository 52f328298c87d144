// Package openhub simulates BW's Open Hub destinations: their tables, their requests, and the
// RSB_API_OHS modules through which a third-party tool reads and answers them.
package openhub

import (
	"slices"
	"sync"
	"time"

	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
)

// Type is a kind of destination.
type Type string

// The kinds of destination.
const (
	Table      Type = "TAB"
	ThirdParty Type = "TAB3"
	File       Type = "FILE"
)

// Hub holds the destinations of one system. It is safe for concurrent use.
type Hub struct {
	company *content.Company
	now     func() time.Time
	// tsn means that requests have 23 digits and are listed in RSPMREQUEST, as in BW/4HANA.
	tsn bool

	mu           sync.Mutex
	destinations []*Destination
	issued       int
	second       string
}

// Design describes a destination.
type Design struct {
	Name, Text string
	Type       Type
	// Fields are the table's own. Their key marks count only with SemanticKey.
	Fields []abap.Field
	// SemanticKey leaves out the request, the package and the record.
	SemanticKey bool
	// Appends keeps the rows of earlier requests. Otherwise each request empties the table first.
	Appends bool
	// Chain names the process chain that fills it, if any.
	Chain string
}

// Destination is an Open Hub destination.
type Destination struct {
	Design
	// Table is /BIC/OH and the name. A file destination has none.
	Table *database.Table

	hub        *Hub
	requests   []*Request
	parameters abap.Table
	quirks     Quirks
}

// Listing is a way in which RSBKREQUEST might show the status of a third-party tool.
type Listing int

// The listings.
const (
	// OverallRunning shows it in USTATE alone.
	OverallRunning Listing = iota
	// BothRunning shows it in TSTATE too, so that only the end time tells a written request.
	BothRunning
	// BothGreen does not show it.
	BothGreen
)

// Quirks choose among the behaviours that a real system might have.
type Quirks struct {
	// Unanswered is how a request is listed until its third-party tool has set a status.
	Unanswered Listing
	// StampsEachPackage gives a request an end time while it is still being written.
	StampsEachPackage bool
	// ListsBlocked lists a request that may not start before the last is green, as a red one without rows.
	ListsBlocked bool
	// ByteOffsets gives a layout in bytes, and not in characters.
	ByteOffsets bool
	// EmptyWhenLocked answers the read of a locked request with no rows, and not with an error.
	EmptyWhenLocked bool
	// ImpliedDecimals writes packed numbers without their point.
	ImpliedDecimals bool
	// Layout, if set, may change the layout before it is sent.
	Layout func([]abap.Struct) []abap.Struct
}

// New adds the directory of requests to a system, which has no destination yet.
func New(company *content.Company, now func() time.Time, tsn bool) (*Hub, error) {
	requests := database.New(ddic.Structure("RSBKREQUEST", `*REQUID INT4 Request; USTATE CHAR Overall status; TSTATE CHAR Technical status
		DTP CHAR(30) Data transfer process; TSTMP_START DEC(21,7) =TIMESTAMPL Start; TSTMP_FINISH DEC(21,7) =TIMESTAMPL End
		LINESREAD INT4 Rows read; LINESTRANSFERRED INT4 Rows transferred; TGT CHAR(45) Target; TGTTP CHAR(6) Type of target`), "DTP requests", nil)
	return &Hub{company: company, now: now, tsn: tsn}, company.Add(requests)
}

// Add creates a destination with an empty table.
func (h *Hub) Add(design Design) (*Destination, error) {
	d := &Destination{Design: design, hub: h}
	if design.Type != File {
		name := "/BIC/OH" + design.Name
		var fields []abap.Field
		if !design.SemanticKey {
			request := "*OHREQUID INT4 Request"
			if h.tsn { // The name and type of this column are unconfirmed.
				request = "*OHREQUID NUMC(23) Request"
			}
			fields = ddic.Structure(name, request+"; *DATAPAKID NUMC(6) Data package; *RECORD INT4 Record").Fields
		}
		for _, field := range design.Fields {
			field.Key, field.RefTable = field.Key && design.SemanticKey, ""
			fields = append(fields, field)
		}
		d.Table = database.New(ddic.StructureOf(name, fields), "Open Hub destination "+design.Name, nil)
		if err := h.company.Add(d.Table); err != nil {
			return nil, err
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.destinations = append(h.destinations, d)
	return d, nil
}

// Destination returns the named destination, or nil.
func (h *Hub) Destination(name string) *Destination {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.find(name)
}

func (h *Hub) find(name string) *Destination {
	if i := slices.IndexFunc(h.destinations, func(d *Destination) bool { return d.Name == name }); i >= 0 {
		return h.destinations[i]
	}
	return nil
}

// Behave sets the destination's quirks.
func (d *Destination) Behave(quirks Quirks) {
	d.hub.mu.Lock()
	defer d.hub.mu.Unlock()
	d.quirks = quirks
}

// Requests returns the destination's requests, oldest first.
func (d *Destination) Requests() []*Request {
	d.hub.mu.Lock()
	defer d.hub.mu.Unlock()
	return slices.Clone(d.requests)
}

// must stops at a row that does not fit a table of this package, which is a programming error.
func must(err error) {
	if err != nil {
		panic("openhub: " + err.Error())
	}
}
