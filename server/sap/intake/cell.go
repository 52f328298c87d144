package intake

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/sap/abap"
)

func initialOf(f *Field) []byte {
	text, _ := f.Type.AppendCanonical(nil, nil) // Every elementary type takes the empty text.
	return text
}

func (t *Target) cellFor(f *Field, given batch.Field, schema *batch.Schema) (cell, error) {
	switch kind := f.Type.Kind; {
	case f.isAmount():
		return t.amountCell(f, given, schema)
	case kind == abap.Char, kind == abap.String:
		return t.textCell(f), nil
	case kind == abap.Numc:
		return func(dst, text []byte, _ *batch.Batch, _ int) ([]byte, error) {
			text = bytes.Trim(text, " ")
			if !isDigits(text) {
				return nil, fmt.Errorf("%s takes only digits", f.Type)
			}
			return appendPadded(dst, text, f.Type)
		}, nil
	case kind == abap.Packed:
		return func(dst, text []byte, _ *batch.Batch, _ int) ([]byte, error) {
			return appendPacked(dst, text, f.Type, f.Type.Decimals)
		}, nil
	case kind == abap.Date && given.Kind != batch.Date, kind == abap.Time && given.Kind != batch.Time:
		return nil, fmt.Errorf("field %s is %s, and cannot take %s", f.Name, f.Type, given.Type)
	}
	return func(dst, text []byte, _ *batch.Batch, _ int) ([]byte, error) {
		return f.Type.AppendCanonical(dst, text)
	}, nil
}

func (t *Target) textCell(f *Field) cell {
	check := checkTransportable
	switch {
	case f.Type.DataType == "CUKY":
		check = t.Rules.checkCurrency
	case f.Characteristic:
		check = t.Rules.characterCheck(f.UpperCase)
	}
	return func(dst, text []byte, _ *batch.Batch, _ int) ([]byte, error) {
		if f.Type.Kind == abap.Char {
			text = abap.TrimBlanks(text)
		}
		if f.ConversionExit == "ALPHA" {
			if text = bytes.TrimLeft(text, " "); len(text) > 0 && isDigits(text) {
				return appendPadded(dst, text, f.Type)
			}
		}
		if len(text) == 0 {
			return dst, nil
		}
		if units := abap.UTF16Len(text); f.Type.Length > 0 && units > f.Type.Length {
			return nil, fmt.Errorf("%d characters do not fit %s", units, f.Type)
		}
		return append(dst, text...), check(text)
	}
}

// checkTransportable refuses the control characters that XML cannot carry, so that a row fares the
// same over every transport.
func checkTransportable(text []byte) error {
	for _, c := range text {
		if c < ' ' && c != '\t' && c != '\n' && c != '\r' {
			return fmt.Errorf("the control character %U cannot be sent to SAP", c)
		}
	}
	return nil
}

func isDigits(text []byte) bool {
	return !bytes.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
}

func appendPadded(dst, digits []byte, t *abap.Type) ([]byte, error) {
	digits = bytes.TrimLeft(digits, "0")
	if len(digits) > t.Length {
		return nil, fmt.Errorf("%d digits do not fit %s", len(digits), t)
	}
	for range t.Length - len(digits) {
		dst = append(dst, '0')
	}
	return append(dst, digits...), nil
}

// appendPacked counts a number in units of so many places, and writes that count with the type's
// own decimals. That shifts it if they differ.
func appendPacked(dst, text []byte, t *abap.Type, places int) ([]byte, error) {
	units, err := batch.ParseDecimal(text, t.Length, places)
	switch {
	case errors.Is(err, batch.ErrTooManyDecimals):
		return nil, fmt.Errorf("it has more than %d decimals, and would be rounded", places)
	case errors.Is(err, batch.ErrTooManyDigits):
		return nil, fmt.Errorf("it is too large for %s", t)
	}
	return batch.AppendDecimal(dst, units, t.Decimals), err
}
