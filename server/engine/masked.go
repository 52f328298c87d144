package engine

import (
	"errors"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
)

// checkUnmasked refuses settings that need the true value of a field which a rule of the connection
// hides. Applied to the masked text, they would quietly pick the wrong rows.
func checkUnmasked(schema *batch.Schema, spec api.PipelineSpec, where filter.Expr) error {
	for _, use := range []struct {
		setting, advice string
		names           []string
	}{
		{"where", "Filter on another field.", filter.Fields(where)},
		{"delta", "Use another column, or the method compare.", deltaColumns(spec)},
	} {
		for _, name := range use.names {
			if position, err := schema.Lookup(name); err == nil && schema.Fields[position].Masked != "" {
				refusal := connector.Invalid("%s: %s is masked by a rule of the connection, so rows cannot be chosen by it", use.setting, name)
				refusal.Advice = use.advice
				return refusal
			}
		}
	}
	return nil
}

// deltaColumns returns the columns that a delta method watches, as they were typed.
func deltaColumns(spec api.PipelineSpec) (names []string) {
	if spec.Delta != nil {
		for name := range strings.SplitSeq(strings.Join(spec.Delta.Columns, "+"), "+") {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

// masking hashes how the connection's rules hide the columns that are read. It is empty if they hide none.
func (r *reading) masking() string {
	var hidden []string
	for _, column := range r.columns {
		// The length tells keep_last, and the source type the key of a hash.
		if field := r.plan.Schema.Fields[column]; field.Masked != "" {
			hidden = append(hidden, strings.Join([]string{field.Name, field.Masked, field.String(), field.SourceType}, " "))
		}
	}
	if hidden == nil {
		return ""
	}
	slices.Sort(hidden)
	return fingerprint(api.PipelineSpec{Columns: hidden})
}

// checkMasking stops a delta whose changes would be masked otherwise than the rows already loaded.
func checkMasking(last *connector.Checkpoint, r *reading, position connector.Position) error {
	if len(position) == 0 || last.Masking == r.masking() {
		return nil
	}
	return &connector.Error{
		Origin: connector.InSettings, Pause: true,
		Err:    errors.New("the connection's masking rules now hide this pipeline's columns otherwise than in the rows already loaded"),
		Advice: "Nothing was loaded. Re-initialise the pipeline, or undo the change. A destination that is appended to keeps its earlier rows until you delete them.",
	}
}
