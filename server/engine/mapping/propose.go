package mapping

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
)

// Proposal is a column that might fill a field.
type Proposal struct {
	Column, Why string

	field, column int
	score         float64
}

// Propose pairs the fields and columns that are left, the likeliest first. The result is by field.
func (m *Match) Propose() map[int]Proposal {
	var candidates []Proposal
	var fields, columns []look
	for field, s := range m.Sources {
		if !s.Given && !s.fills() {
			fields = append(fields, lookOf(m.Fields, field))
		}
	}
	for _, column := range m.Unused() {
		if !slices.Contains(m.ignored, column) {
			columns = append(columns, lookOf(m.Columns, column))
		}
	}
	for _, field := range fields {
		for _, column := range columns {
			score, why := likeness(column, field)
			if score == 0 && field.class != "" && column.class == field.class && only(fields, field.class) && only(columns, field.class) {
				score, why = 0.1, "each is the only "+field.class+" left"
			}
			if score == 0 || !convertible(column.Kind, field.Kind) {
				continue
			}
			if column.Kind == field.Kind {
				score += 0.05
			}
			candidates = append(candidates, Proposal{column.Name, why, field.position, column.position, score})
		}
	}
	slices.SortStableFunc(candidates, func(a, b Proposal) int { return cmp.Compare(b.score, a.score) })
	chosen, taken := map[int]Proposal{}, map[int]bool{}
	for _, p := range candidates {
		if _, filled := chosen[p.field]; !filled && !taken[p.column] {
			chosen[p.field], taken[p.column] = p, true
		}
	}
	return chosen
}

// look is what a field or column is compared by.
type look struct {
	batch.Field
	position int
	// name and description are in lower case, as words.
	name, description []string
	// class is set for the types that are rare enough to say something.
	class string
}

var (
	word       = regexp.MustCompile(`\p{Lu}+\p{Ll}*|\p{Ll}+|\p{Lo}+|\d+`)
	ownPrefix  = regexp.MustCompile(`^(?i)(/BI[C0]/)?Z*`)
	sameAsWord = map[string]string{"no": "number", "nr": "number", "num": "number", "id": "number", "qty": "quantity", "amt": "amount", "curr": "currency", "ccy": "currency"}
)

func words(text string) []string {
	found := word.FindAllString(text, -1)
	for i, w := range found {
		w = strings.ToLower(w)
		found[i] = cmp.Or(sameAsWord[w], w)
	}
	return found
}

func lookOf(schema *batch.Schema, position int) look {
	f := schema.Fields[position]
	l := look{Field: f, position: position, name: words(ownPrefix.ReplaceAllString(f.Name, "")), description: words(f.Description)}
	switch {
	case strings.HasPrefix(f.SourceType, "CUKY"), slices.ContainsFunc(schema.Fields, func(other batch.Field) bool { return other.Currency == f.Name }):
		l.class = "currency"
	case f.Kind == batch.Decimal && f.Scale > 0:
		l.class = "decimal number"
	case f.Kind == batch.Date, f.Kind == batch.Time, f.Kind == batch.Timestamp:
		l.class = string(f.Kind)
	}
	return l
}

func only(looks []look, class string) bool {
	count := 0
	for _, l := range looks {
		if l.class == class {
			count++
		}
	}
	return count == 1
}

// likeness is from 0, for none, to 1.
func likeness(column, field look) (score float64, why string) {
	same := func(a, b []string) bool { return len(a) > 0 && strings.Join(a, "") == strings.Join(b, "") }
	switch {
	case same(column.name, field.name):
		return 1, "nearly the same name"
	case same(column.description, field.description):
		return 0.9, "the same description"
	case same(column.name, field.description), same(column.description, field.name):
		return 0.8, "the name of one is the description of the other"
	}
	ours, theirs := distinct(column.name, column.description), distinct(field.name, field.description)
	shared := slices.DeleteFunc(slices.Clone(ours), func(w string) bool { return len(w) < 3 || !slices.Contains(theirs, w) })
	if len(shared) == 0 || len(shared) == 1 && shared[0] == "number" {
		return 0, ""
	}
	if score = float64(len(shared)) / float64(len(ours)+len(theirs)-len(shared)); score < 0.2 {
		return 0, ""
	}
	if column.class != "" && column.class == field.class {
		score += 0.3
	}
	return 0.15 + score/2, fmt.Sprintf("both speak of %q", strings.Join(shared, " "))
}

func distinct(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
