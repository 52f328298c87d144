package readtable

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/columns"
)

// lineDecoder puts the lines of one call into columns.
type lineDecoder struct {
	reply
	batch     *batch.Batch
	steps     []step
	cutter    *cutter
	delimiter []byte
	bytes     int
	maxRows   int
}

type step struct {
	position int
	column   *batch.Column
	decode   columns.Decoder
	// text cells that are all ASCII need no decoder.
	text    bool
	witness *batch.Column
	record  func(to *batch.Column, cell []byte)
}

func newLineDecoder(g *group, b *batch.Batch, witnesses, maxRows int) (d *lineDecoder, err error) {
	d = &lineDecoder{batch: b, steps: make([]step, len(g.cells)), maxRows: maxRows}
	d.witnesses = make([]batch.Column, witnesses)
	for i, c := range g.cells {
		st := &d.steps[i]
		if g.unpadded {
			st.decode = unpaddedDecoder(c.field)
		} else {
			st.decode = fixedDecoder(c.field, g.layout[i].length)
		}
		if c.column >= 0 {
			st.position, st.column = c.column, &b.Columns[c.column]
			st.text = c.field.Type.Kind == abap.Char || c.field.Type.Kind == abap.Numc
		}
		if c.witness >= 0 {
			st.witness, st.record = &d.witnesses[c.witness], witnessWriter(c.field, st.decode)
			st.witness.Reset(batch.Type{Kind: batch.Bytes})
			expected := min(maxRows, 1<<15)
			st.witness.Offsets = slices.Grow(st.witness.Offsets, expected)
			st.witness.Data = slices.Grow(st.witness.Data, expected*min(c.field.Type.Length, 16))
		}
	}
	if !g.unpadded {
		d.cutter, err = newCutter(g.layout, 0)
	}
	return d, err
}

func (d *lineDecoder) countRow() error {
	if d.rows++; d.rows > d.maxRows {
		return fmt.Errorf("SAP sent more than the %d rows asked for", d.maxRows)
	}
	return nil
}

func (d *lineDecoder) fixedLine(cells [][]byte) error {
	line, spans, err := d.cutter.cut(cells[0])
	if err != nil {
		return err
	}
	for i := range d.steps {
		st, text := &d.steps[i], spans[i].of(line)
		if st.witness != nil {
			st.record(st.witness, text)
		}
		if st.text && spans[i].ascii {
			// Most of a wide text column is padding, which is quicker to drop by the word.
			for len(text) >= 8 && string(text[len(text)-8:]) == "        " {
				text = text[:len(text)-8]
			}
			st.column.AppendCut(abap.TrimBlanks(text))
		} else if st.column != nil {
			if err := st.decode(st.column, text); err != nil {
				d.batch.AppendFault(st.position, columns.Trim(text), err.Error())
			}
		}
	}
	return d.countRow()
}

func (d *lineDecoder) unpaddedLine(cells [][]byte) error {
	line := cells[0]
	if d.bytes += len(line); d.bytes > maxUnpaddedBytes && d.rows > 1 {
		return tooLargeError{d.rows}
	}
	for i := range d.steps {
		text, rest, more := bytes.Cut(line, d.delimiter)
		if last := i == len(d.steps)-1; last && i == 0 {
			text = line
		} else if more && last {
			return errDelimiter
		} else if !more && !last {
			return fmt.Errorf("a line has %d of %d values", i+1, len(d.steps))
		}
		line = rest
		st := &d.steps[i]
		if st.witness != nil {
			st.record(st.witness, text)
		}
		if st.column != nil {
			if err := st.decode(st.column, text); err != nil {
				d.batch.AppendFault(st.position, text, err.Error())
			}
		}
	}
	return d.countRow()
}
