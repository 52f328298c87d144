package engine

import (
	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/delta"
	"github.com/spile-hq/spile/server/engine/items"
	"github.com/spile-hq/spile/server/engine/steps"
)

// The settings that differ from a pipeline's defaults.
const (
	deltaMode       = "delta"
	additiveImages  = "additive"
	rejectBadValues = "reject"
)

// Check refuses a pipeline that can never run. It does no I/O, so it cannot know the object's fields.
func Check(spec api.PipelineSpec, from, to *connector.Link) error {
	if _, _, err := items.Subject(from, spec); err != nil {
		return err
	}
	sink, target, err := to.Target(spec.To)
	if err != nil {
		return err
	}
	if err := checkMapping(spec.To, sink); err != nil {
		return err
	}
	if err := checkWriteMode(spec, target); err != nil {
		return err
	}
	return checkSettings(spec)
}

func checkWriteMode(spec api.PipelineSpec, target connector.Target) error {
	if spec.Mode == deltaMode && target.Write == connector.Replace {
		return connector.Invalid("a delta would replace all rows with only the changed ones: set write to merge or append")
	}
	if target.Groups && spec.Mode == deltaMode {
		return connector.Invalid("a delta holds only the rows that changed, so the messages to %s would be short: use mode full, with a filter", target.Object)
	}
	if target.Groups && spec.BadValues == rejectBadValues {
		return connector.Invalid("a row that is set aside would be missing from its message to %s: set bad_values to fail", target.Object)
	}
	return nil
}

func checkSettings(spec api.PipelineSpec) error {
	for _, setting := range []struct{ name, value, usual, other string }{
		{"mode", spec.Mode, "full", deltaMode},
		{"images", spec.Images, "after", additiveImages},
		{"bad_values", spec.BadValues, "fail", rejectBadValues},
	} {
		if setting.value != "" && setting.value != setting.usual && setting.value != setting.other {
			return connector.Invalid("%s must be %s or %s, not %q", setting.name, setting.usual, setting.other, setting.value)
		}
	}
	if spec.Images == additiveImages && spec.Mode != deltaMode {
		return connector.Invalid("images: additive needs mode: delta")
	}
	if spec.Delta != nil {
		switch {
		case spec.Mode != deltaMode:
			return connector.Invalid("a delta method needs mode: delta")
		case spec.Images == additiveImages:
			return connector.Invalid("a delta method sends whole rows, so images cannot be additive")
		}
		if err := delta.Check(*spec.Delta); err != nil {
			return err
		}
	}
	if err := steps.Check(spec.Steps); err != nil {
		return connector.Invalid("%w", err)
	}
	if _, err := filter.Parse(spec.Where, nil); err != nil {
		return connector.Invalid("where: %w", err)
	}
	return nil
}
