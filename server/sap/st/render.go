package st

import (
	"fmt"
	"io"
	"slices"
)

// Declaration starts every document that is written.
const Declaration = `<?xml version="1.0" encoding="utf-8"?>`

const (
	flushSize = 64 << 10
	// roundsPerRow bounds loops inside loops, which could otherwise spin for years and write nothing.
	roundsPerRow = 1000
	spareRounds  = 1 << 20
)

// data is what a template is filled from.
type data interface {
	// appendScalar appends an elementary node's canonical text.
	appendScalar(dst []byte, n *node) []byte
	// appendXML appends its form in XML.
	appendXML(dst []byte, n *node, e *escapes) ([]byte, error)
	rows(table *node) int
	// seek makes a row of a loop's table its current one.
	seek(loop *step, row int)
}

type action int

const (
	nothing action = iota
	writeValue
	writeLoop
	writeIf
	writeSwitch
	// openTag leaves a start tag open for attributes, and closeTag ends it if that is still to do.
	openTag
	closeTag
	startAttribute
)

// operation is some fixed text and the action that follows it.
type operation struct {
	literal []byte
	action  action
	step    *step
	escapes *escapes
	body    []operation
}

// plan joins all the fixed text between two actions into one piece.
type plan struct {
	operations []operation
	literal    []byte
}

func (p *plan) write(texts ...string) {
	for _, text := range texts {
		p.literal = append(p.literal, text...)
	}
}

func (p *plan) escaped(text string, e *escapes) {
	p.literal, _ = e.append(p.literal, []byte(text)) // It comes from XML.
}

func (p *plan) add(o operation) {
	o.literal, p.literal = p.literal, nil
	p.operations = append(p.operations, o)
}

// setting is what steps need to know of the element around them.
type setting struct {
	escapes *escapes
	// tagOpen means that the start tag may still wait for its end.
	tagOpen bool
}

func lower(steps []*step, in setting) []operation {
	var p plan
	if p.steps(steps, in); len(p.literal) > 0 {
		p.add(operation{})
	}
	return p.operations
}

func (p *plan) steps(steps []*step, in setting) {
	for _, s := range steps {
		if in.tagOpen && (s.kind == elementStep || s.kind == textStep || s.kind == valueStep || s.kind == writeStep) {
			p.add(operation{action: closeTag})
			in.tagOpen = false
		}
		switch s.kind {
		case elementStep:
			p.element(s)
		case attributeStep:
			p.add(operation{action: startAttribute, step: s})
			p.write(" ", s.name.String(), `="`)
			p.steps(s.body, setting{escapes: inAttribute})
			p.write(`"`)
		case textStep:
			p.escaped(s.text, in.escapes)
		case valueStep, writeStep:
			p.add(operation{action: writeValue, step: s, escapes: in.escapes})
		case loopStep:
			p.add(operation{action: writeLoop, step: s, body: lower(s.body, in)})
		case condStep:
			p.add(operation{action: writeIf, step: s, body: lower(s.body, in)})
		case switchStep:
			p.add(operation{action: writeSwitch, step: s, body: lower(s.body, in)})
		case groupStep:
			p.steps(s.body, in)
		case skipStep, emptyStep:
		}
	}
}

func (p *plan) element(s *step) {
	p.write("<", s.name.String())
	var attributes []attribute
	for _, n := range s.declared {
		declaration := name{prefix: "xmlns", local: n.prefix}
		if n.prefix == "" {
			declaration = name{local: "xmlns"}
		}
		attributes = append(attributes, attribute{declaration, n.uri})
	}
	for _, a := range append(attributes, s.fixed...) {
		p.write(" ", a.String(), `="`)
		p.escaped(a.value, inAttribute)
		p.write(`"`)
	}
	in := setting{escapes: inText}
	each(s.body, func(inner *step) { in.tagOpen = in.tagOpen || inner.kind == attributeStep })
	switch {
	case len(s.body) == 0:
		p.write("/>")
		return
	case in.tagOpen:
		p.add(operation{action: openTag, step: s})
		p.steps(s.body, in)
		p.add(operation{action: closeTag})
	default:
		p.write(">")
		p.steps(s.body, in)
	}
	p.write("</", s.name.String(), ">")
}

// renderer writes one document at a time, and keeps its memory for the next.
type renderer struct {
	judge
	writer io.Writer
	out    []byte
	rounds int
	// open means that a start tag waits for its end, and attributes holds those that it has.
	open       bool
	attributes []attribute
}

func (r *renderer) document(w io.Writer, operations []operation, rows int) error {
	r.writer, r.out, r.open, r.rounds = w, append(r.out[:0], Declaration...), false, spareRounds+roundsPerRow*rows
	if err := r.run(operations); err != nil {
		return err
	}
	return r.flush()
}

func (r *renderer) flush() error {
	_, err := r.writer.Write(r.out)
	r.out = r.out[:0]
	return err
}

func (r *renderer) run(operations []operation) (err error) {
	for i := range operations {
		o := &operations[i]
		r.out = append(r.out, o.literal...)
		switch o.action {
		case writeValue:
			err = r.value(o)
		case writeLoop:
			err = r.loop(o)
		case writeIf:
			if r.holds(o.step.write) {
				err = r.run(o.body)
			}
		case writeSwitch:
			err = r.choose(o)
		case openTag:
			r.open, r.attributes = true, append(r.attributes[:0], o.step.fixed...)
		case closeTag:
			if r.open {
				r.out, r.open = append(r.out, '>'), false
			}
		case startAttribute:
			err = r.attribute(o.step)
		case nothing:
		}
		if err == nil && len(r.out) >= flushSize {
			err = r.flush()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *renderer) value(o *operation) (err error) {
	s := o.step
	if s.mapping != nil {
		value := r.text(0, operand{node: s.node})
		for _, entry := range s.mapping.outward {
			if compare(value, entry.value, s.mapping.numeric) == 0 {
				r.out, err = o.escapes.append(r.out, entry.text)
				return err
			}
		}
	}
	if r.out, err = r.data.appendXML(r.out, s.node, o.escapes); err != nil {
		return &Error{Template: s.at, Err: &ValueError{Node: s.node.label, Err: err}}
	}
	return nil
}

func (r *renderer) loop(o *operation) error {
	rows := r.data.rows(o.step.node)
	if r.rounds -= rows; r.rounds < 0 {
		return o.step.at.errorf("the loops go over each row more than %d times", roundsPerRow)
	}
	for row := range rows {
		r.data.seek(o.step, row)
		if err := r.run(o.body); err != nil {
			return err
		}
	}
	return nil
}

func (r *renderer) choose(o *operation) error {
	for _, unconditional := range [2]bool{false, true} {
		for i := range o.body {
			if c := &o.body[i]; c.step.unconditional == unconditional && r.holds(c.step.write) {
				return r.run(c.body)
			}
		}
	}
	return &Error{Template: o.step.at, Err: ErrNoCase}
}

func (r *renderer) attribute(s *step) error {
	switch {
	case !r.open:
		return s.at.errorf("the attribute %s must come before the content of its element", s.name)
	case slices.ContainsFunc(r.attributes, func(a attribute) bool { return a.is(s.name) }):
		return &Error{Template: s.at, Err: fmt.Errorf("the attribute %s is written twice", s.name)}
	}
	r.attributes = append(r.attributes, attribute{name: s.name})
	return nil
}
