package st

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/sap/abap"
)

// binder resolves a template's names against types.
type binder struct {
	template *Template
	// slots counts the loops, and spent the steps and tests.
	slots, spent int
	// used holds the nodes that are written or tested.
	used []*node
}

func (b *binder) use(n *node) { b.used = append(b.used, n) }

func (b *binder) spend() error {
	if b.spent++; b.spent > maxSteps {
		return fmt.Errorf("with its subtemplates written out, the template has more than %d instructions", maxSteps)
	}
	return nil
}

func (b *binder) main(roots *abap.Type) ([]*step, error) {
	d, all := b.template.main, &node{t: roots}
	e := environment{roots: map[string]*node{}, unbound: map[string]error{}, parameters: defaults(d)}
	for _, root := range d.roots {
		e.roots[root.key()], e.unbound[root.key()] = all.child(root.get("name"))
	}
	return b.steps(d.body, e)
}

func (b *binder) steps(sources []*source, e environment) ([]*step, error) {
	var steps []*step
	for _, s := range sources {
		bound, err := b.source(s, e)
		if err != nil {
			if _, placed := errors.AsType[*Error](err); !placed {
				err = &Error{Template: s.place, Err: err}
			}
			return nil, err
		}
		steps = append(steps, bound...)
	}
	for i := 1; i < len(steps); i++ {
		if before := steps[i-1]; steps[i].kind == textStep && (before.kind == valueStep || before.kind == writeStep) {
			before.text = steps[i].text
		}
	}
	return steps, nil
}

func (b *binder) source(s *source, e environment) (_ []*step, err error) {
	if err := b.spend(); err != nil {
		return nil, err
	}
	bound := &step{at: s.place}
	if s.tag == nil {
		bound.kind, bound.text = textStep, s.literal
		return []*step{bound}, nil
	}
	if e, err = e.at(s.get("ref")); err != nil {
		return nil, err
	}
	switch s.instruction() {
	case "":
		err = b.element(bound, s, e)
	case "attribute":
		err = b.attribute(bound, s, e)
	case "ref":
		if e, err = e.at(s.get("name")); err != nil {
			return nil, err
		}
		return b.steps(s.children, e)
	case "text":
		return b.steps(s.children, e)
	case "apply":
		return b.apply(s, e)
	case "value":
		bound, err = b.value(s, term{"ref", ""}, e)
	case "write":
		bound, err = b.value(s, term{"var", s.get("var")}, e)
	case "loop":
		err = b.loop(bound, s, e)
	case "switch", "group":
		bound.kind = map[string]stepKind{"switch": switchStep, "group": groupStep}[s.instruction()]
		bound.body, err = b.steps(s.children, e)
	case "skip":
		err = skip(bound, s)
	case "empty":
		bound.kind = emptyStep
	default:
		err = b.cond(bound, s, e)
	}
	return []*step{bound}, err
}

func (b *binder) element(bound *step, s *source, e environment) (err error) {
	if e.elements++; e.elements > MaxDepth {
		return fmt.Errorf("elements are nested more than %d deep; does a template apply itself without end?", MaxDepth)
	}
	if e.inAttribute {
		return errors.New("an element cannot stand in tt:attribute")
	}
	bound.kind, bound.name, bound.lax = elementStep, s.name, s.get("lax") == "on"
	extensible := cmp.Or(s.get("extensible"), e.extensible, "off")
	if bound.extensible = extensible != "off"; extensible != "on" {
		e.extensible = extensible
	}
	needed := append(slices.Clone(s.declared), namespace{s.name.prefix, s.name.space})
	for _, a := range s.attributes {
		if a.space == Namespace {
			continue
		}
		if bound.fixed = append(bound.fixed, a); a.prefix != "" {
			needed = append(needed, namespace{a.prefix, a.space})
		}
	}
	for _, n := range needed {
		if uri, _ := e.written.uri(n.prefix); uri != n.uri && n.uri != Namespace {
			bound.declared, e.written = append(bound.declared, n), append(slices.Clip(e.written), n)
		}
	}
	if bound.body, err = b.content(s, e); err != nil {
		return err
	}
	if bound.extensible {
		bound.known = knownChildren(bound.body)
	}
	// The prefix of a tt:attribute is declared on its element, whether the attribute is written or not.
	each(bound.body, func(inner *step) {
		n := namespace{inner.name.prefix, inner.name.space}
		if uri, declared := e.written.uri(n.prefix); inner.kind == attributeStep && n.prefix != "" && uri != n.uri {
			if declared {
				err = inner.at.errorf("the prefix %s has another meaning on this element", n.prefix)
			}
			bound.declared, e.written = append(bound.declared, n), append(slices.Clip(e.written), n)
		}
	})
	return err
}

// content binds what an element or attribute holds, with the value of its value-ref last.
func (b *binder) content(s *source, e environment) ([]*step, error) {
	address, short := s.setting("value-ref")
	body, err := b.steps(s.children, e)
	if err != nil || !short {
		return body, err
	}
	value, err := b.value(s, term{"ref", address}, e)
	return append(body, value), err
}

func (b *binder) attribute(bound *step, s *source, e environment) (err error) {
	if e.inAttribute || e.elements == 0 {
		return errors.New("tt:attribute must stand in an element")
	}
	if bound.name, err = s.nameSetting(true); err != nil {
		return err
	}
	bound.kind, e.inAttribute = attributeStep, true
	bound.body, err = b.content(s, e)
	return err
}

func (b *binder) value(s *source, t term, e environment) (*step, error) {
	o, err := b.operand(t, e)
	if err != nil {
		return nil, err
	}
	bound := &step{kind: valueStep, at: s.place, node: o.node}
	if t.kind == "var" {
		bound.kind = writeStep
	}
	if o.node == nil {
		bound.kind, bound.text = textStep, o.literal.text
		for _, entry := range slices.Backward(s.mapping) {
			if entry.outward && slices.ContainsFunc(entry.values, func(v term) bool { return v.text == o.literal.text }) {
				bound.text = entry.texts[0]
			}
		}
		return bound, nil
	}
	if !o.node.t.Kind.Elementary() {
		return nil, fmt.Errorf("%s is no single value: name one of its fields, or loop over its rows", o.node.label)
	}
	if s.mapping != nil {
		bound.mapping, err = bindMapping(s.mapping, o.node)
	}
	return bound, err
}

func bindMapping(pairs []pair, n *node) (*mapping, error) {
	m := &mapping{numeric: isNumber(n.t)}
	for _, entry := range pairs {
		for _, written := range entry.values {
			value, err := comparand(n, written)
			if err != nil {
				return nil, fmt.Errorf("map: %w", err)
			}
			for _, text := range entry.texts {
				r := replacement{[]byte(value), []byte(text)}
				if entry.outward {
					m.outward = append(m.outward, r)
				}
				if entry.inward {
					m.inward = append(m.inward, r)
				}
			}
		}
	}
	return m, nil
}

func (b *binder) loop(bound *step, s *source, e environment) (err error) {
	if bound.node, err = e.resolve(""); err != nil {
		return err
	}
	if bound.node.t.Kind != abap.TableOf {
		return fmt.Errorf("%s is no table", bound.node.label)
	}
	b.slots++
	bound.kind, bound.row = loopStep, &node{slot: b.slots, t: bound.node.t.Row, label: bound.node.label}
	aliases := map[string]*node{}
	maps.Copy(aliases, e.aliases)
	aliases[s.key()] = bound.row
	e.current, e.aliases = bound.row, aliases
	bound.body, err = b.steps(s.children, e)
	return err
}

func (b *binder) cond(bound *step, s *source, e environment) (err error) {
	g := &guard{write: never, frequency: cmp.Or(s.get("frq"), "1")}
	bound.kind, bound.guard = condStep, g
	tests := map[string]*test{}
	for _, setting := range []string{"using", "check", "data", "s-check", "d-check"} {
		if tests[setting], err = b.test(s.conditions[setting], e); err != nil {
			return fmt.Errorf("%s: %w", setting, err)
		}
		if using := tests["using"]; using != always && using != never {
			return errors.New("using: only exist() and tests of a type, such as type-C(), are possible")
		}
		// The types rule the case out, so what it names need not exist.
		if tests["using"] == never || tests["check"] == never {
			return nil
		}
	}
	if s.instruction() != "d-cond" {
		g.write = &test{operator: "and", parts: []*test{tests["data"], tests["check"], tests["s-check"]}}
		g.unconditional = len(s.conditions) == 0 || len(s.conditions) == 1 && s.conditions["d-check"] != nil
	}
	g.readable, g.check = s.instruction() != "s-cond", &test{operator: "and", parts: []*test{tests["check"], tests["d-check"]}}
	if g.assigned, err = tests["data"].assignments(); err != nil {
		return fmt.Errorf("data: %w", err)
	}
	bound.body, err = b.steps(s.children, e)
	return err
}

func skip(bound *step, s *source) (err error) {
	bound.kind, bound.count = skipStep, skipRest
	if s.get("name") != "" {
		bound.count = skipAny
		bound.name, err = s.nameSetting(false)
	}
	if count := s.get("count"); count == "*" {
		bound.count = skipAny
	} else if count != "" && err == nil {
		bound.count, err = strconv.Atoi(count)
	}
	return err
}

// nameSetting reads the attribute name as the name of an element or attribute.
func (s *source) nameSetting(isAttribute bool) (name, error) {
	written := s.get("name")
	raw := xmlName(written)
	if !IsName(raw.Local) || strings.HasPrefix(written, "xmlns") {
		return name{}, fmt.Errorf("%q cannot be a name in XML", written)
	}
	return s.scope.resolve(raw, isAttribute)
}
