package engine

import (
	"fmt"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
)

// changes holds the rules for rows that are changes.
type changes struct {
	opColumn  int
	firstLoad bool
	// loadEnded means that the run began as a first load, and has gone on to changes.
	loadEnded bool
	additive  bool
	// onlyNewKeys means that the destination holds no row that a change could replace.
	onlyNewKeys bool
	// key holds the positions of the key's columns in the source's batches.
	key []int
	// merged means that the destination applies the changes, and keeps none as it is.
	merged bool
	// hidden means that no message may quote a key as it was read.
	hidden bool
	// condition is the part of the filter that reads more than the key, or nil.
	condition *filter.Matcher
}

// splitOnKey separates the conditions that no change of a row can alter from the rest. Only the
// first may go to the source, or it would hide the change by which a row leaves the filter.
func splitOnKey(where filter.Expr, key []string) (onKey, beyondKey filter.Expr) {
	var stable, changing []filter.Expr
	for _, part := range filter.Conjuncts(where) {
		if len(union(key, filter.Fields(part))) == len(key) {
			stable = append(stable, part)
		} else {
			changing = append(changing, part)
		}
	}
	return filter.All(stable), filter.All(changing)
}

func newChanges(plan *connector.Plan, request connector.ReadRequest, spec api.PipelineSpec, beyondKey filter.Expr) (*changes, error) {
	c := &changes{
		opColumn:    plan.Schema.Index(batch.OpColumn),
		firstLoad:   len(request.Position) == 0 || plan.Resumed,
		additive:    spec.Images == additiveImages,
		onlyNewKeys: plan.OnlyNewKeys,
	}
	if c.opColumn < 0 {
		return nil, connector.Invalid("%s does not report its own changes: choose a delta method", request.Object)
	}
	for i, field := range plan.Schema.Fields {
		// The pipeline's key decides, since a source may declare its measures as part of its own.
		if field.Key = slices.Contains(request.Key, field.Name); field.Key {
			c.key = append(c.key, i)
		}
		if c.additive && field.IsMeasure() && slices.Contains(filter.Fields(beyondKey), field.Name) {
			return nil, connector.Invalid("where: %s holds differences in an additive delta, so it cannot be filtered on", field.Name)
		}
	}
	var err error
	c.condition, err = newCondition(beyondKey, plan.Schema)
	return c, err
}

// sift takes a batch over and applies the condition. A delete always passes, and a row that no
// longer meets the condition becomes one.
func (c *changes) sift(b *batch.Batch) *batch.Batch {
	if c.condition == nil {
		return b
	}
	dropped := make([]bool, b.Len())
	rule := batch.Sifting{Additive: c.additive, Retracts: c.key != nil && !c.firstLoad && !c.onlyNewKeys}
	b.Columns[c.opColumn] = rule.Sift(&b.Columns[c.opColumn], c.condition.Passes(b), dropped)
	return b.Keep(func(row int) bool { return !dropped[row] })
}

// excuse forgets the faults in cells that no destination uses. Setting such a change aside would
// leave its row behind, and failing on it would block the very change that removes a bad value.
func (c *changes) excuse(b *batch.Batch) {
	b.Faults = slices.DeleteFunc(b.Faults, func(fault batch.Fault) bool {
		op := b.Columns[c.opColumn].Op(fault.Row)
		onlyKeyCounts := op == batch.Delete || c.merged && !c.additive && (op == batch.Reverse || op == batch.Before)
		return onlyKeyCounts && c.key != nil && !slices.Contains(c.key, fault.Column)
	})
}

// checkImages refuses differences that the pipeline would mistake for whole rows.
func (c *changes) checkImages(object connector.Object, b *batch.Batch) error {
	if c.additive {
		return nil
	}
	for row := range b.Len() {
		if b.Columns[c.opColumn].Op(row) == batch.Add {
			which := " (" + rowName(b, row, 0) + ")"
			if c.hidden {
				which = ""
			}
			return &connector.Error{
				Origin: connector.InSettings, Pause: true,
				Err:    fmt.Errorf("%s sent an additive change%s, which holds differences and not the new values", object, which),
				Advice: "Set images to additive and re-initialise the pipeline.",
			}
		}
	}
	return nil
}

// numbered returns the rows with the sequence column added, counting on from last. It shares b's memory.
func numbered(b *batch.Batch, schema *batch.Schema, last int64) *batch.Batch {
	var seq batch.Column
	seq.Reset(batch.Type{Kind: batch.Int64})
	seq.Int64s = make([]int64, b.Len())
	for row := range seq.Int64s {
		seq.Int64s[row] = last + int64(row) + 1
	}
	return &batch.Batch{Schema: schema, Columns: append(slices.Clip(b.Columns), seq)}
}
