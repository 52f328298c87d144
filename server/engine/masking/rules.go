// Package masking applies a connection's masking rules to all its sources. docs/masking.md describes them.
package masking

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/steps"
)

// The limits of a connection's rules.
const (
	MaxRules     = 500
	MaxRuleBytes = 2000
)

// The first word of a rule.
const (
	maskVerb  = "mask"
	hashVerb  = "hash"
	allowVerb = "allow"
)

// infoObjectKind is the one kind of object that is itself a kind of value, so that its rule needs no field.
const infoObjectKind = "infoobject"

// pattern is a name in which * is any run and letter case does not count.
type pattern struct {
	text string
	*regexp.Regexp
}

func newPattern(text string) (pattern, error) {
	matcher, err := connector.Pattern(text)
	return pattern{text, matcher}, err
}

func (p pattern) exact() bool { return !strings.Contains(p.text, "*") }

type rule struct {
	line, verb string
	object     pattern
	fields     []pattern
	keepLast   int
	keyName    string
}

// Rules is checked rules. It is safe for concurrent use.
type Rules struct {
	hiding, allowing []*rule
	keys             steps.HashKeys
}

// With returns a [connector.Host.Masking] whose hashes are made with keys.
func With(keys steps.HashKeys) func(lines []string) (connector.Masking, error) {
	return func(lines []string) (connector.Masking, error) {
		rules, err := parse(lines)
		if err != nil {
			return nil, err
		}
		// No step can name these keys. It could otherwise hash a guess and compare the result.
		rules.keys = func(name string) []byte { return keys("masking/" + name) }
		return rules, nil
	}
}

// Tidy returns rules without blank lines and surplus spaces, or the first fault in them.
func Tidy(lines []string) (tidied []string, err error) {
	isBlank := func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }
	for _, line := range lines {
		if words := strings.FieldsFunc(line, isBlank); len(words) > 0 {
			tidied = append(tidied, strings.Join(words, " "))
		}
	}
	_, err = parse(tidied)
	return tidied, err
}

// Hashes reports whether a tidied rule hashes.
func Hashes(line string) bool {
	r, err := parseRule(line)
	return err == nil && r.verb == hashVerb
}

func parse(lines []string) (*Rules, error) {
	if len(lines) > MaxRules {
		return nil, connector.Invalid("a connection has at most %d masking rules", MaxRules)
	}
	rules := new(Rules)
	for i, line := range lines {
		switch r, err := parseRule(line); {
		case err != nil:
			return nil, connector.Invalid("masking rule %d, %.80q: %w", i+1, line, err)
		case r.verb == allowVerb:
			rules.allowing = append(rules.allowing, r)
		default:
			rules.hiding = append(rules.hiding, r)
		}
	}
	return rules, nil
}

// stray holds for what no name is written with here. A rule that held it would match nothing, unnoticed.
func stray(r rune) bool {
	return !unicode.IsPrint(r) || strings.ContainsRune("\"'`;“”„‘’", r)
}

func parseRule(line string) (r *rule, err error) {
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == ',' })
	switch {
	case len(line) > MaxRuleBytes:
		return nil, fmt.Errorf("a rule has at most %d bytes", MaxRuleBytes)
	case !utf8.ValidString(line) || strings.ContainsFunc(line, stray):
		return nil, errors.New("it holds a quote, a semicolon or an invisible character; write * in its place, as for a blank in a name")
	case len(words) < 2 || !slices.Contains([]string{maskVerb, hashVerb, allowVerb}, strings.ToLower(words[0])):
		return nil, errors.New("a rule is mask, hash or allow, then an object and its fields, as in mask table:KNA1 NAME1")
	}
	object, err := connector.ParseObject(words[1])
	if err != nil {
		return nil, err
	}
	r = &rule{line: line, verb: strings.ToLower(words[0])}
	if r.object, err = newPattern(object.String()); err != nil {
		return nil, err
	}
	for _, word := range words[2:] {
		if err := r.add(word); err != nil {
			return nil, err
		}
	}
	if r.verb == allowVerb {
		return r, nil
	}
	if r.fields == nil && object.Kind != infoObjectKind {
		return nil, errors.New("name its fields after the object, or * for all")
	}
	return r, steps.Check([]api.Step{r.step("any")})
}

// add takes a field or a setting.
func (r *rule) add(word string) (err error) {
	name, value, isSetting := strings.Cut(word, "=")
	switch name = strings.ToLower(name); {
	case r.verb == allowVerb:
		return errors.New("allow takes one object and nothing else")
	case !isSetting && strings.Contains(word, ":"):
		return errors.New("a rule names one object; write * for a colon in a field's name")
	case !isSetting:
		field, err := newPattern(word)
		r.fields = append(r.fields, field)
		return err
	case name == "keep_last" && r.verb == maskVerb:
		if r.keepLast, err = strconv.Atoi(value); err != nil {
			return errors.New("keep_last must be a number")
		}
	case name == "key_name" && r.verb == hashVerb:
		r.keyName = value
	default:
		return errors.New("the settings are keep_last=N for mask and key_name=NAME for hash")
	}
	return nil
}

func (r *rule) step(column string) api.Step {
	if r.verb == hashVerb {
		return api.Step{Hash: &api.HashStep{Columns: []string{column}, KeyName: r.keyName}}
	}
	return api.Step{Mask: &api.MaskStep{Columns: []string{column}, KeepLast: r.keepLast}}
}

func anyNames(rules []*rule, object connector.Object) bool {
	return slices.ContainsFunc(rules, func(r *rule) bool { return r.object.MatchString(object.String()) })
}

// CheckRaw implements connector.Masking.
func (r *Rules) CheckRaw(object connector.Object) error {
	refusal := connector.Invalid("this connection has masking rules, which cannot be applied to all that %s returns", object)
	switch {
	case anyNames(r.hiding, object):
		refusal.Advice = "Read it as an object, in a preview or a pipeline."
	case !anyNames(r.allowing, object):
		refusal.Advice = "If it returns nothing to hide, an admin can add the rule: allow " + object.String()
	default:
		return nil
	}
	return refusal
}

// Test implements connector.Masking. A rule with a misspelt object hides nothing, and only this tells.
func (r *Rules) Test(ctx context.Context, link *connector.Link) []api.Check {
	var tried, faults []string
	for _, rule := range r.hiding {
		object, _ := connector.ParseObject(rule.object.text) // It was made from one.
		if !rule.object.exact() || slices.Contains(tried, rule.object.text) {
			continue
		}
		tried = append(tried, rule.object.text)
		source, subject, err := link.Subject(api.From{Object: object.String()}, "")
		if err == nil {
			_, err = source.Describe(ctx, subject)
		}
		if err != nil {
			faults = append(faults, fmt.Sprintf("%s: %v", object, err))
		}
	}
	if faults != nil {
		return []api.Check{{Name: "Masking rules", Result: api.Failed, Detail: strings.Join(faults, "; "), Advice: "A rule hides nothing unless its names are right."}}
	}
	return []api.Check{{Name: "Masking rules", Result: api.Passed, Detail: fmt.Sprintf("Every object that is named in full was found (%d).", len(tried))}}
}
