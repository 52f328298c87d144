package grid

import (
	"fmt"
	"regexp"
	"slices"
)

var totalLabel = regexp.MustCompile(`(?i)^(\*{1,4}|(\*+ *)?((grand |sub-? ?)?totals?|sum|(gesamt|zwischen|end)?summen?|(ins)?gesamt|(gesamt)?ergebnis|(overall )?result|totale|totaal|somme)(:| .{1,40})?)$`)

// startsLabel keeps most rows from the expression.
var startsLabel = [256]bool{'*': true, 'g': true, 's': true, 't': true, 'z': true, 'e': true, 'i': true, 'o': true, 'r': true}

// labelled reports whether a row's first word calls it a total, and it has a number.
func (r *Row) labelled() bool {
	label := r.Cells[r.first()].value()
	return len(label) > 0 && startsLabel[label[0]|0x20] && totalLabel.Match(label) && r.hasValue()
}

// isSubtotal reports whether a labelled row lacks what a row about a firm named Total would have.
func (l layout) isSubtotal(row *Row) bool {
	return row.labelled() && (row.Filled() < l.header.Filled() ||
		!slices.ContainsFunc(row.Cells[row.first()+1:], func(c Cell) bool { return !c.empty() && !c.isValue() }))
}

// tailRows is how many rows at the end may be totals and remarks.
const tailRows = 8

// doubts are the rows that may not be data.
type doubts struct {
	// proven rows are a labelled total that adds up, and the remarks below it.
	proven []int
	// tail are the other lines at the end. Subtotals stand above those, and are only counted.
	tail                     []int
	subtotals, firstSubtotal int
}

// settleTail takes the last rows: it surveys those that are data, and notes the others.
func (s *survey) settleTail(tail []*Row) {
	end := len(tail)
	for end > 0 && s.rows+int64(end) > 1 && (tail[end-1].labelled() || s.isRemark(tail[:end])) {
		end--
	}
	candidates := tail[end:]
	if end > 0 && !slices.ContainsFunc(candidates, (*Row).labelled) {
		end--
	}
	for _, row := range tail[:end] {
		s.take(row)
	}
	if last := tail[end : len(tail)-len(candidates)]; len(last) > 0 {
		if s.isBareTotal(last[0]) {
			candidates = tail[end:]
		} else {
			s.take(last[0])
		}
	}
	proven := false
	for _, row := range candidates {
		if row.labelled() {
			_, equal := s.compareSums(row)
			proven = equal > 0 && s.rows > 1 && s.layout.isSubtotal(row)
		}
		if proven {
			s.doubts.proven = append(s.doubts.proven, row.Line)
		} else {
			s.doubts.tail = append(s.doubts.tail, row.Line)
		}
	}
}

// isRemark reports whether the last of some rows is a lone text, where no row of data is.
func (s *survey) isRemark(rows []*Row) bool {
	row := rows[len(rows)-1]
	if row.Filled() > 1 || row.hasValue() || s.sparse {
		return false
	}
	above := len(rows) - 1
	for above > 0 && rows[above].Filled() == 1 && !rows[above].afterGap {
		above--
	}
	apart := rows[above].Filled() == 1 && rows[above].afterGap || rows[above].labelled()
	if slices.ContainsFunc(rows[:above], func(r *Row) bool { return r.Filled() == 1 && !r.afterGap }) || s.layout.header.Filled() < 2 {
		return false
	}
	// A short row right below the data is more likely one that was cut off.
	return apart || !s.layout.ragged(row) && s.layout.header.Filled() > 2
}

// isBareTotal reports whether a row without a label sums those above. One that is as full as they
// are must do so in every column, since 1, 2, 3 is no total.
func (s *survey) isBareTotal(row *Row) bool {
	numeric, equal := s.compareSums(row)
	for i := range s.columns {
		if s.columns[i].filled == int(s.rows) && row.cell(i).empty() {
			return equal > 0 && s.rows > 1
		}
	}
	return equal > 0 && equal == numeric && s.rows > 2
}

func (s *survey) compareSums(row *Row) (numeric, equal int) {
	for i := range s.columns {
		isNumber, isSum := s.columns[i].compareSum(row.cell(i))
		if isNumber {
			numeric++
		}
		if isSum {
			equal++
		}
	}
	return numeric, equal
}

// settle returns what the receipt says about the rows left out, or asks.
func (d doubts) settle(skip bool) (warnings []string, err error) {
	if len(d.proven) > 0 {
		warnings = append(warnings, fmt.Sprintf("Line %d is the total of the rows above it. It is left out, with any remarks below it.", d.proven[0]))
	}
	count, first := d.subtotals+len(d.tail), d.firstSubtotal
	if count == 0 {
		return warnings, nil
	} else if first == 0 {
		first = d.tail[0]
	}
	which := fmt.Sprintf("line %d looks like a total or a remark", first)
	if count > 1 {
		which = fmt.Sprintf("%d rows from line %d on look like totals or remarks", count, first)
	}
	if !skip {
		return nil, Ask(which+", and may not be data", totalsOption, "leave such rows out", skipTotals, "read them as data", keepTotals)
	}
	return append(warnings, "Left out: "+which+"."), nil
}
