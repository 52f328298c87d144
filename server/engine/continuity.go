package engine

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/delta"
	"github.com/spile-hq/spile/server/engine/steps"
)

// definition hashes the settings that decide which rows a delta position stands for.
// Checkpoints keep the hash, so a setting added here must leave it alone when it is not set.
func (t *Task) definition() string {
	spec := t.Spec
	defining, _ := steps.Defining(spec.Steps, spec.Images == additiveImages)
	return fingerprint(api.PipelineSpec{
		From:    api.From{Connection: spec.From.Connection, Object: spec.From.Object, Options: t.definingOptions()},
		Where:   strings.TrimSpace(spec.Where),
		Key:     spec.Key,
		Delta:   delta.Definition(spec.Delta),
		Steps:   defining,
		Images:  cmp.Or(spec.Images, "after"),
		Amounts: cmp.Or(spec.Amounts, string(batch.Business)),
	})
}

func (t *Task) definingOptions() api.Options {
	// An object that cannot be read is refused when the read is prepared.
	object, _ := connector.ParseObject(t.Spec.From.Object)
	kind, _ := t.From.Source(object.Kind)
	options := api.Options{}
	for _, option := range kind.Options {
		if value := strings.ToUpper(strings.ReplaceAll(t.Spec.From.Options[option.Name], " ", "")); option.Defining && value != "" {
			options[option.Name] = value
		}
	}
	return options
}

// formulasOf hashes the mapping and the steps that make values and are not in the definition. It is empty without any.
func formulasOf(spec api.PipelineSpec) string {
	_, formulas := steps.Defining(spec.Steps, spec.Images == additiveImages)
	if formulas == nil && len(spec.To.Mapping) == 0 {
		return ""
	}
	return fingerprint(api.PipelineSpec{Steps: formulas, To: api.To{Mapping: spec.To.Mapping}})
}

// shapeOf hashes the settings that decide a pipeline's columns.
func shapeOf(spec api.PipelineSpec) string {
	return fingerprint(api.PipelineSpec{From: spec.From, Mode: spec.Mode, Columns: spec.Columns, Key: spec.Key, Amounts: spec.Amounts, Steps: spec.Steps, To: api.To{Mapping: spec.To.Mapping}})
}

func fingerprint(spec api.PipelineSpec) string {
	text, _ := json.Marshal(spec) // It holds only text.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}

// position returns where a delta goes on from, and whether it starts over instead.
func (t *Task) position(last *connector.Checkpoint) (position connector.Position, restart bool, err error) {
	switch {
	case t.Spec.Mode != deltaMode:
		return nil, false, nil
	case last == nil && t.Loaded && !t.Options.Reinitialize:
		return nil, false, &connector.Error{
			Origin: connector.InDestination, Pause: true,
			Err:    fmt.Errorf("this pipeline has loaded before, but %s holds no checkpoint of it, so going on would load everything again", t.Target.Object),
			Advice: "If the destination was renamed or cleared on purpose, re-initialise the pipeline. Otherwise restore it and resume.",
		}
	case last == nil:
		return nil, t.Options.Reinitialize, nil
	case len(last.Position) == 0, t.Options.Reinitialize && last.Run != t.Writer.Run:
		return nil, true, nil
	case last.Definition != t.definition(), last.Merged != (t.Target.Write == connector.Merge):
		return nil, false, &connector.Error{
			Origin: connector.InSettings, Pause: true,
			Err:    errors.New("the pipeline's source, filter, steps, key, amounts, currencies, write mode or kind of delta was changed after its first load, so later changes would not fit the rows already loaded"),
			Advice: "Re-initialise the pipeline, or undo the edit.",
		}
	}
	return last.Position, false, nil
}

// checkLoadedRows stops a delta whose changes would miss the rows already loaded, or give wrong
// amounts with them. No consent makes that right.
func checkLoadedRows(loaded, schema *batch.Schema) error {
	if loaded == nil {
		return nil
	}
	var misfits []string
	for _, was := range loaded.Fields {
		if was.Key && schema.Index(was.Name) < 0 {
			misfits = append(misfits, "the key field "+was.Name+" is gone")
		}
	}
	for _, now := range schema.Fields {
		var was batch.Field
		position := loaded.Index(now.Name)
		if position >= 0 {
			was = loaded.Fields[position]
		}
		switch {
		case now.Key != was.Key:
			misfits = append(misfits, now.Name+" joined or left the key")
		case now.Key && now.Padding != "" && now.Length != was.Length:
			misfits = append(misfits, "the key field "+now.Name+" has another length, which changes its leading zeros")
		case schema.Additive && now.IsMeasure() && !was.IsMeasure():
			misfits = append(misfits, now.Name+" was not summed so far, and its differences would lack what they add to")
		case position >= 0 && (now.Amount != was.Amount || was.Currency != "" && now.Currency != "" && now.Currency != was.Currency):
			misfits = append(misfits, now.Name+" holds another kind of amount, or takes its currency from another column")
		}
	}
	if misfits == nil {
		return nil
	}
	return &connector.Error{
		Origin: connector.InSource, Pause: true,
		Err:    fmt.Errorf("the columns changed so that later changes would not fit the rows already loaded: %s", strings.Join(misfits, "; ")),
		Advice: "Nothing was loaded. Re-initialise the pipeline, or undo the change.",
	}
}

// checkSchema lets new and wider columns through, and stops at anything that could lose data. If the
// run continues a delta, it also stops at formulas that the rows already loaded were not made by.
func (t *Task) checkSchema(last *connector.Checkpoint, schema *batch.Schema, continues bool) error {
	if last == nil || last.Schema == nil || t.Writer.Pipeline == "" {
		return nil
	}
	safe, lossy := schema.ChangesFrom(last.Schema)
	if continues && last.Formulas != formulasOf(t.Spec) {
		const edit = "the mapping or a compute, constant or flatten step was edited, and the rows already loaded keep their old values"
		if !t.Options.AcceptSchema {
			return &connector.Error{
				Origin: connector.InSettings, Pause: true, SchemaChanged: true,
				Err:    errors.New(strings.Join(append([]string{edit}, lossy...), "; ")),
				Advice: "Nothing was loaded. Re-initialise the pipeline to give all rows the new values, or accept the new columns for later changes only.",
			}
		}
		t.Log.Warn("Accepted: " + edit)
	}
	edited := last.Shape != shapeOf(t.Spec) && t.Target.Write == connector.Replace
	if len(lossy) > 0 && !edited && !t.Options.AcceptSchema && !t.Options.Reinitialize {
		return &connector.Error{
			Origin: connector.InSource, Pause: true, SchemaChanged: true,
			Err:    fmt.Errorf("the columns changed since the last run in a way that could lose data: %s", strings.Join(lossy, "; ")),
			Advice: "Nothing was loaded. Check what reads the destination, then run the pipeline and accept the new columns.",
		}
	}
	for _, change := range append(safe, lossy...) {
		t.Log.Info("The columns changed: " + change)
	}
	return nil
}
