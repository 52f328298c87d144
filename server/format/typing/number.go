// Package typing gives types to values that arrive as text: by the digits that numbers need, or as
// a person declares them.
package typing

import (
	"bytes"
	"strconv"

	"github.com/spile-hq/spile/server/batch"
)

// MaxColumns is the most columns that data without a schema may have.
const MaxColumns = 2000

const (
	// maxExponent is past the range of a float, and keeps a written-out number short.
	maxExponent = 400
	int64Digits = 18
)

// AppendPlain writes a number such as -1.5e3 without its exponent. It reports false, and writes
// nothing, if the exponent is malformed or past ±400.
func AppendPlain(dst, number []byte) ([]byte, bool) {
	at := bytes.IndexAny(number, "eE")
	if at < 0 {
		return append(dst, number...), true
	}
	exponent, err := strconv.Atoi(string(number[at+1:]))
	if err != nil || exponent > maxExponent || exponent < -maxExponent || at == 0 {
		return dst, false
	}
	mantissa, negative := bytes.CutPrefix(number[:at], []byte("-"))
	if negative {
		dst = append(dst, '-')
	}
	whole, fraction, _ := bytes.Cut(mantissa, []byte("."))
	point, begun := len(whole)+exponent, false
	for i := min(point-1, 0); i < max(point, len(whole)+len(fraction)); i++ {
		digit := byte('0')
		if i >= 0 && i < len(whole) {
			digit = whole[i]
		} else if i >= len(whole) && i < len(whole)+len(fraction) {
			digit = fraction[i-len(whole)]
		}
		if i == point {
			dst = append(dst, '.')
		}
		if begun = begun || digit != '0' || i >= point-1; begun {
			dst = append(dst, digit)
		}
	}
	return dst, true
}

// Digits is the room that some numbers need before and after the point.
type Digits struct{ Whole, Scale int }

// Add makes room for a number without an exponent.
func (d *Digits) Add(plain []byte) {
	whole, fraction, _ := bytes.Cut(bytes.TrimLeft(plain, "-0"), []byte("."))
	d.Whole, d.Scale = max(d.Whole, len(whole)), max(d.Scale, len(fraction))
}

// Type holds every number exactly. It has room to spare, so that more rows seldom change it.
func (d Digits) Type() batch.Type {
	switch digits := d.Whole + d.Scale; {
	case digits <= int64Digits && d.Scale == 0:
		return batch.Type{Kind: batch.Int64}
	case digits <= int64Digits:
		return batch.Type{Kind: batch.Decimal, Precision: int64Digits, Scale: d.Scale}
	case digits <= batch.MaxPrecision:
		return batch.Type{Kind: batch.Decimal, Precision: batch.MaxPrecision, Scale: d.Scale}
	}
	return batch.Type{Kind: batch.DecimalText}
}

// AppendNumber adds a number without an exponent to a column of numbers. It never rounds a whole number or a decimal.
func AppendNumber(c *batch.Column, plain []byte) error {
	if c.Type.Kind == batch.Int32 || c.Type.Kind == batch.Int64 {
		if whole, fraction, _ := bytes.Cut(plain, []byte(".")); len(bytes.Trim(fraction, "0")) == 0 {
			plain = whole
		}
	}
	return c.AppendParsed(plain)
}
