package openhub

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/spile-hq/spile/server/sandbox/changelog"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
)

// state is a request's status in RSBKREQUEST and in RSPMREQUEST.
type state struct{ code, status string }

var (
	running = state{"5", changelog.Running}
	green   = state{"2", changelog.Good}
	red     = state{"3", changelog.Failed}
	deleted = state{"4", changelog.Deleted}
)

// firstRequest makes request numbers pass 9999 soon, where their order as text and as numbers differs.
const firstRequest = 9990

// Answer is a status that a tool has set: G or R, with its message.
type Answer struct{ Status, Message string }

// Request is one run of a DTP into a destination.
type Request struct {
	// ID is REQUID in RSBKREQUEST, or REQUEST_TSN in RSPMREQUEST.
	ID string

	to             *Destination
	state          state
	started, ended time.Time
	// packages holds the rows as the table does, until a later request empties it.
	packages [][][]string
	rows     int
	locked   bool
	answers  []Answer
	answered chan struct{}
}

// Begin starts a request, and empties the table unless the destination appends. A third-party
// destination refuses until its tool has set the last request to green.
func (d *Destination) Begin() (*Request, error) {
	h := d.hub
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, earlier := range d.requests {
		if d.Type == ThirdParty && earlier.state != deleted && earlier.overall() != green {
			if d.quirks.ListsBlocked {
				d.issue(red)
			}
			return nil, fmt.Errorf("request %s of destination %s is not green", earlier.ID, d.Name)
		}
	}
	if !d.Appends {
		for _, earlier := range d.requests {
			earlier.dropRows()
		}
	}
	return d.issue(running), nil
}

func (d *Destination) issue(state state) *Request {
	h := d.hub
	h.issued++
	r := &Request{ID: strconv.Itoa(firstRequest + h.issued), to: d, state: state, started: h.now(), answered: make(chan struct{})}
	if h.tsn {
		// The last digit keeps these apart from the numbers of activations.
		h.second = max(h.second, r.started.UTC().Format("20060102150405"))
		r.ID = fmt.Sprintf("%s%06d001", h.second, h.issued)
	}
	d.requests = append(d.requests, r)
	r.list()
	return r
}

// Load runs a whole request, with so many rows in each package.
func (d *Destination) Load(rows [][]string, packageRows int) (*Request, error) {
	r, err := d.Begin()
	if err != nil {
		return nil, err
	}
	for part := range slices.Chunk(rows, packageRows) {
		if err := r.Write(part...); err != nil {
			r.Fail()
			return nil, err
		}
	}
	r.Finish()
	return r, nil
}

// Write adds one package. Its rows hold the destination's own fields, and can be read from the table at once.
func (r *Request) Write(rows ...[]string) error {
	r.to.hub.mu.Lock()
	defer r.to.hub.mu.Unlock()
	stored := make([][]string, len(rows))
	for i, row := range rows {
		if !r.to.SemanticKey {
			row = slices.Concat([]string{r.ID, strconv.Itoa(len(r.packages) + 1), strconv.Itoa(i + 1)}, row)
		}
		var err error
		if stored[i], err = r.to.Table.Normalise(row); err != nil {
			return err
		}
	}
	r.packages, r.rows = append(r.packages, stored), r.rows+len(rows)
	if r.to.quirks.StampsEachPackage {
		r.ended = r.to.hub.now()
	}
	r.list()
	return r.to.Table.Put(stored...)
}

// Finish ends the request as green. That of a third-party destination then waits for its tool.
func (r *Request) Finish() { r.change(func() { r.state, r.ended = green, r.to.hub.now() }) }

// Fail ends the request as red. Its rows stay.
func (r *Request) Fail() { r.change(func() { r.state, r.ended = red, r.to.hub.now() }) }

// Delete removes the request's rows, and lists it as deleted.
func (r *Request) Delete() {
	r.change(func() {
		r.state = deleted
		r.dropRows()
	})
}

// Unlist removes the request from the directory, as housekeeping does. Its rows stay.
func (r *Request) Unlist() {
	r.to.hub.mu.Lock()
	defer r.to.hub.mu.Unlock()
	table, row := r.entry()
	must(r.to.hub.company.Table(table).Delete(row))
}

// Lock keeps a tool from reading the request and from setting its status, until unlock is called.
func (r *Request) Lock() (unlock func()) {
	r.change(func() { r.locked = true })
	return func() { r.change(func() { r.locked = false }) }
}

// Finished reports whether all rows are written.
func (r *Request) Finished() bool {
	r.to.hub.mu.Lock()
	defer r.to.hub.mu.Unlock()
	return r.state == green
}

// Answers returns every status that a tool has set, oldest first.
func (r *Request) Answers() []Answer {
	r.to.hub.mu.Lock()
	defer r.to.hub.mu.Unlock()
	return slices.Clone(r.answers)
}

// Answered is closed once a tool has set a status.
func (r *Request) Answered() <-chan struct{} { return r.answered }

// Notification returns the input of RSB_API_OHS_3RDPARTY_NOTIFY for the request.
func (r *Request) Notification() abap.Struct {
	r.to.hub.mu.Lock()
	defer r.to.hub.mu.Unlock()
	input := ddic.Record("OHDEST", r.to.Name, "REQUESTID", r.ID, "DBTABNAME", r.to.Table.Name, "TIMESTAMP", r.ended.UTC().Format("20060102150405"))
	input["NUMB_OF_PACKETS"], input["DBRECORDS"], input["PARAMETERS"] = ddic.Number(len(r.packages)), ddic.Number(r.rows), slices.Clone(r.to.parameters)
	return input
}

func (r *Request) change(change func()) {
	r.to.hub.mu.Lock()
	defer r.to.hub.mu.Unlock()
	change()
	r.list()
}

func (r *Request) dropRows() {
	must(r.to.Table.Delete(slices.Concat(r.packages...)...))
	r.packages = nil
}

// overall is the status that the monitor shows. That a tool's answer shows in USTATE is unconfirmed.
func (r *Request) overall() state {
	switch {
	case r.to.Type != ThirdParty || r.state != green:
		return r.state
	case len(r.answers) == 0:
		return running
	case r.answers[len(r.answers)-1].Status == "G":
		return green
	}
	return red
}

func (r *Request) list() {
	table, row := r.entry()
	must(r.to.hub.company.Table(table).Put(row))
}

func (r *Request) entry() (table string, row []string) {
	stamp := func(t time.Time) string {
		if t.IsZero() {
			return ""
		}
		return t.UTC().Format("20060102150405")
	}
	rows := strconv.Itoa(r.rows)
	if r.to.hub.tsn { // TLOGO and STORAGE are unconfirmed for a destination.
		return "RSPMREQUEST", []string{r.ID, "", "DEST", r.to.Name, r.state.status, rows, stamp(r.to.hub.now()) + "000000000"}
	}
	overall, technical := r.overall(), r.state
	switch r.to.quirks.Unanswered {
	case BothRunning:
		technical = overall
	case BothGreen:
		overall = technical
	case OverallRunning:
	}
	return "RSBKREQUEST", []string{r.ID, overall.code, technical.code, "DTP_" + r.to.Name, stamp(r.started), stamp(r.ended), rows, rows, r.to.Name, "DEST"}
}
