package st

import (
	"cmp"
	"fmt"
)

// defaults returns the parameters of a template with the values that it declares.
func defaults(d *definition) map[string]operand {
	parameters := map[string]operand{}
	for _, p := range d.parameters {
		value, _ := parseLiteral(cmp.Or(p.get("val"), "''")) // Parse has checked it.
		parameters[p.key()] = operand{literal: value}
	}
	return parameters
}

// apply writes a subtemplate out in place. Types are finite, so a recursion that using does not end never ends.
func (b *binder) apply(s *source, caller environment) ([]*step, error) {
	d := b.template.named[s.key()]
	switch {
	case d == nil:
		return nil, fmt.Errorf("there is no tt:template named %s", s.get("name"))
	case caller.calls == MaxDepth:
		return nil, fmt.Errorf("tt:apply is nested more than %d deep; does %s apply itself without end?", MaxDepth, s.get("name"))
	}
	e := caller
	e.roots, e.unbound, e.aliases, e.parameters = map[string]*node{}, map[string]error{}, nil, defaults(d)
	if e.calls++; e.extensible == "deep-static" {
		e.extensible = ""
	}
	for _, root := range d.roots {
		e.current, e.roots[root.key()] = nil, nil
		e.unbound[root.key()] = fmt.Errorf("the tt:apply in line %d has no tt:with-root for %s", s.place.Line, root.get("name"))
	}
	for _, with := range s.children {
		if err := b.pass(with, caller, e); err != nil {
			return nil, &Error{Template: with.place, Err: err}
		}
	}
	return b.steps(d.body, e)
}

func (b *binder) pass(with *source, caller, callee environment) (err error) {
	key := with.key()
	if with.instruction() == "with-root" {
		if _, declared := callee.roots[key]; !declared {
			return fmt.Errorf("the subtemplate has no tt:root named %s", with.get("name"))
		}
		callee.roots[key], err = caller.resolve(with.get("ref"))
		return err
	}
	if _, declared := callee.parameters[key]; !declared {
		return fmt.Errorf("the subtemplate has no tt:parameter named %s", with.get("name"))
	}
	passed := term{"ref", with.get("ref")}
	if variable := with.get("var"); variable != "" {
		passed = term{"var", variable}
	} else if value := with.get("val"); value != "" {
		if passed, err = parseLiteral(value); err != nil {
			return err
		}
	}
	callee.parameters[key], err = b.operand(passed, caller)
	return err
}
