package st

import (
	"slices"
	"strings"
)

// outcome is how some steps relate to what the document holds next.
type outcome int

const (
	noPattern outcome = iota
	differs
	matches
)

func outcomeOf(matched bool) outcome {
	if matched {
		return matches
	}
	return differs
}

func (r *reader) isAt(element *step) bool {
	return r.atStart() && (element.lax || r.ahead.name.is(element.name))
}

// match compares the first marker of the steps with the document, and reads nothing. It looks past
// optional content that is not there.
func (r *reader) match(steps []*step) outcome {
	result := noPattern
	for _, s := range steps {
		switch s.kind {
		case elementStep:
			return outcomeOf(r.isAt(s) && !slices.ContainsFunc(s.fixed, func(wanted attribute) bool {
				value, ok := r.ahead.attribute(wanted.name)
				return !ok || value != wanted.value
			}))
		case attributeStep:
			_, ok := r.element.attribute(s.name)
			return outcomeOf(ok)
		case textStep:
			return outcomeOf(strings.HasPrefix(r.ahead.text, s.text))
		case emptyStep:
			return matches
		case valueStep, writeStep, skipStep:
			return result
		case loopStep, condStep, switchStep, groupStep:
			if s.kind != condStep || s.readable {
				if result = max(result, r.match(s.body)); result == matches {
					return matches
				}
			}
		}
	}
	return result
}

// knownChildren returns the names that an extensible element's content asks for, or nil if any name may be one.
func knownChildren(body []*step) []name {
	var known []name
	anyName := false
	each(body, func(s *step) {
		anyName = anyName || s.lax || s.kind == skipStep && s.name.local == ""
		if s.kind == elementStep || s.kind == skipStep {
			known = append(known, s.name)
		}
	})
	if anyName {
		return nil
	}
	return known
}

// next goes past a tag, and past the elements that an extensible element does not know.
func (r *reader) next() error {
	if err := r.advance(); err != nil {
		return err
	}
	return r.passUnknown()
}

func (r *reader) passUnknown() error {
	for r.known != nil && r.atStart() && !slices.ContainsFunc(r.known, r.ahead.name.is) {
		if err := r.discard(); err != nil {
			return err
		}
	}
	return nil
}

// discard passes over the element that starts ahead.
func (r *reader) discard() error {
	for depth := len(r.scanner.open); len(r.scanner.open) >= depth; {
		if err := r.advance(); err != nil {
			return err
		}
	}
	return r.advance()
}

func (r *reader) skip(s *step) error {
	for skipped := 0; s.count < 0 || skipped < s.count; skipped++ {
		if s.count == skipRest {
			r.ahead.text = ""
		}
		if !r.atStart() || s.name.local != "" && !r.ahead.name.is(s.name) {
			if s.count > 0 {
				return r.unexpected(s, "an element to skip")
			}
			break
		}
		if err := r.discard(); err != nil {
			return err
		}
	}
	return r.passUnknown()
}
