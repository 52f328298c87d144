package st

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/sap/abap"
)

// node is a piece of data: a path from the roots, or from the current row of one loop.
type node struct {
	// slot is 0 for the roots, and otherwise numbers the loop.
	slot int
	path []string
	// field is the position of the path's last part in its structure.
	field   int
	t       *abap.Type
	boolean bool
	// label is the address for people.
	label string
}

func (n *node) child(wanted string) (*node, error) {
	at := n.t.FieldIndex(wanted)
	if at < 0 {
		at = slices.IndexFunc(n.t.Fields, func(f abap.Field) bool { return strings.EqualFold(f.Name, wanted) })
	}
	if at < 0 {
		return nil, n.lacks(wanted)
	}
	f := &n.t.Fields[at]
	return &node{
		slot: n.slot, path: append(slices.Clip(n.path), f.Name), field: at, t: f.Type,
		boolean: f.Domain == booleanDomain || f.DataElement == booleanDomain,
		label:   strings.TrimPrefix(n.label+"."+f.Name, "."),
	}, nil
}

func (n *node) lacks(wanted string) error {
	if n.t.Kind == abap.TableOf {
		return fmt.Errorf("%s is a table: reach %s in a tt:loop", n.label, wanted)
	}
	const shown = 20
	var known []string
	for _, f := range n.t.Fields[:min(len(n.t.Fields), shown)] {
		known = append(known, f.Name)
	}
	if len(n.t.Fields) > shown {
		known = append(known, "…")
	}
	return fmt.Errorf("there is no %s in %s (known: %s)", wanted, cmp.Or(n.label, "the data"), cmp.Or(strings.Join(known, ", "), "none"))
}

// environment is what the names at one place of a template mean. It is copied on the way in.
type environment struct {
	current *node
	// roots holds nil for a root that is declared and not bound.
	roots, aliases map[string]*node
	// unbound says why a root is nil.
	unbound    map[string]error
	parameters map[string]operand
	// written holds the namespaces that the output has declared here.
	written scope
	// extensible is the inherited setting, if it is a deep one.
	extensible  string
	inAttribute bool
	// elements and calls count the levels of nesting.
	elements, calls int
}

func (e environment) resolve(address string) (*node, error) {
	parts := strings.Split(address, ".")
	start, first := e.current, strings.ToUpper(parts[0])
	switch {
	case address == "" || first == "$REF":
		if parts = parts[1:]; start == nil {
			return nil, errors.New("there is no current node here: name a root")
		}
	case strings.HasPrefix(first, "$"):
		if start, parts = e.aliases[first[1:]], parts[1:]; start == nil {
			return nil, fmt.Errorf("no enclosing tt:loop is named %s", first[1:])
		}
	case first == "" || start == nil:
		if first == "" {
			parts = parts[1:]
		}
		root := strings.ToUpper(parts[0])
		if start, parts = e.roots[root], parts[1:]; start == nil {
			return nil, cmp.Or(e.unbound[root], fmt.Errorf("no tt:root here is named %s (known: %s)",
				root, cmp.Or(strings.Join(slices.Sorted(maps.Keys(e.roots)), ", "), "none")))
		}
	}
	for _, part := range parts {
		var err error
		if start, err = start.child(part); err != nil {
			return nil, err
		}
	}
	return start, nil
}

// at returns the environment whose current node is the address, if one is given.
func (e environment) at(address string) (_ environment, err error) {
	if address != "" {
		e.current, err = e.resolve(address)
	}
	return e, err
}
