package intake

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
)

const (
	unitRoutine = "CUNIT"
	// materialDigits is the length to which SAP pads a numeric material, also in a longer field.
	materialDigits = 18
	// firstYear is above what a period's number, put first, could pass for.
	firstYear = "1900"
)

// onlyInternal makes a cell refuse what the field's conversion routine would have changed. Such routines
// follow a system's settings or a user's language, so they cannot be applied from outside.
func (t *Target) onlyInternal(f *Field, convert cell) (cell, error) {
	vouched := slices.ContainsFunc(t.Internal, func(name string) bool {
		return strings.EqualFold(name, f.Name) || strings.EqualFold(name, f.InfoObject)
	})
	if vouched || f.Type.Kind != abap.Char && f.Type.Kind != abap.Numc {
		return convert, nil
	}
	var check func(value []byte) error
	switch f.ConversionExit {
	case "", "ALPHA", "ISOLA":
		// A language as people write it has two letters, and the field room for one.
		return convert, nil
	case "MATN1":
		check = func(value []byte) error { return checkMaterial(value, min(f.Type.Length, materialDigits)) }
	case "GJAHR", "PERI5", "PERI6", "PERI7":
		check = checkPeriod
	case unitRoutine:
		if check = t.Rules.checkUnit; t.Rules.Units == nil {
			return nil, unknownForm(f, "T006 cannot be read")
		}
	default:
		return nil, unknownForm(f, "Spile does not know its rules")
	}
	return func(dst, text []byte, b *batch.Batch, row int) ([]byte, error) {
		out, err := convert(dst, text, b, row)
		if err != nil || len(out) == len(dst) {
			return out, err
		}
		return out, check(out[len(dst):])
	}, nil
}

func unknownForm(f *Field, reason string) error {
	refusal := connector.Invalid("field %s has the conversion routine %s and %s, so a value as people see it could be stored as another", f.Name, f.ConversionExit, reason)
	refusal.Advice = "Give it the values as SAP stores them, and name it in the destination's option internal_fields."
	return refusal
}

func checkMaterial(value []byte, length int) error {
	if digits := bytes.TrimLeft(value, " "); isDigits(digits) && len(digits) < length {
		return fmt.Errorf("SAP usually stores a numeric material with zeros in front, %d digits in all: pad it, or name the field in the option internal_fields", length)
	}
	return nil
}

func checkPeriod(value []byte) error {
	if len(bytes.Trim(value, "0")) > 0 && (len(value) < len(firstYear) || !isDigits(value) || string(value[:len(firstYear)]) < firstYear) {
		return errors.New("SAP stores the year first, with four digits, as in 202612")
	}
	return nil
}

func (r *Rules) checkUnit(code []byte) error {
	if !r.Units[string(code)] {
		return errors.New("SAP has no such unit in T006; it stores PC as ST, for example")
	}
	return nil
}
