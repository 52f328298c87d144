// Package provider reads BW's data through its own functions, for which a user needs no right to read tables.
package provider

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/bw/split"
	"github.com/spile-hq/spile/server/sap/columns"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// Column is a field with the InfoObject behind it.
type Column struct {
	abap.Field
	InfoObject *bw.InfoObject
}

// Request says what to read. Batches have the columns in this order, with amounts as stored.
type Request struct {
	// Provider is the object's technical name.
	Provider string
	Columns  []Column
	// Keys are the positions of the characteristics by which the rows are divided, the best first.
	Keys []int
	// Where narrows the read as far as ranges can say it. The caller must still apply all of it.
	Where filter.Expr
	// Limit, if not 0, lets the read end once it has so many rows.
	Limit int64
	// PageRows, if not 0, overrides the rows per call that follow from the row's width.
	PageRows int
	Parallel int
}

const (
	// pageBytes is about what an answer takes up in SAP and here.
	pageBytes = 8 << 20
	// undividedPages is how much larger an answer may be whose rows no key tells apart.
	undividedPages = 4
)

// call is a function that answers with a page.
type call struct {
	fetch func(ctx context.Context, ranges []split.Range, most int) (*split.Page, error)
	// rangeRow is the row type of its selection, and rowBytes the size of a record in its answer.
	rangeRow *abap.Type
	rowBytes int
}

func (r Request) run(ctx context.Context, c call, emit readtable.EmitFunc) error {
	schema := &batch.Schema{Name: r.Provider, Fields: make([]batch.Field, len(r.Columns))}
	decoders := make([]columns.Decoder, len(r.Columns))
	for i := range r.Columns {
		var err error
		if schema.Fields[i], err = columns.FieldOf(&r.Columns[i].Field); err != nil {
			return err
		}
		decoders[i] = columns.DecoderFor(r.Columns[i].Type)
	}
	rows, width := max(pageBytes/c.rowBytes, 1), c.rangeRow.Fields[c.rangeRow.FieldIndex("LOW")].Type.Length
	read := split.Read{
		Fetch: c.fetch, Selection: r.selection(width), PageRows: cmp.Or(r.PageRows, rows), MostRows: undividedPages * rows,
		Limit: r.Limit, Parallel: r.Parallel,
	}
	for _, position := range r.Keys {
		if key, ok := r.key(position, width); ok {
			read.Keys = append(read.Keys, key)
		}
	}
	return read.Run(ctx, func(ctx context.Context, page *split.Page) error {
		for row := 0; row < page.Len(); {
			b := batch.New(schema)
			for full := false; row < page.Len() && !full; row++ {
				for i, decode := range decoders {
					if err := decode(&b.Columns[i], page.Cell(row, i)); err != nil {
						b.AppendFault(i, page.Cell(row, i), err.Error())
					}
				}
				full = row%32 == 31 && b.Size() >= batch.TargetSize
			}
			if err := emit(ctx, b); err != nil {
				return err
			}
		}
		return nil
	})
}

// key returns a column as one that ranges can select by, if it is one.
func (r Request) key(position, width int) (split.Key, bool) {
	column := r.Columns[position]
	return split.Key{Column: position, Width: width, Digits: column.Type.Kind != abap.Char}, !column.InfoObject.IsKeyFigure() && isText(column.Type)
}

// isText reports whether ABAP keeps a type as characters.
func isText(t *abap.Type) bool {
	return t.Kind == abap.Char || t.Kind == abap.Numc || t.Kind == abap.Date || t.Kind == abap.Time
}

// rangeRows writes ranges in a function's own field names.
func (r Request) rangeRows(ranges []split.Range, name, option string) (rows abap.Table) {
	for _, row := range ranges {
		rows = append(rows, abap.Struct{
			name: abap.Scalar(r.Columns[row.Column].InfoObject.Name), "SIGN": abap.Scalar(row.Sign), option: abap.Scalar(row.Option),
			"LOW": abap.Scalar(row.Low), "HIGH": abap.Scalar(row.High),
		})
	}
	return rows
}

// value returns a cell without its padding. It refuses a decimal number that is not written with
// its type's decimals, since the place of its point would be a guess.
func (c *Column) value(cell []byte) ([]byte, error) {
	if c.Type.Kind == abap.Char || c.Type.Kind == abap.String {
		return abap.TrimBlanks(cell), nil
	}
	if c.Type.Kind == abap.Packed {
		digits, _ := columns.Unsigned(cell)
		whole, fraction, _ := bytes.Cut(digits, []byte("."))
		plain := len(bytes.Trim(whole, "0123456789"))+len(bytes.Trim(fraction, "0123456789")) == 0 && len(fraction) == c.Type.Decimals
		// An overflow is marked with a star, and is the fault of its row alone.
		if !plain && len(bytes.Trim(digits, "0.")) > 0 && digits[0] != '*' {
			return nil, mismatch("a value of %s is not written as a number with %d decimals", c.InfoObject.Name, c.Type.Decimals)
		}
	}
	return columns.Trim(cell), nil
}

// mismatch refuses an answer that is not laid out as its InfoObjects say.
func mismatch(format string, args ...any) error {
	return &connector.Error{
		Origin: connector.InSource, Err: fmt.Errorf("SAP's answer cannot be read safely: "+format, args...),
		Advice: "Read the object from its tables, or through an Open Hub destination or ODP.",
	}
}

// rowType returns the row of a table parameter, which must have the named fields.
func rowType(function *rfc.Function, parameter string, fields ...string) (*abap.Type, error) {
	p := function.Parameter(parameter)
	if p == nil || p.Type.Row == nil {
		return nil, mismatch("%s has no table %s", function.Name, parameter)
	}
	for _, name := range fields {
		if p.Type.Row.FieldIndex(name) < 0 {
			return nil, mismatch("table %s of %s has no field %s", parameter, function.Name, name)
		}
	}
	return p.Type.Row, nil
}

func number(n int) abap.Scalar { return abap.Scalar(strconv.Itoa(n)) }
