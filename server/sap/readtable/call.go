package readtable

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// delimiters part the values of ET_DATA lines. SAP escapes nothing, so when a value holds one,
// the page is read again with the next.
var delimiters = []string{"¦", "¬", "\u241f", "\ue000", "\uf8fe", "\u2e3b"}

// maxUnpaddedBytes bounds a reply of strings, whose size no type tells beforehand.
const maxUnpaddedBytes = 16 << 20

var errDelimiter = errors.New("a value holds the delimiter")

// tooLargeError ends a call whose rows outgrow a page.
type tooLargeError struct{ rows int }

func (e tooLargeError) Error() string {
	return fmt.Sprintf("%d rows take more than %d MB", e.rows, maxUnpaddedBytes>>20)
}

// cell is one field of a call, and where its values go.
type cell struct {
	field *abap.Field
	// column is the position in the batch, or -1 if another call fills it.
	column int
	// witness is the position among the texts kept for paging and joining, or -1.
	witness int
}

// group is the fields that one call fetches.
type group struct {
	module   *module
	unpadded bool
	// cells are in the order of the layout, once that is known.
	cells     []cell
	layout    layout
	layoutKey string
	delimiter atomic.Int32
}

// query selects the rows of a call. A count of 0 is never sent, since SAP takes it for all.
type query struct {
	where       condition
	skip, count int
	sorted      bool
}

// reply is what a call gave, apart from the values in the batch.
type reply struct {
	rows      int
	witnesses []batch.Column
}

func (r *reply) text(witness, row int) string { return string(r.witnesses[witness].Bytes(row)) }

func (g *group) input(table *Table, delimiter string) abap.Struct {
	fields := make(abap.Table, len(g.cells))
	for i, c := range g.cells {
		fields[i] = abap.Struct{"FIELDNAME": abap.Scalar(c.field.Name)}
	}
	input := abap.Struct{"QUERY_TABLE": abap.Scalar(table.Name), "FIELDS": fields}
	if g.unpadded {
		input["USE_ET_DATA_4_RETURN"] = abap.Scalar("X")
	}
	// A lone field gets no delimiter, which SAP would write in place of an empty value.
	if g.unpadded && len(g.cells) > 1 {
		input["DELIMITER"] = abap.Scalar(delimiter)
	}
	return input
}

// learnLayout asks where the fields will be. Over SOAP the rows arrive before their layout.
func (r *Reader) learnLayout(ctx context.Context, table *Table, g *group) (err error) {
	// Dictionary order is the one that every generation keeps.
	slices.SortFunc(g.cells, func(a, b cell) int { return table.FieldIndex(a.field.Name) - table.FieldIndex(b.field.Name) })
	key := []string{g.module.Name, table.Name, strconv.FormatBool(g.unpadded)}
	for _, c := range g.cells {
		key = append(key, c.field.Name, c.field.Type.String())
	}
	g.layoutKey = strings.Join(key, " ")
	g.layout, err = r.layouts.Get(g.layoutKey, func() (layout, error) {
		input := g.input(table, delimiters[0])
		// ROWCOUNT guards against a module that ignores NO_DATA.
		input["NO_DATA"], input["ROWCOUNT"] = abap.Scalar("X"), abap.Scalar("1")
		output, err := r.client.Call(ctx, &rfc.Request{Function: g.module.Function, Input: input, ReadOnly: true})
		if err != nil {
			return nil, err
		}
		l, err := layoutOf(output.Rows("FIELDS"))
		if err != nil {
			return nil, err
		}
		return l, g.checkLayout(l)
	})
	if err != nil {
		r.tables.Forget(table.Name)
		return err
	}
	slices.SortFunc(g.cells, func(a, b cell) int { return g.layout.index(a.field.Name) - g.layout.index(b.field.Name) })
	return nil
}

func (l layout) index(name string) int {
	return slices.IndexFunc(l, func(p place) bool { return p.name == name })
}

func (g *group) checkLayout(l layout) error {
	for _, c := range g.cells {
		i := l.index(c.field.Name)
		if i < 0 {
			return fmt.Errorf("%s left out field %s, which the dictionary lists; leave that column out", g.module.Name, c.field.Name)
		}
		if t := c.field.Type; !g.unpadded && (t.Kind == abap.Char || t.Kind == abap.Numc) && l[i].length < t.Length {
			return fmt.Errorf("%s gives field %s %d of its %d characters", g.module.Name, c.field.Name, l[i].length, t.Length)
		}
	}
	if len(l) != len(g.cells) {
		return fmt.Errorf("%s answered with %d fields where %d were asked for", g.module.Name, len(l), len(g.cells))
	}
	return nil
}

// call fetches a group's fields. Values go into b, which may be nil if the group fills no column.
func (s *Scan) call(ctx context.Context, g *group, q query, b *batch.Batch) (*reply, error) {
	tried := g.delimiter.Load()
	delimiter := delimiters[int(tried)%len(delimiters)]
	// One more witness serves the field that is being repaired.
	d, err := newLineDecoder(g, b, len(s.witnesses)+1, q.count)
	if err != nil {
		return nil, err
	}
	input := g.input(s.table, delimiter)
	input["OPTIONS"], input["ROWCOUNT"] = q.where.options(), abap.Scalar(strconv.Itoa(q.count))
	if q.skip > 0 {
		input["ROWSKIPS"] = abap.Scalar(strconv.Itoa(q.skip))
	}
	if q.sorted {
		input["GET_SORTED"] = abap.Scalar("X")
	}
	streams := map[string]rfc.RowFunc{}
	for _, output := range g.module.outputs {
		streams[output] = d.fixedLine
	}
	if g.unpadded {
		d.delimiter = []byte(delimiter)
		streams = map[string]rfc.RowFunc{"ET_DATA": d.unpaddedLine}
	}
	output, err := s.reader.client.Call(ctx, &rfc.Request{Function: g.module.Function, Input: input, Streams: streams, ReadOnly: true})
	if errors.Is(err, errDelimiter) {
		g.delimiter.CompareAndSwap(tried, tried+1)
	}
	if key := rfc.KeyOf(err); key == "NOT_AUTHORIZED" || key == "RFC_NO_AUTHORITY" {
		s.reader.layouts.Forget(g.layoutKey) // The next read is then refused while it is planned.
	}
	if err != nil {
		return nil, err
	}
	connector.Pulse(ctx)
	if len(output.Rows("DATA"))+len(output.Rows("ET_DATA")) > 0 {
		return nil, fmt.Errorf("%s put the rows in another table than it was asked to", g.module.Name)
	}
	if l, err := layoutOf(output.Rows("FIELDS")); err != nil || !slices.Equal(l, g.layout) {
		s.reader.layouts.Forget(g.layoutKey)
		s.reader.tables.Forget(s.table.Name)
		return nil, &connector.Error{Origin: connector.InSource, Passing: true, Err: errors.New("its fields changed during the read")}
	}
	return &d.reply, nil
}
