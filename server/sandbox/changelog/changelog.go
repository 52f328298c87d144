// Package changelog records the changes of a standard aDSO as BW does when it activates data:
// as a request in RSPMREQUEST, and that request's images in table 3.
package changelog

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/database"
)

// The statuses of a request. Y and RR are unconfirmed.
const (
	Good    = "GG"
	Running = "Y"
	Failed  = "RR"
	Deleted = "D"
)

const recordsPerPackage = 500

// Numbers issues the request numbers of a system.
type Numbers struct {
	Now func() time.Time

	mu     sync.Mutex
	second string
	count  int
}

// Next returns the number of a request that begins now.
func (n *Numbers) Next() string { return n.next(n.Now()) }

// next returns 23 digits that begin with the time in UTC, and rise even if the clock was set back.
func (n *Numbers) next(now time.Time) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	if second := now.UTC().Format("20060102150405"); second > n.second {
		n.second, n.count = second, 0
	}
	n.count++
	return fmt.Sprintf("%s%06d000", n.second, n.count)
}

// Log follows an aDSO's active table. Each Put or Delete there is one finished activation, unless
// [Log.Begin] has started one. The rows that the aDSO starts with are in no request.
type Log struct {
	name                  string
	active, log, requests *database.Table
	numbers               *Numbers

	mu      sync.Mutex
	history []*Request
	running *Request
	undoing bool
	modeAt  int
}

// Request is one activation.
type Request struct {
	// TSN is REQUEST_TSN in RSPMREQUEST, and REQTSN in the change log.
	TSN string

	log     *Log
	status  string
	records int
}

// New starts recording the changes of a standard aDSO.
func New(company *content.Company, dso *content.DSO, numbers *Numbers) *Log {
	l := &Log{name: dso.Name, active: company.Table(dso.Content), log: company.Table(dso.ChangeLog), requests: company.Table("RSPMREQUEST"), numbers: numbers}
	l.modeAt = l.active.Type.FieldIndex("RECORDMODE")
	l.active.Watch(l.record)
	return l
}

// Begin starts an activation that takes all changes until it is finished, or another begins.
// Meanwhile its rows can be seen in the change log.
func (l *Log) Begin() *Request { return l.BeginAt(l.numbers.Now()) }

// BeginAt is [Log.Begin] with the time from which the request's number is made.
func (l *Log) BeginAt(now time.Time) *Request {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running = l.newRequest(now)
	l.running.list(Running)
	return l.running
}

// Finish ends an activation as good.
func (r *Request) Finish() { r.End(Good) }

// End ends an activation with any status. Its rows stay.
func (r *Request) End(status string) {
	r.log.mu.Lock()
	defer r.log.mu.Unlock()
	if r.log.running == r {
		r.log.running = nil
	}
	r.list(status)
}

// Requests returns the numbers of the requests that are not deleted, oldest first.
func (l *Log) Requests() (numbers []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.history {
		numbers = append(numbers, r.TSN)
	}
	return numbers
}

// CleanUp removes from the change log the rows of all ended requests but the newest few, as
// housekeeping does. In RSPMREQUEST their activations stay good, and their CL rows become deleted.
func (l *Log) CleanUp(keep int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	old := map[string]bool{}
	for _, r := range l.history[:max(len(l.history)-keep, 0)] {
		if r.status != Running {
			old[r.TSN] = true
			must(l.requests.Put(r.row("CL", Deleted)))
		}
	}
	l.history = slices.DeleteFunc(l.history, func(r *Request) bool { return old[r.TSN] })
	must(l.log.Delete(slices.DeleteFunc(l.log.Values(), func(row []string) bool { return !old[row[0]] })...))
}

// DeleteNewest deletes the newest request as an administrator can: the active table goes back to what
// it was, and the request's rows leave the change log. Nothing else may change the aDSO meanwhile.
func (l *Log) DeleteNewest() {
	l.mu.Lock()
	if len(l.history) == 0 {
		l.mu.Unlock()
		return
	}
	r := l.history[len(l.history)-1]
	l.history, l.undoing = l.history[:len(l.history)-1], true
	l.mu.Unlock()
	rows := slices.DeleteFunc(l.log.Values(), func(row []string) bool { return row[0] != r.TSN })
	for _, row := range slices.Backward(rows) {
		image := row[l.log.KeyLen():]
		mode := image[l.modeAt]
		image[l.modeAt] = ""
		switch mode {
		case "N":
			must(l.active.Delete(image))
		case "X", "R":
			must(l.active.Put(l.active.Negated(image)))
		}
	}
	must(l.log.Delete(rows...))
	r.End(Deleted)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.undoing = false
}

func (l *Log) newRequest(now time.Time) *Request {
	r := &Request{TSN: l.numbers.next(now), log: l}
	l.history = append(l.history, r)
	return r
}

func (l *Log) record(changes []database.Change) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.undoing {
		return
	}
	r, status := l.running, Running
	if r == nil {
		r, status = l.newRequest(l.numbers.Now()), Good
	}
	var rows [][]string
	add := func(mode string, image []string) {
		key := []string{r.TSN, strconv.Itoa(r.records/recordsPerPackage + 1), strconv.Itoa(r.records%recordsPerPackage + 1)}
		row := slices.Concat(key, image)
		row[len(key)+l.modeAt] = mode
		rows = append(rows, row)
		r.records++
	}
	for _, c := range changes {
		switch {
		case c.Before == nil:
			add("N", c.After)
		case c.After == nil:
			add("R", l.active.Negated(c.Before))
		default:
			add("X", l.active.Negated(c.Before))
			add("", c.After)
		}
	}
	must(l.log.Put(rows...))
	r.list(status)
}

// list enters a request for the active table and for the change log.
func (r *Request) list(status string) {
	r.status = status
	must(r.log.requests.Put(r.row("AT", status), r.row("CL", status)))
}

func (r *Request) row(storage, status string) []string {
	return []string{r.TSN, storage, "ADSO", r.log.name, status, strconv.Itoa(r.records), r.log.numbers.Now().UTC().Format("20060102150405") + "000000000"}
}

// must stops at a row that does not fit, which is a programming error: all come from the active table.
func must(err error) {
	if err != nil {
		panic("changelog: " + err.Error())
	}
}
