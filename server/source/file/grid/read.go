package grid

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format/typing"
)

// Read adds the table's rows to out. A cell that cannot be read is a fault that names its line.
func (t *Table) Read(sheet Sheet, out Output) error {
	var n number
	_, err := t.layout.dataRows(sheet, func(row *Row) error {
		switch {
		case !t.keepsAll && (slices.Contains(t.leftOut, row.Line) || t.layout.isSubtotal(row)):
			return nil
		case t.layout.ragged(row):
			t.appendRagged(out.Batch(), row)
			return out.Added()
		}
		b := out.Batch()
		for i, c := range t.columns {
			cell := row.cell(c.position)
			if err := t.appendCell(&b.Columns[i], c, cell, &n); err != nil {
				b.AppendFault(i, cell.Text, fmt.Sprintf("line %d: %v", row.Line, err))
			}
		}
		return out.Added()
	})
	return err
}

// appendRagged spoils every cell, since any of them may have slipped. The last one takes the surplus.
func (t *Table) appendRagged(b *batch.Batch, row *Row) {
	reason := fmt.Sprintf("line %d has %d cells instead of %d", row.Line, len(row.Cells), t.layout.width)
	for i, c := range t.columns {
		raw := [][]byte{row.cell(c.position).Text}
		for extra := c.position + 1; i == len(t.columns)-1 && extra < len(row.Cells); extra++ {
			raw = append(raw, row.Cells[extra].Text)
		}
		b.AppendFault(i, bytes.Join(raw, []byte(" | ")), reason)
	}
}

func (t *Table) appendCell(to *batch.Column, c column, cell *Cell, n *number) error {
	text, kind := cell.value(), to.Type.Kind
	switch {
	case cell.Broken != "":
		return errors.New(cell.Broken)
	case kind == batch.Text && len(cell.Text) > 0:
		to.AppendBytes(cell.Text)
		return nil
	case len(text) == 0 || isNullWord(text):
		to.AppendNull()
		return nil
	case kind.IsNumber() && !c.declared && isShortened(text):
		return errors.New("a spreadsheet has cut this number's digits off; if it is meant so, declare the column's type")
	case kind.IsNumber() && n.read(cell, c.mark):
		return typing.AppendNumber(to, n.plain)
	case kind.IsNumber():
		return fmt.Errorf("not a number with a decimal %s", markNames[c.mark])
	case kind == batch.Date || kind == batch.Timestamp:
		return t.appendMoment(to, c, text)
	case kind == batch.Time:
		if seconds, ok := readTime(text); ok {
			text = fmt.Appendf(n.scratch[:0], "%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
			n.scratch = text
		}
	case kind == batch.Bool:
		if value, ok := readBool(text); ok {
			return to.AppendParsed([]byte(value))
		}
	}
	return to.AppendParsed(text)
}

func (t *Table) appendMoment(to *batch.Column, c column, text []byte) error {
	m, ok := readMoment(text)
	// Only a declared column gets here with SAP's 20261231.
	if digits := cursor(text); len(text) == 8 && countDigits(text) == 8 {
		value, _ := digits.number()
		m, ok = moment{year: value / 10000, month: value / 100 % 100, day: value % 100}, true
	}
	days, exists := m.days(c.order, t.firstYear)
	switch {
	case !ok:
		return errors.New("not a date")
	case m.initial():
		to.AppendNull()
	case !exists && m.open:
		return fmt.Errorf("there is no such day with %s=%s", orderOption, orderNames[c.order])
	case !exists:
		return errors.New("there is no such day")
	case to.Type.Kind == batch.Timestamp:
		to.Int64s = append(to.Int64s, int64(days)*ticksPerDay+m.ticks)
	case m.ticks != 0:
		return errors.New("a date cannot hold the time of day")
	default:
		to.Int32s = append(to.Int32s, days)
	}
	return nil
}
