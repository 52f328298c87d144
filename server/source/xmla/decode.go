package xmla

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/spile-hq/spile/server/batch"
)

const (
	// mixedUnits is BW's mark on a sum over several currencies or units.
	mixedUnits = "*"
	// maxExponent is beyond any double, and keeps a number from taking all memory when written out.
	maxExponent = 400
)

// decode turns a page into rows, and adds its measures to the sums.
func (c *cube) decode(g grid, sums []sum) (*batch.Batch, error) {
	if err := c.checkShape(g, len(c.dimensions)); err != nil {
		return nil, err
	}
	b := batch.New(c.schema)
	for row, members := range g.rows {
		for i, m := range members.Members {
			text := m.Caption
			if !c.captions {
				text = memberKey(c.dimensions[i].hierarchy, m.UName)
			}
			b.Columns[i].AppendBytes([]byte(text))
		}
		for i, m := range c.measures {
			at := g.at(row, i)
			if err := appendCell(&b.Columns[m.column], at); err != nil {
				b.AppendFault(m.column, []byte(at.Value.Text), err.Error())
				sums[i].unusable = true
			} else if m.additive {
				sums[i].add(at)
			}
			if !m.hasUnit {
				continue
			}
			if unit := at.unit(); unit != "" {
				b.Columns[m.column+1].AppendBytes([]byte(unit))
			} else {
				b.Columns[m.column+1].AppendNull()
			}
		}
	}
	return b, nil
}

func (c *cube) checkShape(g grid, dimensions int) error {
	if len(g.columns) != len(c.measures) {
		return malformed("it has %d measures, not the %d asked for", len(g.columns), len(c.measures))
	}
	for i, column := range g.columns {
		if len(column.Members) != 1 || column.Members[0].UName != c.measures[i].name {
			return malformed("column %d is not %s", i+1, c.measures[i].name)
		}
	}
	for _, row := range g.rows {
		if len(row.Members) != dimensions {
			return malformed("a row has %d members, not the %d asked for", len(row.Members), dimensions)
		}
	}
	return nil
}

func (c cell) unit() string { return strings.TrimSpace(cmp.Or(c.Currency, c.Unit)) }

func appendCell(column *batch.Column, c cell) error {
	text := strings.TrimSpace(c.Value.Text)
	switch {
	case c.Value.Error != "":
		return errors.New("the server could not calculate it: " + c.Value.Error)
	case text == "":
		column.AppendNull()
		return nil
	case c.unit() == mixedUnits:
		return errors.New("a sum over several currencies or units; add their dimension")
	case column.Type.Kind == batch.Text:
		column.AppendBytes([]byte(c.Value.Text))
		return nil
	case column.Type.Kind == batch.Float64:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return errors.New("not a number")
		}
		column.Float64s = append(column.Float64s, number)
		return nil
	}
	number, err := parseNumber(text)
	if err != nil {
		return err
	}
	return column.AppendParsed([]byte(number.String()))
}

// parseNumber keeps every digit of a number such as 1.234567891E7.
func parseNumber(text string) (decimal.Decimal, error) {
	number, err := decimal.NewFromString(strings.TrimSpace(text))
	if err != nil || number.Exponent() > maxExponent || number.Exponent() < -maxExponent {
		return decimal.Zero, batch.ErrNotDecimal
	}
	return number, nil
}
