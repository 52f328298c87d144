package connector

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
)

// Link is an open system with the sources and sinks that work on it.
type Link struct {
	System
	Kind    *SystemKind
	Sources []LinkedSource
	Sinks   []LinkedSink
	// WorkDir is the host's.
	WorkDir string
	// Masking is nil without rules. The sources apply it already.
	Masking Masking
}

// LinkedSource is a kind of source with its instance for one system.
type LinkedSource struct {
	SourceKind
	Source func() Source
}

// LinkedSink is a kind of sink with its instance for one system.
type LinkedSink struct {
	SinkKind
	Sink func() Sink
}

// Source returns the source of a kind of object.
func (l *Link) Source(kind string) (LinkedSource, error) {
	var known []string
	for _, source := range l.Sources {
		if source.Kind == kind {
			return source, nil
		}
		known = append(known, source.Kind)
	}
	return LinkedSource{}, l.noSuchKind("read", kind, known)
}

// Sink returns the sink of a kind of object.
func (l *Link) Sink(kind string) (LinkedSink, error) {
	var known []string
	for _, sink := range l.Sinks {
		if sink.Kind == kind {
			return sink, nil
		}
		known = append(known, sink.Kind)
	}
	return LinkedSink{}, l.noSuchKind("write", kind, known)
}

func (l *Link) noSuchKind(verb, kind string, known []string) error {
	if len(known) == 0 {
		return Invalid("%s connections cannot %s objects", l.Kind.Title, verb)
	}
	return Invalid("%s connections cannot %s objects of kind %q (known: %s)", l.Kind.Title, verb, kind, strings.Join(known, ", "))
}

// Subject checks what a pipeline reads and returns it with its source. It does no I/O.
func (l *Link) Subject(from api.From, amounts string) (Source, Subject, error) {
	object, err := ParseObject(from.Object)
	if err != nil {
		return nil, Subject{}, err
	}
	kind, err := l.Source(object.Kind)
	if err != nil {
		return nil, Subject{}, err
	}
	subject := Subject{Object: object, Amounts: cmp.Or(batch.Amount(amounts), batch.Business)}
	if subject.Amounts != batch.Business && subject.Amounts != batch.Stored {
		return nil, Subject{}, Invalid("amounts must be business or stored, not %q", amounts)
	}
	subject.Options, err = Resolve(kind.Options, from.Options)
	for _, option := range kind.Options {
		if option.Naming && subject.Options[option.Name] != option.Default {
			subject.NamedBy = cmp.Or(subject.NamedBy, option.Name)
		}
	}
	return kind.Source(), subject, err
}

// Target checks what a pipeline writes and returns it with its sink. It does no I/O.
func (l *Link) Target(to api.To) (Sink, Target, error) {
	object, err := ParseObject(to.Object)
	if err != nil {
		return nil, Target{}, err
	}
	kind, err := l.Sink(object.Kind)
	if err != nil {
		return nil, Target{}, err
	}
	target := Target{Object: object, Write: cmp.Or(WriteMode(to.Write), kind.Writes[0]), Groups: kind.Groups}
	if !slices.Contains(kind.Writes, target.Write) {
		return nil, Target{}, Invalid("%s cannot be written with %q (possible: %v)", object, target.Write, kind.Writes)
	}
	if target.Options, err = Resolve(kind.Options, to.Options); err != nil {
		return nil, Target{}, err
	}
	if kind.Check != nil {
		err = kind.Check(target)
	}
	return kind.Sink(), target, err
}
