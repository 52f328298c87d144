package st

import (
	"io"

	"github.com/spile-hq/spile/server/sap/abap"
)

// Program is a template that is compiled for the types of its roots. It is safe for concurrent use.
type Program struct {
	roots      *abap.Type
	steps      []*step
	operations []operation
	slots      int
}

// Bind compiles the template. Each field is a root, found by its name in any letter case.
// Errors are of type [*Error].
func (t *Template) Bind(roots ...abap.Field) (*Program, error) {
	return (&binder{template: t}).program(roots)
}

func (b *binder) program(roots []abap.Field) (*Program, error) {
	p := &Program{roots: abap.NewStructure("", roots...)}
	steps, err := b.main(p.roots)
	if err != nil {
		return nil, err
	}
	p.steps, p.operations, p.slots = steps, lower(steps, setting{escapes: inText}), b.slots+1
	return p, nil
}

// Write streams the document for the given roots. What is left out is initial. After an error, part
// of the document may have been written.
func (p *Program) Write(w io.Writer, roots abap.Struct) error {
	checked, err := p.roots.Check("", roots)
	if err != nil {
		return err
	}
	r := renderer{judge: judge{data: p.values(checked)}}
	return r.document(w, p.operations, countRows(checked))
}

func countRows(value abap.Value) (rows int) {
	switch value := value.(type) {
	case abap.Struct:
		for _, field := range value {
			rows += countRows(field)
		}
	case abap.Table:
		for _, row := range value {
			rows += 1 + countRows(row)
		}
	}
	return rows
}

// values is data in ABAP values: the roots, and the current row of each loop.
type values []abap.Value

func (p *Program) values(roots abap.Value) values {
	v := make(values, p.slots)
	v[0] = roots
	return v
}

func (v values) get(n *node) abap.Value {
	value := v[n.slot]
	for _, part := range n.path {
		fields, _ := value.(abap.Struct)
		value = fields[part]
	}
	return value
}

// set needs every structure on the way to exist, as it does in an initial value.
func (v values) set(n *node, value abap.Value) {
	if len(n.path) == 0 {
		v[n.slot] = value
		return
	}
	last := len(n.path) - 1
	v.get(&node{slot: n.slot, path: n.path[:last]}).(abap.Struct)[n.path[last]] = value
}

func (v values) appendScalar(dst []byte, n *node) []byte {
	text, _ := v.get(n).(abap.Scalar)
	if text == "" {
		return appendInitial(dst, n)
	}
	return append(dst, text...)
}

func appendInitial(dst []byte, n *node) []byte {
	dst, _ = n.t.AppendCanonical(dst, nil) // No text is the initial value of every type.
	return dst
}

func (v values) appendXML(dst []byte, n *node, e *escapes) ([]byte, error) {
	return appendForm(dst, n, v.appendScalar(nil, n), e)
}

func (v values) table(n *node) abap.Table {
	table, _ := v.get(n).(abap.Table)
	return table
}

func (v values) rows(table *node) int { return len(v.table(table)) }

func (v values) seek(loop *step, row int) { v[loop.row.slot] = v.table(loop.node)[row] }
