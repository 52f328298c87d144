package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
)

// choice is a pipeline's columns, key and condition, in an object's exact names.
type choice struct {
	columns []string
	key     []string
	where   filter.Expr
}

func choose(schema *batch.Schema, spec api.PipelineSpec) (chosen choice, err error) {
	chosen.columns = schema.Names()
	if len(spec.Columns) > 0 {
		if chosen.columns, err = exactNames(schema, "columns", spec.Columns); err != nil {
			return chosen, err
		}
	}
	if chosen.key, err = exactNames(schema, "key", spec.Key); err != nil {
		return chosen, err
	}
	if len(spec.Key) == 0 {
		for _, position := range schema.Keys() {
			chosen.key = append(chosen.key, schema.Fields[position].Name)
		}
	}
	if missing := chosen.missingKey(); missing != "" && (len(spec.Key) > 0 || spec.Mode == deltaMode) {
		return chosen, connector.Invalid("columns: the key field %s must be among them", missing)
	}
	if chosen.where, err = filter.Parse(spec.Where, schema); err != nil {
		return chosen, connector.Invalid("where: %w", err)
	}
	return chosen, checkUnmasked(schema, spec, chosen.where)
}

// missingKey returns a key field that is not among the columns, or "".
func (c choice) missingKey() string {
	for _, name := range c.key {
		if !slices.Contains(c.columns, name) {
			return name
		}
	}
	return ""
}

// markKey marks the key in a schema of the chosen columns. Part of a key is no key.
func (c choice) markKey(schema *batch.Schema) {
	whole := c.missingKey() == ""
	for i := range schema.Fields {
		schema.Fields[i].Key = whole && slices.Contains(c.key, schema.Fields[i].Name)
	}
}

func exactNames(schema *batch.Schema, setting string, typed []string) ([]string, error) {
	var names []string
	for _, name := range typed {
		position, err := schema.Lookup(strings.TrimSpace(name))
		if err != nil {
			return nil, connector.Invalid("%s: %w", setting, err)
		}
		name = schema.Fields[position].Name
		if slices.Contains(names, name) {
			return nil, connector.Invalid("%s: %s is named twice", setting, name)
		}
		names = append(names, name)
	}
	return names, nil
}

func positions(schema *batch.Schema, names []string) ([]int, error) {
	found := make([]int, len(names))
	for i, name := range names {
		if found[i] = schema.Index(name); found[i] < 0 {
			return nil, blame(fmt.Errorf("the rows of %s lack the field %s", schema.Name, name), connector.InSource)
		}
	}
	return found, nil
}

func union(names, more []string) []string {
	all := slices.Clone(names)
	for _, name := range more {
		if !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}
