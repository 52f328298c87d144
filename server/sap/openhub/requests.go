package openhub

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/sap/readtable"
)

const tsnDigits = 23

// ID is a request's number without leading zeros. It can have 23 digits, which no integer holds.
// The empty ID comes before all others.
type ID string

// ParseID reads a request's number.
func ParseID(text string) (ID, error) {
	text = strings.TrimSpace(text)
	id := strings.TrimLeft(text, "0")
	if id == "" || len(id) > tsnDigits || strings.Trim(id, "0123456789") != "" {
		return "", fmt.Errorf("%q is not the number of a request", text)
	}
	return ID(id), nil
}

// Compare orders requests as BW began them.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(len(id), len(other)), cmp.Compare(id, other))
}

// State is how far a request has come.
type State string

// The states of a request.
const (
	Running State = "running"
	Green   State = "green"
	Red     State = "red"
	Deleted State = "deleted"
	// Waiting means that all rows are written, and that BW waits for the third-party tool's status.
	Waiting State = "waiting for its status"
	// Refused means that all rows are written, but that a tool or a person has set the request to red.
	Refused State = "set to red"
)

// Request is one run of a DTP into a destination.
type Request struct {
	ID    ID
	State State
	// Rows is BW's count of the rows that it wrote.
	Rows int64
	// Time is when it last changed, in UTC, as far as BW tells.
	Time string
	// MayWait marks a running request of a third-party destination that has an end time. Some systems
	// may list one like this whose rows are all written, until it gets its status.
	MayWait bool
}

// Finished reports whether all of the request's rows are written, and nobody has objected to them.
func (r Request) Finished() bool { return r.State == Green || r.State == Waiting }

// directory is a table that lists requests.
type directory struct {
	table, target, kind string
	// columns are the id, the count, the time and then those of the state.
	columns []string
	state   func(d *Destination, values []string) State
}

var (
	numbered = directory{"RSBKREQUEST", "TGT", "TGTTP", []string{"REQUID", "LINESTRANSFERRED", "TSTMP_FINISH", "USTATE", "TSTATE"}, numberedState}
	stamped  = directory{"RSPMREQUEST", "DATATARGET", "TLOGO", []string{"REQUEST_TSN", "RECORDS", "LAST_TIME_STAMP", "REQUEST_STATUS"}, stampedState}
)

var stateCodes = map[string]State{"2": Green, "6": Green, "7": Green, "8": Green, "3": Red, "4": Deleted}

func numberedState(d *Destination, values []string) State {
	overall, technical := stateCodes[cmp.Or(values[0], values[1])], stateCodes[values[1]]
	switch {
	case technical == Deleted:
		return Deleted
	case technical == "" && overall == Green:
		return Running
	case technical == Green && overall == Red:
		return Refused
	case technical == Green && overall == "" && d.ThirdParty():
		return Waiting
	}
	return cmp.Or(overall, Running)
}

func stampedState(_ *Destination, values []string) State {
	switch status := values[0]; {
	case status == "GG" || status == "GR":
		return Green
	case status == "D":
		return Deleted
	case strings.HasPrefix(status, "R"):
		return Red
	}
	return Running
}

// Requests returns a destination's requests in order, from the given one on.
func (s *Service) Requests(ctx context.Context, d *Destination, from ID) ([]Request, error) {
	if d.RequestField != "" {
		if d.Table.Field(d.RequestField).Type.Length == tsnDigits {
			return s.requestsIn(ctx, stamped, d, from)
		}
		return s.requestsIn(ctx, numbered, d, from)
	}
	// A semantic key does not show which kind of request the system has.
	requests, err := s.requestsIn(ctx, stamped, d, from)
	if len(requests) > 0 || len(from) == tsnDigits || err != nil && !readtable.IsNotFound(err) {
		return requests, err
	}
	return s.requestsIn(ctx, numbered, d, from)
}

func (s *Service) requestsIn(ctx context.Context, in directory, d *Destination, from ID) ([]Request, error) {
	where := readtable.Both(readtable.Equal(in.target, d.Name), readtable.Equal(in.kind, "DEST"))
	if from != "" {
		value := string(from)
		if in.table == stamped.table {
			value = strings.Repeat("0", max(tsnDigits-len(value), 0)) + value
		}
		where = readtable.Both(where, filter.Compare{Field: in.columns[0], Op: filter.GreaterOrEqual, Value: value})
	}
	var requests []Request
	err := s.reader.Rows(ctx, readtable.Lookup{Table: in.table, Columns: in.columns, Where: where}, func(values []string) error {
		id, err := ParseID(values[0])
		if err != nil {
			return mismatch("%s: %w", in.table, err)
		}
		rows, err := strconv.ParseInt(cmp.Or(values[1], "0"), 10, 64)
		if err != nil {
			return mismatch("%s counts the rows of request %s as %q", in.table, id, values[1])
		}
		request := Request{ID: id, State: in.state(d, values[3:]), Rows: rows, Time: timeOf(values[2])}
		request.MayWait = d.ThirdParty() && in.table == numbered.table && request.State == Running && request.Time != ""
		requests = append(requests, request)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("the requests of %s: %w", d.Name, err)
	}
	slices.SortFunc(requests, func(a, b Request) int { return a.ID.Compare(b.ID) })
	for i := 1; i < len(requests); i++ {
		if requests[i].ID == requests[i-1].ID {
			return nil, mismatch("%s lists request %s twice", in.table, requests[i].ID)
		}
	}
	return requests, nil
}

// timeOf writes a stamp that begins with the date and the time, with or without separators, to the second.
func timeOf(stamp string) string {
	d := strings.NewReplacer("-", "", ":", "", "T", "").Replace(stamp)
	if len(d) < 14 || d[0] == '0' {
		return ""
	}
	return fmt.Sprintf("%s-%s-%s %s:%s:%s", d[:4], d[4:6], d[6:8], d[8:10], d[10:12], d[12:14])
}
