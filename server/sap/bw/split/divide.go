package split

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// Key is a column by which a selection can be divided. It must never be NULL in the database.
type Key struct {
	Column int
	// Width is the most characters that a range takes.
	Width int
	// Digits means that SAP would read a blank in a range as zeros.
	Digits bool
}

// Writable reports whether a range can hold a value as it is.
func (k Key) Writable(value string) bool { return k.clip(value) == value && (value != "" || !k.Digits) }

// clip returns the start of a value that a range can hold. It stops before a character beyond
// U+FFFF, whose place in the order differs between databases.
func (k Key) clip(value string) string {
	count := 0
	for i, r := range value {
		if count++; count > k.Width || r > 0xFFFF || r == utf8.RuneError {
			return strings.TrimRight(value[:i], " ")
		}
	}
	return value
}

// divide returns selections that together hold each row of the given one once, in rising order, or
// nil if the keys cannot tell the sample's rows apart. The sample only says where to cut.
func divide(whole Selection, keys []Key, sample *Page) []Selection {
	for i, key := range keys {
		span := whole[key.Column]
		if values, listed := span.listed(); listed && len(values) == 1 || sample.Len() == 0 {
			continue
		}
		narrowed := func(to Span) Selection {
			part := maps.Clone(whole)
			part[key.Column] = to
			return part
		}
		values := make([]string, sample.Len())
		for row := range values {
			values[row] = string(sample.Cell(row, key.Column))
		}
		slices.Sort(values)
		least, middle, most := values[0], values[len(values)/2], values[len(values)-1]
		// A value that fills much of the sample gets a selection of its own, which later keys divide.
		if (middle == least || middle == most) && key.Writable(middle) {
			same := []Selection{narrowed(span.Among(middle))}
			if least == most {
				if parts := divide(same[0], keys[i+1:], sample); parts != nil {
					same = parts
				}
			}
			return slices.Concat([]Selection{narrowed(span.Below(middle, true))}, same, []Selection{narrowed(span.Above(middle, true))})
		}
		// The cut at the highest value serves a database that answers in key order, with the rest still to come.
		var parts []Selection
		parted := false
		for quarter := 1; quarter <= 4; quarter++ {
			if cut := key.clip(values[(len(values)-1)*quarter/4]); key.Writable(cut) && span.holds([]byte(cut)) {
				parts, span = append(parts, narrowed(span.Below(cut, false))), span.Above(cut, true)
				parted = parted || least <= cut && cut < most
			}
		}
		if parted {
			return append(parts, narrowed(span))
		}
	}
	return nil
}
