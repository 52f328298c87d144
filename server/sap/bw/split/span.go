package split

import "slices"

// Range is a row of an ABAP range table. A value must meet one including row of its column, if
// there is any, and no excluding row.
type Range struct {
	Column                  int
	Sign, Option, Low, High string
}

// Bound is one end of a [Span]. The zero Bound is open.
type Bound struct {
	Value       string
	Set, Strict bool
}

// Span is the values that one column may have. The zero Span holds all.
type Span struct {
	Low, High Bound
	// Only, unless nil, lists the values that count between the bounds.
	Only []string
}

// Above narrows the span from below.
func (s Span) Above(value string, strict bool) Span {
	if !s.Low.Set || value > s.Low.Value || value == s.Low.Value && strict {
		s.Low = Bound{value, true, strict}
	}
	return s
}

// Below narrows the span from above.
func (s Span) Below(value string, strict bool) Span {
	if !s.High.Set || value < s.High.Value || value == s.High.Value && strict {
		s.High = Bound{value, true, strict}
	}
	return s
}

// Among narrows the span to some values.
func (s Span) Among(values ...string) Span {
	s.Only = slices.DeleteFunc(append([]string{}, values...), func(value string) bool { return !s.holds([]byte(value)) })
	slices.Sort(s.Only)
	s.Only = slices.Compact(s.Only)
	return s
}

func (s Span) holds(value []byte) bool {
	low, high := s.Low, s.High
	return (!low.Set || string(value) > low.Value || !low.Strict && string(value) == low.Value) &&
		(!high.Set || string(value) < high.Value || !high.Strict && string(value) == high.Value) &&
		(s.Only == nil || slices.ContainsFunc(s.Only, func(only string) bool { return only == string(value) }))
}

// listed returns the span's values if they are known one by one.
func (s Span) listed() (values []string, ok bool) {
	switch {
	case s.Only != nil:
		return s.Among(s.Only...).Only, true
	case s.Low.Set && s.High.Set && s.Low.Value >= s.High.Value:
		return s.Among(s.Low.Value).Only, true
	}
	return nil, s.High == Bound{"", true, true} // Nothing lies below the blank value.
}

func (s Span) ranges(column int) (ranges []Range) {
	add := func(sign, option, low, high string) { ranges = append(ranges, Range{column, sign, option, low, high}) }
	values, listed := s.listed()
	switch {
	case listed:
		for _, value := range values {
			add("I", "EQ", value, "")
		}
	case s.Low.Set && s.High.Set:
		add("I", "BT", s.Low.Value, s.High.Value)
		for _, bound := range []Bound{s.Low, s.High} {
			if bound.Strict {
				add("E", "EQ", bound.Value, "")
			}
		}
	case s.Low.Strict:
		add("I", "GT", s.Low.Value, "")
	case s.Low.Set:
		add("I", "GE", s.Low.Value, "")
	case s.High.Strict:
		add("I", "LT", s.High.Value, "")
	case s.High.Set:
		add("I", "LE", s.High.Value, "")
	}
	return ranges
}

// Selection narrows some columns, by position. A row must meet all.
type Selection map[int]Span

// isEmpty matters because a column without ranges would select everything.
func (s Selection) isEmpty() bool {
	for _, span := range s {
		if values, listed := span.listed(); listed && len(values) == 0 {
			return true
		}
	}
	return false
}

func (s Selection) ranges() (ranges []Range) {
	for column, span := range s {
		ranges = append(ranges, span.ranges(column)...)
	}
	slices.SortStableFunc(ranges, func(a, b Range) int { return a.Column - b.Column })
	return ranges
}

// count returns how many of a page's rows are selected.
func (s Selection) count(page *Page) int {
	outside, count := make([]bool, page.Len()), page.Len()
	for column, span := range s {
		for row := range outside {
			if !outside[row] && !span.holds(page.Cell(row, column)) {
				outside[row], count = true, count-1
			}
		}
	}
	return count
}
