package mapping

import (
	"bytes"
	"errors"
	"math/big"
	"slices"

	"github.com/spile-hq/spile/server/batch"
)

// conversion appends a value, given in canonical text, or nothing if it fails. It leaves the text
// alone, and its error does not quote it.
type conversion func(out *batch.Column, text []byte) error

// convertible reports whether some values of one kind can become the other.
func convertible(from, to batch.Kind) bool {
	switch {
	case from == to, from == batch.Text, to == batch.Text:
		return true
	case to == batch.Date:
		return from == batch.Timestamp || from == batch.Int32 || from == batch.Int64 || from == batch.Decimal
	}
	return from.IsNumber() && to.IsNumber()
}

func conversionOf(from batch.Type, to batch.Field) conversion {
	if to.Kind == batch.Text {
		return textConversion(from, to)
	}
	var scratch []byte
	return func(out *batch.Column, text []byte) (err error) {
		if text = bytes.TrimSpace(text); len(text) == 0 {
			out.AppendNull()
			return nil
		}
		switch {
		case to.Kind.IsNumber():
			scratch, err = appendNumber(scratch[:0], text, from.Kind)
			text = scratch
		case to.Kind == batch.Date && (string(text) == "00000000" || string(text) == "0000-00-00" || string(text) == "00.00.0000"):
			out.AppendNull()
			return nil
		case to.Kind == batch.Date:
			return appendDate(out, text)
		case to.Kind == batch.Time && len(text) == 6:
			scratch = append(scratch[:0], text[0], text[1], ':', text[2], text[3], ':', text[4], text[5])
			text = scratch
		case to.Kind == batch.Time && len(text) == 5:
			text = append(append(scratch[:0], text...), ":00"...)
		}
		if err != nil {
			return err
		}
		if to.Kind == batch.Int32 || to.Kind == batch.Int64 {
			text = withoutZeroFraction(text)
		}
		return out.AppendParsed(text)
	}
}

func textConversion(from batch.Type, to batch.Field) conversion {
	return func(out *batch.Column, text []byte) (err error) {
		switch {
		case from.Kind == batch.Bool && to.Length == 1 && string(text) == "true":
			text = []byte("X")
		case from.Kind == batch.Bool && to.Length == 1:
			text = nil
		case from.Kind == batch.Date && (to.Length == 8 || to.Padding == batch.Digits):
			text = bytes.ReplaceAll(text, []byte("-"), nil)
		case from.Kind == batch.Float64, from.Kind == batch.DecimalText:
			if text, err = appendNumber(nil, text, from.Kind); err != nil {
				return err
			}
		}
		if to.Padding == "" {
			out.AppendBytes(text)
			return nil
		}
		if from.Kind.IsNumber() {
			text = withoutZeroFraction(text)
		}
		// Padding here lets the check for repeated keys see that 1 and 001 are the same.
		out.Data = append(out.Data, to.Pad(string(text))...)
		out.EndValue()
		return nil
	}
}

func withoutZeroFraction(number []byte) []byte {
	if whole, fraction, _ := bytes.Cut(number, []byte(".")); len(whole) > 0 && len(bytes.Trim(fraction, "0")) == 0 {
		return whole
	}
	return number
}

// appendNumber writes a number with its sign in front and no exponent. Text must have none, since
// that is how a spreadsheet shows a number whose last digits it has dropped.
func appendNumber(dst, text []byte, from batch.Kind) ([]byte, error) {
	if from != batch.Text && bytes.ContainsAny(text, "eE") {
		if exact, ok := new(big.Rat).SetString(string(text)); ok {
			places, _ := exact.FloatPrec()
			return append(dst, exact.FloatString(places)...), nil
		}
	}
	digits, negative := bytes.CutSuffix(text, []byte("-"))
	if !negative {
		if digits, negative = bytes.CutPrefix(text, []byte("-")); !negative {
			digits = bytes.TrimPrefix(text, []byte("+"))
		}
	}
	switch {
	case bytes.IndexByte(digits, ',') >= 0:
		return dst, errors.New("a comma in a number could mark decimals or thousands: write it as 1234.50")
	case len(digits) == 0 || bytes.ContainsFunc(digits, func(c rune) bool { return c != '.' && (c < '0' || c > '9') }):
		return dst, errors.New("not a number such as 1234.50")
	case negative:
		dst = append(dst, '-')
	}
	return append(dst, digits...), nil
}

// dateForms are those that can be read in only one way. A time of day would be lost unless it is midnight.
var dateForms = []string{"YYYY-MM-DD", "YYYYMMDD", "DD.MM.YYYY", "D.MM.YYYY", "DD.M.YYYY", "D.M.YYYY", "YYYY-MM-DDT00:00:00Z", "YYYY-MM-DDT00:00:00", "YYYY-MM-DD 00:00:00"}

func appendDate(out *batch.Column, text []byte) error {
	var year, month, day int
	if !slices.ContainsFunc(dateForms, func(form string) (fits bool) {
		year, month, day, fits = readDate(form, text)
		return fits
	}) {
		return errors.New("not a date without a time, such as 2026-12-31, 20261231 or 31.12.2026")
	}
	days, exists := batch.DaysOf(year, month, day)
	if !exists {
		return errors.New("there is no such day")
	}
	out.Int32s = append(out.Int32s, days)
	return nil
}

func readDate(form string, text []byte) (year, month, day int, fits bool) {
	if len(form) != len(text) {
		return 0, 0, 0, false
	}
	for i, c := range text {
		switch digit := int(c - '0'); {
		case form[i] == 'Y' && digit <= 9:
			year = 10*year + digit
		case form[i] == 'M' && digit <= 9:
			month = 10*month + digit
		case form[i] == 'D' && digit <= 9:
			day = 10*day + digit
		case form[i] != c, c == 'Y', c == 'M', c == 'D':
			return 0, 0, 0, false
		}
	}
	return year, month, day, true
}
