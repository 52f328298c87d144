package grid

import (
	"bytes"
	"regexp"
	"unicode"
	"unicode/utf8"

	"github.com/spile-hq/spile/server/format/typing"
)

// mark is the character before a number's decimals.
type mark int

const (
	point mark = iota
	comma
)

var markNames = [2]string{"point", "comma"}

// number is a cell read with one mark.
type number struct {
	// plain has a point, and no separators or exponent.
	plain []byte
	// code means that it is written as no quantity is: with leading zeros, or as a phone number.
	code     bool
	currency rune

	scratch []byte
}

const phoneDigits = 8

// read reports whether the cell is a number, such as 1.234,50- or ($1,234.50).
func (n *number) read(cell *Cell, m mark) bool {
	text := cell.value()
	n.plain, n.code, n.currency = n.plain[:0], false, 0
	if cell.Number {
		n.plain = append(n.plain, text...)
		return true
	}
	text, sign, ok := n.unwrap(text)
	if !ok {
		return false
	}
	if sign == '-' {
		n.plain = append(n.plain, '-')
	}
	start := len(n.plain)
	if text, ok = n.readWhole(text, m); !ok {
		return false
	}
	whole := len(n.plain) - start
	n.code = whole > 1 && n.plain[start] == '0' || sign == '+' && whole >= phoneDigits && len(text) == 0
	hasMark := len(text) > 0 && text[0] == ".,"[m]
	if hasMark {
		decimals := countDigits(text[1:])
		if decimals == 0 {
			return false
		}
		if whole == 0 {
			n.plain = append(n.plain, '0')
		}
		n.plain, text = append(append(n.plain, '.'), text[1:1+decimals]...), text[1+decimals:]
	}
	switch {
	case len(text) == 0 || whole == 0:
		return len(text) == 0 && (whole > 0 || hasMark)
	// 12E3 is more often a code than a number.
	case len(text) < 2 || text[0]|0x20 != 'e' || !hasMark && isDigit(text[1]):
		return false
	}
	n.scratch = append(append(n.scratch[:0], n.plain...), text...)
	n.plain, ok = typing.AppendPlain(n.plain[:0], n.scratch)
	return ok
}

// unwrap takes off one sign and one currency symbol, from either side.
func (n *number) unwrap(text []byte) (rest []byte, sign rune, ok bool) {
	for len(text) > 0 {
		if isDigit(text[0]) && isDigit(text[len(text)-1]) {
			return text, sign, true
		}
		first, firstSize := utf8.DecodeRune(text)
		last, lastSize := utf8.DecodeLastRune(text)
		switch {
		case sign == 0 && first == '(' && last == ')':
			sign, text = '-', text[1:len(text)-1]
		case sign == 0 && (first == '-' || first == '−'):
			sign, text = '-', text[firstSize:]
		case sign == 0 && first == '+':
			sign, text = '+', text[1:]
		case sign == 0 && (last == '-' || last == '−'):
			sign, text = '-', text[:len(text)-lastSize]
		case n.currency == 0 && unicode.Is(unicode.Sc, first):
			n.currency, text = first, text[firstSize:]
		case n.currency == 0 && unicode.Is(unicode.Sc, last):
			n.currency, text = last, text[:len(text)-lastSize]
		default:
			return text, sign, true
		}
		text = bytes.TrimSpace(text)
	}
	return nil, 0, false
}

// readWhole takes digits in groups of three, or of two before the last as in India.
func (n *number) readWhole(text []byte, m mark) (rest []byte, ok bool) {
	head := countDigits(text)
	n.plain, rest = append(n.plain, text[:head]...), text[head:]
	separator, size := utf8.DecodeRune(rest)
	switch separator {
	case rune(",."[m]), ' ', '\u00a0', '\u202f', '\u2009', '\'', '’':
	default:
		return rest, true
	}
	if head == 0 || head > 3 || text[0] == '0' {
		return nil, false
	}
	between, group := rest[:size], 0
	for bytes.HasPrefix(rest, between) {
		if group = countDigits(rest[size:]); group != 3 && (group != 2 || separator != ',') {
			return nil, false
		}
		n.plain, rest = append(n.plain, rest[size:size+group]...), rest[size+group:]
	}
	return rest, group == 3
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func countDigits(text []byte) (n int) {
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// A spreadsheet saves a number of 12 digits or more as it shows it, without the last ones.
var shortened = regexp.MustCompile(`^-?\d([.,]\d{1,5})?E\+(1[1-9]|2\d)$`)

func isShortened(text []byte) bool {
	return len(text) > 4 && text[len(text)-4] == 'E' && shortened.Match(text)
}

// isNullWord reports whether text stands for no value, in a column that is not text.
func isNullWord(text []byte) bool {
	switch string(text) {
	case "NULL", "null", `\N`, "NA", "N/A", "n/a", "None":
		return true
	}
	return false
}

func readBool(text []byte) (value string, ok bool) {
	switch string(text) {
	case "true", "True", "TRUE", "WAHR":
		return "true", true
	case "false", "False", "FALSE", "FALSCH":
		return "false", true
	}
	return "", false
}
