package connector

import (
	"context"

	"github.com/spile-hq/spile/api"
)

// Masking is the checked masking rules of a connection.
type Masking interface {
	// Wrap returns a source that gives no value which a rule hides.
	Wrap(source Source) Source
	// CheckRaw refuses an object whose values must not be shown as its system sends them.
	CheckRaw(object Object) error
	// Test looks for the objects and fields that the rules name.
	Test(ctx context.Context, link *Link) []api.Check
}

// Tracer is a Source that can say where an object's fields come from. Masking rules refuse the
// objects of any other, unless they name them.
type Tracer interface {
	// Trace reads no rows of the object. What it cannot find out goes into [Lineage.Unknown].
	Trace(ctx context.Context, subject Subject) (Lineage, error)
}

// Lineage lists the other names under which an object's values are known.
type Lineage struct {
	// Aliases are objects, written kind:name, that hold the same fields under the same names.
	Aliases []string
	// Fields holds the further places of each field.
	Fields map[string][]Place
	// Unknown, if set, says why the lists may lack something, as a clause such as "it is a view".
	Unknown string
	// AnyName means that whoever reads the object chooses its name, which therefore proves nothing.
	AnyName bool
}

// Place is a field of an object that is written kind:name.
type Place struct {
	Object string
	// Field is empty where the object is itself a kind of value, as an InfoObject is.
	Field string
	// Guess means that the value was copied from an object of which only the start is known, such as "dso:".
	Guess bool
}

// Add notes places of a field.
func (l *Lineage) Add(field string, places ...Place) {
	if l.Fields == nil {
		l.Fields = map[string][]Place{}
	}
	l.Fields[field] = append(l.Fields[field], places...)
}

// PlacesOf returns all places of a field.
func (l *Lineage) PlacesOf(field string) (places []Place) {
	for _, alias := range l.Aliases {
		places = append(places, Place{Object: alias, Field: field})
	}
	return append(places, l.Fields[field]...)
}

// Ability returns a source as one of the optional interfaces, such as [Clock], also from behind
// masking rules. It is not for those that give rows or fields.
func Ability[T any](source Source) (T, bool) {
	if wrapper, ok := source.(interface{ Unwrap() Source }); ok {
		source = wrapper.Unwrap()
	}
	ability, ok := source.(T)
	return ability, ok
}

// maskingOf returns nil for a connection without rules.
func maskingOf(settings Settings, host Host) (Masking, error) {
	switch {
	case len(settings.Masking) == 0:
		return nil, nil
	case host.Masking == nil:
		return nil, Invalid("masking rules need a server")
	}
	return host.Masking(settings.Masking)
}
