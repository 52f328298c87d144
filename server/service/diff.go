package service

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
)

// differences compares two specs setting by setting, under the names that the YAML file uses.
func differences[Spec api.PipelineSpec | api.ConnectionSpec | api.ChannelSettings](before, after Spec) []api.Difference {
	was, is := settingsOf(before), settingsOf(after)
	all := maps.Clone(was)
	maps.Copy(all, is)
	var found []api.Difference
	for _, field := range slices.Sorted(maps.Keys(all)) {
		if was[field] != is[field] {
			found = append(found, api.Difference{Field: field, Before: was[field], After: is[field]})
		}
	}
	return found
}

// settingsOf goes through JSON, so that no field that a spec gains can be missed.
func settingsOf[Spec api.PipelineSpec | api.ConnectionSpec | api.ChannelSettings](spec Spec) map[string]string {
	settings := map[string]string{}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(spec) // A spec holds nothing that JSON cannot.
	flatten(settings, "", encoded.Bytes())
	return settings
}

func flatten(settings map[string]string, path string, value json.RawMessage) {
	var fields map[string]json.RawMessage
	var text string
	switch {
	// An empty object is a setting too: in a mapping it keeps a field initial.
	case json.Unmarshal(value, &fields) == nil && len(fields) > 0:
		for name, field := range fields {
			flatten(settings, strings.TrimPrefix(path+"."+name, "."), field)
		}
	case json.Unmarshal(value, &text) == nil:
		settings[path] = text
	default:
		settings[path] = string(value)
	}
}
