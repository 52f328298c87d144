package provider

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw/split"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// DSOFunction reads the active data of a classic DataStore object.
const DSOFunction = "BAPI_ODSO_READ_DATA_UC"

type dsoCall struct {
	Request
	client   *rfc.Client
	function *rfc.Function
	// payload and continuation are the positions of a line's fields.
	payload, continuation int
	lineWidth             int
}

// ReadDSO emits the rows of a classic DataStore object.
func ReadDSO(ctx context.Context, client *rfc.Client, request Request, emit readtable.EmitFunc) error {
	function, err := client.Function(ctx, DSOFunction)
	if err != nil {
		return err
	}
	rangeRow, err := rowType(function, "SELECTIONCRITERIA", "INFOOBJECT", "SIGN", "OPTION", "LOW", "HIGH")
	if err != nil {
		return err
	}
	line, err := rowType(function, "RESULTDATA", "CONTINUATION")
	if err != nil {
		return err
	}
	c := &dsoCall{Request: request, client: client, function: function, continuation: line.FieldIndex("CONTINUATION")}
	// The payload's name is not published. It is the widest field.
	for i, field := range line.Fields {
		if field.Type.Length > c.lineWidth {
			c.payload, c.lineWidth = i, field.Type.Length
		}
	}
	if t := line.Fields[c.payload].Type; t.Kind != abap.Char || c.payload == c.continuation {
		return mismatch("the lines of %s are %s, not text", DSOFunction, t)
	}
	units := c.lineWidth
	for _, column := range request.Columns {
		units += column.Type.Length + 2
	}
	if err := request.run(ctx, call{fetch: c.fetch, rangeRow: rangeRow, rowBytes: 2 * units}, emit); err != nil {
		return fmt.Errorf("reading %s: %w", request.Provider, err)
	}
	return nil
}

func (c *dsoCall) fetch(ctx context.Context, ranges []split.Range, most int) (*split.Page, error) {
	var wanted abap.Table
	for _, column := range c.Columns {
		wanted = append(wanted, abap.Struct{"INFOOBJECT": abap.Scalar(column.InfoObject.Name)})
	}
	received := records{lineWidth: c.lineWidth}
	output, err := c.client.Call(ctx, &rfc.Request{
		Function: c.function, ReadOnly: true,
		Input: abap.Struct{
			"ODSOBJECT": abap.Scalar(c.Provider), "MAXROWS": number(most), "INFOOBJECTLIST": wanted,
			"SELECTIONCRITERIA": c.rangeRows(ranges, "INFOOBJECT", "OPTION"),
		},
		Streams: map[string]rfc.RowFunc{"RESULTDATA": func(cells [][]byte) error {
			if err := received.add(cells[c.payload], len(abap.TrimBlanks(cells[c.continuation])) > 0); err != nil || len(received.starts) <= most {
				return err
			}
			return mismatch("it has more than the %d records asked for", most)
		}},
	})
	if err == nil {
		err = rfc.CheckReturn(c.function, output)
	}
	if err != nil {
		return nil, err
	}
	count := len(received.starts)
	if output.Text("NUMROWS") != strconv.Itoa(count) {
		return nil, mismatch("it has %d records, and NUMROWS says %s", count, output.Text("NUMROWS"))
	}
	page := split.NewPage(len(c.Columns))
	if page.Cut = count == most; count == 0 {
		return page, nil
	}
	places, err := placesOf(c.Columns, output.Rows("DATALAYOUT"))
	if err != nil {
		return nil, err
	}
	return page, received.cut(page, c.Columns, places)
}

// place is where a cell lies in a record, in UTF-16 units.
type place struct{ start, end int }

// placesOf checks DATALAYOUT against the columns. It counts either characters or bytes, which the
// lengths of the text columns tell apart.
func placesOf(columns []Column, layout []abap.Struct) ([]place, error) {
	places, unit := make([]place, len(columns)), 0
	for i, column := range columns {
		name, t := column.InfoObject.Name, column.Type
		at := slices.IndexFunc(layout, func(row abap.Struct) bool { return row.Text("INFOOBJECT") == name })
		if at < 0 {
			return nil, mismatch("its layout lacks %s", name)
		}
		offset, offsetErr := strconv.Atoi(layout[at].Text("OFFSET"))
		length, lengthErr := strconv.Atoi(layout[at].Text("LENGTH"))
		kind := layout[at].Text("TYPE")
		fits := offsetErr == nil && lengthErr == nil && offset >= 0 && (kind == string(t.Kind) || kind == string(abap.Char))
		if fits && isText(t) {
			if unit == 0 {
				unit = length / t.Length
			}
			fits = (unit == 1 || unit == 2) && length == unit*t.Length
		}
		if !fits {
			return nil, mismatch("its layout gives %s type %s and length %d, and the InfoObject is %s", name, kind, length, t)
		}
		places[i] = place{offset, offset + length}
	}
	unit = max(unit, 1)
	for i, p := range places {
		name, t := columns[i].InfoObject.Name, columns[i].Type
		if p.start%unit != 0 || p.end%unit != 0 || (p.end-p.start)/unit < leastWidth(t) {
			return nil, mismatch("its layout has no room for the text of %s, which is %s, so numbers seem to come in binary form", name, t)
		}
		if slices.ContainsFunc(places[:i], func(other place) bool { return p.start < other.end && other.start < p.end }) {
			return nil, mismatch("its layout puts %s over another InfoObject", name)
		}
	}
	for i, p := range places {
		places[i] = place{p.start / unit, p.end / unit}
	}
	return places, nil
}

// leastWidth returns the characters that a type's digits take.
func leastWidth(t *abap.Type) int {
	if t.Kind == abap.Float {
		return len("1.2345678901234567E+00")
	}
	return t.Length
}
