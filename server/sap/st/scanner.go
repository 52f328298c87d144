package st

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const xmlNamespace = "http://www.w3.org/XML/1998/namespace"

// name is the name of an element or attribute. Its prefix does not count in a comparison.
type name struct{ prefix, local, space string }

func (n name) is(other name) bool { return n.local == other.local && n.space == other.space }

func (n name) String() string {
	if n.prefix == "" {
		return n.local
	}
	return n.prefix + ":" + n.local
}

type attribute struct {
	name
	value string
}

type namespace struct{ prefix, uri string }

// scope holds the namespaces in force, innermost last.
type scope []namespace

func (s scope) uri(prefix string) (string, bool) {
	for _, declared := range slices.Backward(s) {
		if declared.prefix == prefix {
			return declared.uri, true
		}
	}
	if prefix == "xml" {
		return xmlNamespace, true
	}
	return "", prefix == ""
}

func (s scope) resolve(raw xml.Name, isAttribute bool) (name, error) {
	if isAttribute && raw.Space == "" {
		return name{local: raw.Local}, nil
	}
	uri, ok := s.uri(raw.Space)
	if !ok {
		return name{}, fmt.Errorf("the prefix %s is not declared", raw.Space)
	}
	return name{raw.Space, raw.Local, uri}, nil
}

type tagKind int

const (
	startTag tagKind = iota
	endTag
	endOfInput
)

// tag is a tag with the text that stands before it.
type tag struct {
	kind       tagKind
	text       string
	name       name
	attributes []attribute
	declared   []namespace
	// scope is set for a start tag.
	scope      scope
	at, textAt Position
}

// scanner reads well-formed XML within the limits.
type scanner struct {
	decoder *xml.Decoder
	// position gives the place that the decoder has reached.
	position func() Position
	open     []*tag
	text     []byte
}

// next returns the next tag. With an error, the tag holds only the place.
func (s *scanner) next() (*tag, error) {
	t := &tag{textAt: s.position()}
	for s.text = s.text[:0]; ; {
		t.at = s.position()
		token, err := s.decoder.RawToken()
		if err != nil {
			t.kind, t.text = endOfInput, string(s.text)
			return t, s.explain(t, err)
		}
		switch token := token.(type) {
		case xml.CharData:
			s.text = append(s.text, token...)
		case xml.Directive:
			return t, errors.New("document type and entity declarations are refused")
		case xml.StartElement:
			t.text = string(s.text)
			return t, s.start(t, token)
		case xml.EndElement:
			t.kind, t.text = endTag, string(s.text)
			return t, s.end(t, name{prefix: token.Name.Space, local: token.Name.Local})
		}
	}
}

func (s *scanner) explain(t *tag, err error) error {
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		t.at = s.position()
		return fmt.Errorf("malformed XML: %.200s", syntax.Msg)
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case len(s.open) > 0:
		t.at = s.open[len(s.open)-1].at
		return fmt.Errorf("<%s> is never closed", s.open[len(s.open)-1].name)
	}
	return nil
}

func (s *scanner) start(t *tag, token xml.StartElement) (err error) {
	switch {
	case len(s.open) == MaxDepth:
		return fmt.Errorf("elements are nested more than %d deep", MaxDepth)
	case len(token.Attr) > maxAttributes:
		return fmt.Errorf("an element has more than %d attributes", maxAttributes)
	case len(s.open) > 0:
		t.scope = s.open[len(s.open)-1].scope
	}
	var plain []xml.Attr
	for i, a := range token.Attr {
		switch {
		case slices.ContainsFunc(token.Attr[:i], func(earlier xml.Attr) bool { return earlier.Name == a.Name }):
			return fmt.Errorf("the attribute %s is given twice", a.Name.Local)
		case a.Name.Space == "xmlns":
			t.declared = append(t.declared, namespace{a.Name.Local, a.Value})
		case a.Name == xml.Name{Local: "xmlns"}:
			t.declared = append(t.declared, namespace{"", a.Value})
		default:
			plain = append(plain, a)
		}
	}
	if t.scope = append(slices.Clip(t.scope), t.declared...); len(t.scope) > maxAttributes {
		return fmt.Errorf("more than %d namespaces are declared", maxAttributes)
	}
	for _, a := range plain {
		resolved, err := t.scope.resolve(a.Name, true)
		if err != nil {
			return err
		}
		t.attributes = append(t.attributes, attribute{resolved, a.Value})
	}
	t.name, err = t.scope.resolve(token.Name, false)
	s.open = append(s.open, t)
	return err
}

func (s *scanner) end(t *tag, closed name) error {
	if len(s.open) == 0 {
		return fmt.Errorf("</%s> closes no element", closed)
	}
	opened := s.open[len(s.open)-1]
	if opened.name.String() != closed.String() {
		return fmt.Errorf("</%s> closes <%s> of line %d", closed, opened.name, opened.at.Line)
	}
	t.name, s.open = opened.name, s.open[:len(s.open)-1]
	return nil
}

func (t *tag) attribute(wanted name) (string, bool) {
	for _, a := range t.attributes {
		if a.is(wanted) {
			return a.value, true
		}
	}
	return "", false
}

const whiteSpace = " \t\r\n"

func isBlank(text string) bool { return strings.Trim(text, whiteSpace) == "" }
