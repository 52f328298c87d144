package st

import (
	"slices"
	"strconv"
	"strings"
)

// rule says what an instruction may look like. Each field is a list of words.
type rule struct {
	required, optional string
	// holds names the instructions inside, or is one of the constants below.
	holds string
}

const (
	anyContent = "*"
	onlyText   = "#"
	cases      = "cond s-cond d-cond"
	// placed are the instructions that stand only where another one names them.
	placed = "transform template context root parameter with-root with-parameter"
	// onLiterals are the attributes of [Namespace] that a literal element takes.
	onLiterals = "ref value-ref map lax extensible"
)

var conditionRule = rule{"", "using data check s-check d-check frq ref", anyContent}

// rules is the supported subset. The types that a root declares are those it is bound to.
var rules = map[string]rule{
	"transform":      {"", "template version", "root parameter template"},
	"template":       {"", "name", anyContent},
	"context":        {"", "", "root parameter"},
	"root":           {"name", "type line-type length decimals", ""},
	"parameter":      {"name", "val kind", ""},
	"text":           {"", "", onlyText},
	"value":          {"", "ref map", ""},
	"write":          {"var", "map", ""},
	"attribute":      {"name", "ref value-ref map", anyContent},
	"ref":            {"name", "", anyContent},
	"loop":           {"", "ref name", anyContent},
	"cond":           conditionRule,
	"s-cond":         conditionRule,
	"d-cond":         conditionRule,
	"switch":         {"", "ref", cases},
	"group":          {"", "ref", cases},
	"apply":          {"name", "ref", "with-root with-parameter"},
	"with-root":      {"name", "ref", ""},
	"with-parameter": {"name", "ref val var", ""},
	"skip":           {"", "name count", ""},
	"empty":          {},
}

var choices = map[string]string{"frq": "1 ? *", "lax": "on off", "extensible": "on off deep-static deep-dynamic", "kind": "in in/out"}

func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// check refuses what lies outside the subset, and parses conditions and mappings.
func check(s *source, parent string) error {
	instruction := s.instruction()
	r, known := rules[instruction]
	switch {
	case instruction == "":
		r = rule{optional: onLiterals, holds: anyContent}
	case !known:
		return s.place.errorf("tt:%s is not supported", instruction)
	}
	if err := checkPlace(s, parent); err != nil || s.tag == nil {
		return err
	}
	for _, a := range s.attributes {
		if instruction == "" && a.space != Namespace {
			continue
		}
		if !among(a.local, r.required+" "+r.optional) {
			return s.place.errorf("the attribute %s of %s is not supported", a.name, s.name)
		}
		if err := s.parseSetting(a.local, strings.TrimSpace(a.value)); err != nil {
			return err
		}
	}
	if r.required != "" && s.get(r.required) == "" {
		return s.place.errorf("%s needs the attribute %s", s.name, r.required)
	}
	if instruction == "" {
		instruction = anyContent
	}
	for _, child := range s.children {
		if err := check(child, instruction); err != nil {
			return err
		}
	}
	return nil
}

func checkPlace(s *source, parent string) error {
	holds, instruction := rules[parent].holds, s.instruction()
	switch {
	case parent == "", parent == "template" && instruction == "context":
	case parent == anyContent || holds == anyContent:
		if among(instruction, placed) {
			return s.place.errorf("%s cannot stand here", s.name)
		}
	case s.tag == nil:
		if holds != onlyText {
			return s.place.errorf("text cannot stand in tt:%s", parent)
		}
	case !among(instruction, holds):
		return s.place.errorf("%s cannot stand in tt:%s", s.name, parent)
	}
	return nil
}

func (s *source) parseSetting(setting, value string) (err error) {
	switch setting {
	case "using", "data", "check", "s-check", "d-check":
		if s.conditions == nil {
			s.conditions = map[string]*expression{}
		}
		s.conditions[setting], err = parseCondition(value)
	case "map":
		s.mapping, err = parseMapping(value)
	case "val":
		_, err = parseLiteral(value)
	case "count":
		if n, err := strconv.Atoi(value); value != "*" && (err != nil || n < 0) {
			return s.place.errorf("count must be a number or *, not %q", value)
		}
	default:
		if allowed, ok := choices[setting]; ok && !among(value, allowed) {
			return s.place.errorf("%s=%q is not supported (possible: %s)", setting, value, allowed)
		}
	}
	if err != nil {
		return s.place.errorf("%s: %w", setting, err)
	}
	return nil
}
