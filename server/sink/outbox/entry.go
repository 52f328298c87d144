package outbox

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

// stored is the journal's entry. One that another kind of destination wrote reads as empty.
type stored struct {
	Outbox entry `json:"outbox"`
}

type entry struct {
	// Place is the system and object that the rest is about.
	Place string `json:"place"`
	// Loads counts the loads whose sending began.
	Loads int64                 `json:"loads,omitempty"`
	Done  *connector.Checkpoint `json:"done,omitempty"`
	Open  *openLoad             `json:"open,omitempty"`
	// Report covers the parts of Done's run, and the open load.
	Report report `json:"report,omitzero"`
	// Question waits for a person's answer.
	Question string `json:"question,omitempty"`
}

// openLoad is a spooled load of which something may have been sent.
type openLoad struct {
	// Name is that of the spool file.
	Name string `json:"name"`
	// Offset leads to the next parcel. Parcels and Rows count what lies before it.
	Offset  int64 `json:"offset"`
	Parcels int   `json:"parcels"`
	Rows    int64 `json:"rows"`
	// InDoubt means that the next parcel may have arrived.
	InDoubt bool            `json:"in_doubt,omitempty"`
	Note    json.RawMessage `json:"note,omitempty"`
	// Receipt is set once parcels have arrived without some of their rows.
	Receipt *api.Receipt `json:"receipt,omitempty"`
	Pending *refusals    `json:"pending,omitempty"`
}

// summary ends a spool.
type summary struct {
	Checkpoint connector.Checkpoint `json:"checkpoint"`
	Parcels    int                  `json:"parcels"`
}

// maxWarnings bounds what a run that never ends keeps in the journal. Its log has them all.
const maxWarnings = 20

// report is what a receipt says about the sending.
type report struct {
	Parcels  int         `json:"parcels,omitempty"`
	Rows     int64       `json:"rows,omitempty"`
	Finished []api.Check `json:"finished,omitempty"`
	Warnings []api.Check `json:"warnings,omitempty"`
}

func (r report) checks() []api.Check {
	var sent []api.Check
	if r.Parcels > 0 {
		sent = append(sent, api.Check{Name: "Sent", Result: api.Passed,
			Detail: fmt.Sprintf("The destination confirmed %s in %s.", count(r.Rows, "row", "rows"), count(int64(r.Parcels), "batch", "batches"))})
	}
	return slices.Concat(sent, r.Finished, r.Warnings)
}

func count(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func (d *destination) warn(name, format string, args ...any) {
	check := api.Check{Name: name, Result: api.Warning, Detail: fmt.Sprintf(format, args...)}
	d.Log.Warn(check.Detail)
	if warnings := &d.entry.Report.Warnings; len(*warnings) < maxWarnings && !slices.Contains(*warnings, check) {
		*warnings = append(*warnings, check)
	}
}

// record fails if the lease has passed to another worker.
func (d *destination) record(ctx context.Context) error {
	text, err := json.Marshal(stored{d.entry})
	if err == nil {
		err = d.Journal.Record(ctx, text)
	}
	if err != nil {
		return connector.Explain(err, connector.InSpile)
	}
	return nil
}
