package st

import (
	"cmp"
	"encoding/base64"
	"io"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/sap/abap"
)

// The roots of a template for rows. Both have every column as a field.
const (
	HeaderRoot = "HEADER"
	ItemsRoot  = "ITEMS"
)

// RowWriter writes documents straight from batch columns. One goroutine uses it at a time.
type RowWriter struct {
	// Header and Items hold the positions of the columns that the template uses under each root.
	Header, Items []int
	// Loops says whether the template goes over the items, or asks whether there are any.
	Loops bool

	program  *Program
	renderer renderer
	columns  columns
}

// BindRows compiles the template for rows of a schema, with the structure [HeaderRoot] and the table
// [ItemsRoot]. The template must give one element, so that each message is a document.
func (t *Template) BindRows(schema *batch.Schema) (*RowWriter, error) {
	row := rowType(schema)
	b := &binder{template: t}
	program, err := b.program([]abap.Field{abap.NewField(HeaderRoot, row), abap.NewField(ItemsRoot, abap.NewTable("", row))})
	if err != nil {
		return nil, err
	}
	if !isOneElement(program.steps) {
		return nil, t.main.place.errorf("the main template must give exactly one element, the root of the message")
	}
	w := &RowWriter{program: program, Loops: b.slots > 0, columns: columns{current: make([]int, program.slots)}}
	for _, n := range b.used {
		switch {
		case !n.t.Kind.Elementary():
			w.Loops = w.Loops || n.t.Kind == abap.TableOf
		case n.slot == 0:
			w.Header = append(w.Header, n.field)
		default:
			w.Items = append(w.Items, n.field)
		}
	}
	w.Header, w.Items = slices.Compact(slices.Sorted(slices.Values(w.Header))), slices.Compact(slices.Sorted(slices.Values(w.Items)))
	w.renderer.data = &w.columns
	return w, nil
}

func isOneElement(steps []*step) bool {
	if len(steps) != 1 {
		return false
	}
	return steps[0].kind == elementStep ||
		steps[0].kind == switchStep && !slices.ContainsFunc(steps[0].body, func(c *step) bool { return c.write != never && !isOneElement(c.body) })
}

// rowType returns the structure as which a template sees a row. Text keeps its trailing blanks.
func rowType(schema *batch.Schema) *abap.Type {
	fields := make([]abap.Field, len(schema.Fields))
	for i, f := range schema.Fields {
		fields[i] = abap.NewField(f.Name, abap.Of(cmp.Or(kindsOfColumns[f.Kind], abap.String)))
		switch {
		case f.Kind == batch.Bool:
			fields[i].Type, fields[i].Domain = abap.NewChar(1), booleanDomain
		case f.Kind == batch.Decimal:
			fields[i].Type = abap.NewPacked(f.Precision, f.Scale)
		case f.Kind == batch.Text && f.Padding == batch.Digits && f.Length > 0:
			fields[i].Type = abap.NewNumc(f.Length)
		}
	}
	return abap.NewStructure("", fields...)
}

var kindsOfColumns = map[batch.Kind]abap.Kind{
	batch.Bytes: abap.XString, batch.Int32: abap.Int4, batch.Int64: abap.Int8, batch.Float64: abap.Float,
	batch.DecimalText: abap.DecFloat34, batch.Date: abap.Date, batch.Time: abap.Time, batch.Timestamp: abap.UTCLong,
}

// Write streams one document: its header is the row first, and its items are so many rows from that
// one on. A null is written as no text, and counts as initial.
func (w *RowWriter) Write(out io.Writer, b *batch.Batch, first, items int) error {
	w.columns.of, w.columns.items, w.columns.current[0] = b.Columns, items, first
	return w.renderer.document(out, w.program.operations, items)
}

// columns is data in a batch.
type columns struct {
	of    []batch.Column
	items int
	// current holds the header's row, and then that of each loop.
	current []int
}

func (c *columns) rows(*node) int { return c.items }

func (c *columns) seek(loop *step, row int) { c.current[loop.row.slot] = c.current[0] + row }

func (c *columns) appendXML(dst []byte, n *node, e *escapes) ([]byte, error) {
	column, row := &c.of[n.field], c.current[n.slot]
	switch kind := column.Type.Kind; {
	case kind == batch.Text:
		return e.append(dst, column.Bytes(row))
	case column.IsNull(row):
		return dst, nil
	case kind == batch.Bytes:
		return base64.StdEncoding.AppendEncode(dst, column.Bytes(row)), nil
	case kind == batch.Float64:
		return appendFloat(dst, column.Float64s[row])
	}
	return column.AppendText(dst, row), nil
}

func (c *columns) appendScalar(dst []byte, n *node) []byte {
	column, row := &c.of[n.field], c.current[n.slot]
	if column.IsNull(row) {
		return appendInitial(dst, n)
	}
	switch column.Type.Kind {
	case batch.Bool:
		return append(dst, "X"[:column.Int32s[row]]...)
	case batch.Timestamp:
		return batch.Instant(column.Int64s[row]).AppendFormat(dst, "2006-01-02T15:04:05.0000000Z")
	case batch.Date, batch.Time:
		start := len(dst)
		dst = column.AppendText(dst, row)
		return dst[:start+len(slices.DeleteFunc(dst[start:], func(c byte) bool { return c == '-' || c == ':' }))]
	}
	return column.AppendText(dst, row)
}
