package st

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// Namespace is that of the instructions, which is usually bound to the prefix tt.
const Namespace = "http://www.sap.com/transformation-templates"

// Template is a checked transformation that is not yet bound to types. It is safe for concurrent use.
type Template struct {
	main *definition
	// named holds the templates by their names in upper case.
	named map[string]*definition
}

// definition is one tt:template.
type definition struct {
	place             Position
	roots, parameters []*source
	body              []*source
}

// source is an element or a text as it stands in the template.
type source struct {
	// tag is nil for a text.
	*tag
	literal  string
	place    Position
	children []*source
	// conditions holds the parsed using, data and check attributes, by name.
	conditions map[string]*expression
	mapping    []pair
}

// instruction returns the local name of an element of [Namespace], or "".
func (s *source) instruction() string {
	if s.tag == nil || s.name.space != Namespace {
		return ""
	}
	return s.name.local
}

// setting returns an attribute that steers the transformation. On a literal element it has the prefix.
func (s *source) setting(local string) (string, bool) {
	if value, ok := s.attribute(name{local: local, space: Namespace}); ok || s.instruction() == "" {
		return strings.TrimSpace(value), ok
	}
	value, ok := s.attribute(name{local: local})
	return strings.TrimSpace(value), ok
}

func (s *source) get(local string) string {
	value, _ := s.setting(local)
	return value
}

// key returns the name attribute in the form in which names are compared.
func (s *source) key() string { return strings.ToUpper(s.get("name")) }

// Parse checks a template. Its errors are of type [*Error].
func Parse(text string) (*Template, error) {
	if len(text) > MaxTemplate {
		return nil, Position{1, 1}.errorf("a template may have at most %d KB", MaxTemplate>>10)
	}
	top, err := parseTree(strings.TrimPrefix(text, "\ufeff"))
	if err != nil {
		return nil, err
	}
	if len(top) == 0 {
		return nil, Position{1, 1}.errorf("the template is empty")
	}
	if top[0].instruction() != "transform" {
		return nil, top[0].place.errorf("a template begins with <tt:transform xmlns:tt=%q>", Namespace)
	}
	if len(top) > 1 {
		return nil, top[1].place.errorf("nothing may follow </tt:transform>")
	}
	if err := check(top[0], ""); err != nil {
		return nil, err
	}
	return define(top[0])
}

func parseTree(text string) ([]*source, error) {
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The template is text already, whichever encoding the file that it came from declared.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	reached, offset := Position{1, 1}, 0
	s := &scanner{decoder: decoder, position: func() Position {
		next := int(decoder.InputOffset())
		reached, offset = reached.after(text[offset:next]), next
		return reached
	}}
	open := []*source{{}}
	for {
		t, err := s.next()
		if err != nil {
			return nil, &Error{Template: t.at, Err: err}
		}
		parent := open[len(open)-1]
		if !isBlank(t.text) || t.text != "" && parent.instruction() == "text" {
			indent := t.text[:len(t.text)-len(strings.TrimLeft(t.text, whiteSpace))]
			parent.children = append(parent.children, &source{literal: t.text, place: t.textAt.after(indent)})
		}
		switch t.kind {
		case startTag:
			child := &source{tag: t, place: t.at}
			parent.children, open = append(parent.children, child), append(open, child)
		case endTag:
			open = open[:len(open)-1]
		case endOfInput:
			return parent.children, nil
		}
	}
}

func (p Position) after(text string) Position {
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		p, text = Position{p.Line + strings.Count(text, "\n"), 1}, text[last+1:]
	}
	p.Column += utf8.RuneCountInString(text)
	return p
}

func define(transform *source) (*Template, error) {
	t := &Template{named: map[string]*definition{}}
	for _, child := range transform.children {
		if child.instruction() != "template" {
			continue
		}
		if t.named[child.key()] != nil {
			return nil, child.place.errorf("a second tt:template has the name %q", child.get("name"))
		}
		d := &definition{place: child.place}
		for _, part := range child.children {
			if part.instruction() != "context" {
				d.body = append(d.body, part)
			} else if err := d.declare(part.children); err != nil {
				return nil, err
			}
		}
		t.named[child.key()] = d
	}
	wanted := transform.get("template")
	if t.main = t.named[strings.ToUpper(wanted)]; t.main != nil {
		return t, t.main.declare(transform.children)
	}
	if wanted != "" {
		return nil, transform.place.errorf("there is no tt:template named %s", wanted)
	}
	return nil, transform.place.errorf("the main template is missing: add a tt:template without a name")
}

func (d *definition) declare(declarations []*source) error {
	seen := map[string]bool{}
	for _, s := range slices.Concat(d.roots, d.parameters) {
		seen[s.key()] = true
	}
	for _, s := range declarations {
		switch s.instruction() {
		case "root":
			d.roots = append(d.roots, s)
		case "parameter":
			d.parameters = append(d.parameters, s)
		default:
			continue
		}
		if seen[s.key()] {
			return s.place.errorf("%s is declared twice", s.get("name"))
		}
		seen[s.key()] = true
	}
	return nil
}
