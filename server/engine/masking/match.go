package masking

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// hidden holds the rule of each field that has one, by the field's name.
type hidden map[string]*rule

// climbs matches a path that may go up a level, as it is or escaped for a URL.
var climbs = regexp.MustCompile(`(?i)(\.|%2e){2}`)

// admit refuses an object that could show a hidden value under a name that no rule knows.
func (r *Rules) admit(object connector.Object, lineage connector.Lineage) error {
	advice := "An admin can add a rule for its own fields, or if it holds nothing to hide: allow " + object.String()
	switch {
	case lineage.Unknown == "":
		return nil
	case lineage.AnyName:
		all := connector.Object{Kind: object.Kind, Name: "*"}
		if anyNames(r.allowing, all) {
			return nil
		}
		advice = "Read a table instead. An admin can add the rule allow " + all.String() + ", but editors can then read every value."
	case climbs.MatchString(object.Name) || path.Clean(object.Name) != object.Name:
		advice = "Write its name without .., ./, surplus slashes and escapes, which could lead around a rule."
	case anyNames(r.allowing, object) || r.ownRules(object) != nil:
		return nil
	}
	refusal := connector.Invalid("this connection has masking rules, and it is not known where the fields of %s come from: %s", object, lineage.Unknown)
	refusal.Advice = advice
	return refusal
}

// ownRules returns the rules that name an object in full. One with a pattern does not show that an
// admin has looked at it.
func (r *Rules) ownRules(object connector.Object) (own []*rule) {
	for _, rule := range r.hiding {
		if rule.object.exact() && rule.object.MatchString(object.String()) {
			own = append(own, rule)
		}
	}
	return own
}

// couldBeEvaded reports whether an option chooses the names by which rules find an object's fields.
func (r *Rules) couldBeEvaded(subject connector.Subject) bool {
	return subject.NamedBy != "" && anyNames(r.hiding, subject.Object)
}

// checkNames takes chosen names for the true ones only if the rules find all of theirs among them.
func (r *Rules) checkNames(subject connector.Subject, schema *batch.Schema) error {
	if !r.couldBeEvaded(subject) {
		return nil
	}
	var wanted []pattern
	for _, rule := range r.hiding {
		if rule.object.MatchString(subject.Object.String()) {
			wanted = append(wanted, rule.fields...)
		}
	}
	absent := func(name pattern) bool { return !slices.ContainsFunc(schema.Names(), name.MatchString) }
	// A * would also match a row that was taken for the header.
	if slices.ContainsFunc(wanted, pattern.exact) && !slices.ContainsFunc(wanted, absent) {
		return nil
	}
	refusal := connector.Invalid("with the option %s, %s could show masked values under other names", subject.NamedBy, subject.Object)
	refusal.Advice = "Its masking rules must then name only fields that it has, and at least one without a *."
	return refusal
}

// match gives each field the first rule that covers it.
func (r *Rules) match(object connector.Object, description *connector.Description, lineage connector.Lineage) (hidden, error) {
	lineage.Aliases = slices.Concat(lineage.Aliases, []string{object.String(), description.Object.String()})
	allowed, found := anyNames(r.allowing, object), hidden{}
	fields := make([]origin, len(description.Schema.Fields))
	for i, field := range description.Schema.Fields {
		fields[i] = originOf(field, lineage, allowed)
		if at := slices.IndexFunc(r.hiding, fields[i].coveredBy); at >= 0 {
			found[field.Name] = r.hiding[at]
		}
	}
	// An InfoObject's attributes and texts have different fields, and both go by its name.
	if object.Kind == infoObjectKind {
		return found, nil
	}
	// A field that was misspelt or renamed must not pass in the clear.
	for _, rule := range r.ownRules(object) {
		for _, name := range rule.fields {
			if !slices.ContainsFunc(fields, func(o origin) bool { return o.named(rule, name) }) {
				refusal := connector.Invalid("the masking rule %q names %s, which is no field of %s", rule.line, name.text, object)
				refusal.Advice = "An admin must correct the rule."
				return nil, refusal
			}
		}
	}
	return found, nil
}

// origin is every place of one field.
type origin []connector.Place

// originOf leaves the guesses out for an object that an admin has allowed.
func originOf(field batch.Field, lineage connector.Lineage, allowed bool) origin {
	places := lineage.PlacesOf(field.Name)
	if field.InfoObject != "" {
		places = append(places, connector.Place{Object: infoObjectKind + ":" + field.InfoObject})
	}
	return slices.DeleteFunc(places, func(p connector.Place) bool { return p.Guess && allowed })
}

func (o origin) coveredBy(r *rule) bool {
	if r.fields == nil {
		return slices.ContainsFunc(o, func(p connector.Place) bool { return p.Field == "" && r.object.MatchString(p.Object) })
	}
	return slices.ContainsFunc(r.fields, func(name pattern) bool { return o.named(r, name) })
}

// named reports whether this is the named field of a rule's object. Its InfoObject serves as its name.
func (o origin) named(r *rule, name pattern) bool {
	byInfoObject := slices.ContainsFunc(o, func(p connector.Place) bool {
		return p.Field == "" && name.MatchString(strings.TrimPrefix(p.Object, infoObjectKind+":"))
	})
	return slices.ContainsFunc(o, func(p connector.Place) bool {
		return p.Field != "" && r.reaches(p) && (byInfoObject || name.MatchString(p.Field))
	})
}

func (r *rule) reaches(p connector.Place) bool {
	if !p.Guess {
		return r.object.MatchString(p.Object)
	}
	fixed, _, open := strings.Cut(strings.ToUpper(r.object.text), "*")
	start := strings.ToUpper(p.Object)
	return strings.HasPrefix(fixed, start) || open && strings.HasPrefix(start, fixed)
}

func (h hidden) has(name string) bool { return h[name] != nil }

func (h hidden) verb(name string) string { return cmp.Or(h[name], new(rule)).verb }
