package st

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spile-hq/spile/server/sap/abap"
)

// Read reads a document in UTF-8 as it streams in, and returns all roots. What the document does not
// set is initial. Errors in the document are of type [*Error].
func (p *Program) Read(document io.Reader) (abap.Struct, error) {
	const byteOrderMark = "\ufeff"
	buffered := bufio.NewReader(&bounded{document, MaxDocument})
	if start, _ := buffered.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
		_, _ = buffered.Discard(len(byteOrderMark)) // They are in the buffer.
	}
	decoder := xml.NewDecoder(buffered)
	decoder.CharsetReader = func(string, io.Reader) (io.Reader, error) { return nil, errors.New("only UTF-8 is read") }
	roots := p.roots.Initial()
	r := &reader{values: p.values(roots), element: &tag{}, scanner: scanner{decoder: decoder, position: func() Position {
		line, column := decoder.InputPos()
		return Position{line, column}
	}}}
	r.data = r.values
	if err := r.advance(); err != nil {
		return nil, err
	}
	if err := r.steps(p.steps); err != nil {
		return nil, err
	}
	if !r.atEnd() {
		return nil, r.unexpected(&step{}, "the end of the document")
	}
	return roots.(abap.Struct), nil
}

type bounded struct {
	io.Reader
	room int
}

func (b *bounded) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.room -= n; b.room < 0 {
		return 0, fmt.Errorf("a document may have at most %d MB", MaxDocument>>20)
	}
	return n, err
}

// reader looks one tag ahead. The text before that tag is cut off as it is read.
type reader struct {
	judge
	scanner scanner
	values  values
	ahead   *tag
	// element is the one that the reader is in.
	element *tag
	// known is nil unless that element is extensible, and then holds the children not to pass over.
	known []name
}

func (r *reader) advance() (err error) {
	if r.ahead, err = r.scanner.next(); err != nil {
		return &Error{Document: r.ahead.at, Err: err}
	}
	return nil
}

func (r *reader) atEnd() bool { return r.ahead.kind != startTag && isBlank(r.ahead.text) }

func (r *reader) atStart() bool { return r.ahead.kind == startTag && isBlank(r.ahead.text) }

func (r *reader) fail(s *step, err error) error {
	return &Error{Template: s.at, Document: r.ahead.at, Err: err}
}

func (r *reader) unexpected(s *step, wanted string) error {
	found := "the end of the document"
	switch {
	case !isBlank(r.ahead.text):
		found = fmt.Sprintf("the text %.40q", strings.TrimSpace(r.ahead.text))
	case r.ahead.kind == startTag:
		found = describe(r.ahead.name)
	case r.ahead.kind == endTag:
		found = fmt.Sprintf("</%s>", r.ahead.name)
	}
	return r.fail(s, fmt.Errorf("expected %s, found %s", wanted, found))
}

func describe(n name) string {
	if n.space == "" {
		return fmt.Sprintf("<%s>", n.local)
	}
	return fmt.Sprintf("<%s> of the namespace %s", n.local, n.space)
}

func (r *reader) steps(steps []*step) (err error) {
	for _, s := range steps {
		switch s.kind {
		case elementStep:
			err = r.readElement(s)
		case attributeStep:
			err = r.readAttribute(s)
		case textStep:
			rest, found := strings.CutPrefix(r.ahead.text, s.text)
			if r.ahead.text = rest; !found {
				err = r.unexpected(s, fmt.Sprintf("the text %.40q", s.text))
			}
		case valueStep, writeStep:
			err = r.readValue(s)
		case loopStep:
			err = r.readLoop(s)
		case condStep:
			if s.readable && r.match(s.body) != differs {
				err = r.readCase(s)
			}
		case switchStep:
			err = r.readSwitch(s)
		case groupStep:
			err = r.readGroup(s)
		case skipStep:
			err = r.skip(s)
		case emptyStep:
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) readElement(s *step) error {
	if !r.isAt(s) {
		return r.unexpected(s, describe(s.name))
	}
	for _, wanted := range s.fixed {
		if value, ok := r.ahead.attribute(wanted.name); !ok || value != wanted.value {
			return r.fail(s, fmt.Errorf("<%s> must have %s=%q", r.ahead.name, wanted.name, wanted.value))
		}
	}
	outer, outerKnown := r.element, r.known
	r.element, r.known = r.ahead, s.known
	if err := r.next(); err != nil {
		return err
	}
	if err := r.steps(s.body); err != nil {
		return err
	}
	for s.extensible && r.atStart() {
		if err := r.discard(); err != nil {
			return err
		}
	}
	if !r.atEnd() {
		return r.unexpected(s, fmt.Sprintf("</%s>", r.element.name))
	}
	r.element, r.known = outer, outerKnown
	return r.next()
}

// readAttribute lets the value stand in for the document.
func (r *reader) readAttribute(s *step) error {
	value, ok := r.element.attribute(s.name)
	ahead := r.ahead
	defer func() { r.ahead = ahead }()
	if r.ahead = (&tag{kind: endTag, name: s.name, text: value, at: r.element.at}); !ok {
		return r.fail(s, fmt.Errorf("<%s> lacks the attribute %s", r.element.name, s.name))
	}
	if err := r.steps(s.body); err != nil || r.atEnd() {
		return err
	}
	return r.unexpected(s, "the end of the attribute "+s.name.String())
}

func (r *reader) readValue(s *step) error {
	text := r.ahead.text
	if end := strings.Index(text, s.text); s.text != "" && end >= 0 {
		text = text[:end]
	}
	if r.ahead.text = r.ahead.text[len(text):]; s.kind == writeStep {
		return nil
	}
	value, err := parseForm(s.node, text)
	if s.mapping != nil {
		for _, entry := range s.mapping.inward {
			if string(entry.text) == text {
				value, err = s.node.t.Normalize(string(entry.value))
				break
			}
		}
	}
	if err != nil {
		return &Error{Template: s.at, Document: r.element.at, Err: &ValueError{Node: s.node.label, Err: err}}
	}
	r.values.set(s.node, value)
	return nil
}

// mark tells whether anything was read between two calls.
type mark struct {
	ahead *tag
	text  int
}

func (r *reader) mark() mark { return mark{r.ahead, len(r.ahead.text)} }

func (r *reader) readLoop(s *step) error {
	table := abap.Table{}
	for !r.atEnd() && r.match(s.body) != differs {
		before := r.mark()
		r.values[s.row.slot] = s.row.t.Initial()
		if err := r.steps(s.body); err != nil {
			return err
		}
		if r.mark() == before {
			break
		}
		table = append(table, r.values[s.row.slot])
	}
	r.values.set(s.node, table)
	return nil
}

func (r *reader) readCase(s *step) error {
	start := r.ahead.at
	if err := r.steps(s.body); err != nil {
		return err
	}
	for _, a := range s.assigned {
		if a.value == nil {
			a.value = a.node.t.Initial()
		}
		r.values.set(a.node, a.value)
	}
	if !r.holds(s.check) {
		return &Error{Template: s.at, Document: start, Err: ErrCheck}
	}
	return nil
}

func (r *reader) readSwitch(s *step) error {
	for _, wanted := range []outcome{matches, noPattern} {
		for _, c := range s.body {
			if c.readable && r.match(c.body) == wanted {
				return r.readCase(c)
			}
		}
	}
	return r.fail(s, ErrNoCase)
}

func (r *reader) readGroup(s *step) error {
	seen := make([]bool, len(s.body))
	for advanced := true; advanced; {
		advanced = false
		for i, c := range s.body {
			if !c.readable || seen[i] && c.frequency != "*" || r.match(c.body) != matches {
				continue
			}
			before := r.mark()
			if err := r.readCase(c); err != nil {
				return err
			}
			seen[i], advanced = true, advanced || r.mark() != before
		}
	}
	for i, c := range s.body {
		if c.readable && !seen[i] && c.frequency == "1" {
			return r.unexpected(c, "this case of tt:group")
		}
	}
	return nil
}
