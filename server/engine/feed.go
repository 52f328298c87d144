package engine

import (
	"fmt"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

// checkSecondLoad refuses a new first load on top of rows that it would not supersede.
// Only changes that are applied by key, one over the other, can be read twice without harm.
func (t *transfer) checkSecondLoad(last *connector.Checkpoint) error {
	var why string
	switch {
	case t.Target.Write == connector.Append && (len(last.Position) == 0 || last.Merged):
		why = "rows that are not changes"
	case last.Seq == 0 && len(last.Position) > 0:
		return nil
	case t.schema.Additive || last.Schema != nil && last.Schema.Additive:
		why = "changes that are summed"
	case len(t.schema.Keys()) == 0:
		why = "changes without a key"
	default:
		return nil
	}
	return &connector.Error{
		Origin: connector.InSettings,
		Err:    fmt.Errorf("%s holds %s, so its readers would count the rows of a new first load twice", t.Target.Object, why),
		Advice: "Nothing was loaded. Give the pipeline's destination a new name, then re-initialise it.",
	}
}

// warnings tells the readers of a destination what its rows do not show.
func (t *transfer) warnings(receipt api.Receipt) (checks []api.Check) {
	changes, name := t.reading.changes, "Left out by the source"
	if changes == nil {
		name = "Noted by the source"
	}
	for _, warning := range t.reading.plan.Warnings {
		checks = append(checks, api.Check{Name: name, Result: api.Warning, Detail: warning})
	}
	if changes == nil {
		return checks
	}
	if (changes.firstLoad || changes.loadEnded) && t.firstSeq > 1 && t.keepsRows {
		checks = append(checks, api.Check{Name: "Earlier changes", Result: api.Warning, Detail: fmt.Sprintf(
			"This load supersedes the changes with a _seq below %d. Readers must drop those, or they keep rows that are gone from the source.", t.firstSeq)})
	}
	if !changes.firstLoad && receipt.Rejected > 0 {
		checks = append(checks, api.Check{Name: "Changes applied", Result: api.Warning, Detail: fmt.Sprintf(
			"%d of the changes were set aside, so the destination may hold an earlier state of their rows.", receipt.Rejected)})
	}
	return checks
}
