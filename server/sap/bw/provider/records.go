package provider

import (
	"unicode/utf16"
	"unicode/utf8"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw/split"
)

// strayHalf stands for a half of a character that was lost in transit.
const strayHalf = 0xDFFF

// records joins the lines of an answer. It keeps SAP's own UTF-16 units, since the layout comes
// last and counts them, and a line can end in the middle of a character.
type records struct {
	lineWidth int
	units     []uint16
	starts    []int
}

func (r *records) add(line []byte, continues bool) error {
	if !continues {
		r.starts = append(r.starts, len(r.units))
	} else if len(r.starts) == 0 {
		return mismatch("its first line continues another")
	}
	start := len(r.units)
	for len(line) > 0 {
		char, size := rune(line[0]), 1
		if char >= utf8.RuneSelf {
			char, size = utf8.DecodeRune(line)
		}
		half, isHalf := abap.HalfSurrogate(line)
		switch at := len(r.units) - start; {
		case isHalf:
			r.units, size = append(r.units, uint16(half)), 3
		case char == utf8.RuneError && (at == 0 && continues || at == r.lineWidth-1):
			r.units = append(r.units, strayHalf)
		default:
			r.units = utf16.AppendRune(r.units, char)
		}
		line = line[size:]
	}
	if len(r.units) > start+r.lineWidth {
		return mismatch("a line has more than %d characters", r.lineWidth)
	}
	// Trailing blanks are dropped in transit.
	for len(r.units) < start+r.lineWidth {
		r.units = append(r.units, ' ')
	}
	return nil
}

// cut adds the records to a page.
func (r *records) cut(page *split.Page, columns []Column, places []place) error {
	var text []byte
	for i, start := range r.starts {
		record := r.units[start:]
		if i+1 < len(r.starts) {
			record = r.units[start:r.starts[i+1]]
		}
		row := page.AddRow()
		for column, p := range places {
			if p.end > len(record) {
				return mismatch("a record ends before %s", columns[column].InfoObject.Name)
			}
			text = appendText(text[:0], record[p.start:p.end])
			value, err := columns[column].value(text)
			if err != nil {
				return err
			}
			page.Set(row, column, value)
		}
	}
	return nil
}

// appendText writes half a character as a byte that is not UTF-8, so that its cell is seen to be damaged.
func appendText(text []byte, units []uint16) []byte {
	for i := 0; i < len(units); i++ {
		char := rune(units[i])
		switch {
		case !utf16.IsSurrogate(char):
			text = utf8.AppendRune(text, char)
		case i+1 < len(units) && utf16.DecodeRune(char, rune(units[i+1])) != utf8.RuneError:
			i++
			text = utf8.AppendRune(text, utf16.DecodeRune(char, rune(units[i])))
		default:
			text = append(text, 0xFF)
		}
	}
	return text
}
