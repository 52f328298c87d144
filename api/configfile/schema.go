package configfile

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
)

// schema is the part of JSON Schema 2020-12 that the file needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []json.RawMessage  `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     json.Number        `json:"minimum,omitempty"`
	Maximum     json.Number        `json:"maximum,omitempty"`
	Default     string             `json:"default,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	// Others is the schema of the members that Properties does not name, or false.
	Others any       `json:"additionalProperties,omitempty"`
	AnyOf  []*schema `json:"anyOf,omitempty"`
	AllOf  []*schema `json:"allOf,omitempty"`
	If     *schema   `json:"if,omitempty"`
	Then   *schema   `json:"then,omitempty"`
}

// Schema returns the file's JSON Schema, with the options that the kinds declare. It describes the
// file as written: with its variables, and with numbers and truth values where text is meant.
func Schema(kinds api.Kinds) ([]byte, error) {
	root := schemaOf(reflect.TypeFor[api.Config](), "")
	root.Dialect, root.Title = "https://json-schema.org/draft/2020-12/schema", "Spile connections and pipelines"
	connection, pipeline := root.Properties["connections"].Others.(*schema), root.Properties["pipelines"].Others.(*schema)
	// A pipeline names its connection, not its system, so kinds of the same name share their options.
	sources, sinks := map[string][]api.Option{}, map[string][]api.Option{}
	for _, system := range kinds.Systems {
		connection.optionsIf("url", system.Schemes, system.Options)
		for _, source := range system.Sources {
			sources[source.Kind] = append(sources[source.Kind], source.Options...)
		}
		for _, sink := range system.Sinks {
			sinks[sink.Kind] = append(sinks[sink.Kind], sink.Options...)
		}
	}
	for side, options := range map[string]map[string][]api.Option{"from": sources, "to": sinks} {
		for _, kind := range slices.Sorted(maps.Keys(options)) {
			pipeline.Properties[side].optionsIf("object", []string{kind}, options[kind])
		}
	}
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

func schemaOf(t reflect.Type, tag reflect.StructTag) *schema {
	s := &schema{Description: tag.Get("doc")}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), tag)
	case reflect.String:
		s.Type = []string{"string", "number", "boolean"}
		if choices := tag.Get("enum"); choices != "" {
			s.allow(strings.Split(choices, ","))
		}
	case reflect.Bool:
		s.Type = []string{"boolean"}
	case reflect.Int, reflect.Int64:
		s.Type, s.Minimum, s.Maximum = []string{"integer"}, json.Number(tag.Get("minimum")), json.Number(tag.Get("maximum"))
	case reflect.Slice:
		s.Type, s.Items = []string{"array"}, schemaOf(t.Elem(), "")
	case reflect.Map:
		value := schemaOf(t.Elem(), "")
		value.Type = append(value.Type, "null")
		s.Type, s.Others = []string{"object"}, value
	case reflect.Struct:
		s.Type, s.Others, s.Properties = []string{"object"}, false, map[string]*schema{}
		for field := range t.Fields() {
			name, flags, _ := strings.Cut(field.Tag.Get("yaml"), ",")
			member := schemaOf(field.Type, field.Tag)
			if s.Properties[name] = member; strings.Contains(flags, "omitempty") {
				member.Type = append(member.Type, "null")
			} else {
				s.Required = append(s.Required, name)
			}
		}
	default:
		panic(fmt.Sprintf("the file's schema has no form for %v", t))
	}
	return s
}

// variable matches text that the command line fills in.
func variable() *schema { return &schema{Type: []string{"string"}, Pattern: `\$\{\w+\}`} }

// allow narrows a value to some choices, each also as YAML reads it without quotes.
func (s *schema) allow(choices []string) {
	listed := &schema{}
	for _, choice := range choices {
		quoted, _ := json.Marshal(choice) // Text always encodes.
		if listed.Enum = append(listed.Enum, quoted); json.Valid([]byte(choice)) {
			listed.Enum = append(listed.Enum, json.RawMessage(choice))
		}
	}
	s.AnyOf = []*schema{listed, variable(), {Type: []string{"null"}}}
}

// optionsIf declares the options that hold where a member starts with one of the prefixes and a colon.
func (s *schema) optionsIf(member string, prefixes []string, options []api.Option) {
	declared := &schema{Others: false, Properties: map[string]*schema{}}
	for _, option := range options {
		value := optionSchema(option)
		if earlier := declared.Properties[option.Name]; earlier != nil && !reflect.DeepEqual(earlier, value) {
			value = &schema{AnyOf: []*schema{earlier, value}}
		}
		declared.Properties[option.Name] = value
	}
	quoted := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		quoted[i] = regexp.QuoteMeta(prefix)
	}
	s.AllOf = append(s.AllOf, &schema{
		If:   &schema{Required: []string{member}, Properties: map[string]*schema{member: {Pattern: "^(" + strings.Join(quoted, "|") + "):"}}},
		Then: &schema{Properties: map[string]*schema{"options": declared}},
	})
}

func optionSchema(option api.Option) *schema {
	s := &schema{Title: option.Label, Description: option.Help, Default: option.Default}
	switch option.Type {
	case "choice":
		s.allow(option.Choices)
	case "bool":
		s.allow([]string{"true", "false"})
	case "int":
		number := &schema{Type: []string{"integer", "string", "null"}, Pattern: `^-?[0-9]+$`,
			Minimum: json.Number(fmt.Sprint(option.Min)), Maximum: json.Number(fmt.Sprint(option.Max))}
		s.AnyOf = []*schema{number, variable()}
	}
	return s
}
