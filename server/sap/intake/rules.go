package intake

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spile-hq/spile/server/sap/currency"
	"github.com/spile-hq/spile/server/sap/readtable"
)

// Rules are the settings of a system that decide which values it takes.
type Rules struct {
	// Decimals is TCURX. It is nil if that was not read, and then no amount can be shifted.
	Decimals currency.Decimals
	// Currencies are those of TCURC, or nil if they are not known.
	Currencies map[string]bool
	// Units are those of T006, or nil if they are not known.
	Units map[string]bool
	// Permitted are the extra characters of transaction RSKC, or nil if they are not known.
	Permitted *string
}

// LoadRules reads what the target's fields need. Only TCURX is a must, and only to shift amounts.
func (t *Target) LoadRules(ctx context.Context, reader *readtable.Reader) error {
	has := func(test func(f *Field) bool) bool {
		return slices.ContainsFunc(t.Fields, func(f Field) bool { return test(&f) })
	}
	if has((*Field).isAmount) {
		decimals, err := currency.Load(ctx, reader)
		switch {
		case err == nil:
			t.Rules.Decimals = decimals
		case has(t.shifts) || readtable.Optional(err) != nil:
			return fmt.Errorf("reading the decimals of currencies from TCURX: %w", err)
		}
		if t.Rules.Currencies, err = readSet(ctx, reader, "TCURC", "WAERS"); err != nil {
			return err
		}
	}
	if has(func(f *Field) bool { return f.ConversionExit == unitRoutine }) {
		var err error
		if t.Rules.Units, err = readSet(ctx, reader, "T006", "MSEHI"); err != nil {
			return err
		}
	}
	if has(func(f *Field) bool { return f.Characteristic }) {
		lines, known, err := readColumn(ctx, reader, "RSALLOWEDCHAR", "ALLOWCHAR")
		if known {
			t.Rules.Permitted = new(strings.Join(lines, ""))
		}
		return err
	}
	return nil
}

// readSet returns nil if a table of codes is empty or cannot be read.
func readSet(ctx context.Context, reader *readtable.Reader, name, column string) (map[string]bool, error) {
	codes, _, err := readColumn(ctx, reader, name, column)
	if len(codes) == 0 {
		return nil, err
	}
	set := make(map[string]bool, len(codes))
	for _, code := range codes {
		set[code] = true
	}
	return set, nil
}

// readColumn reads a column that the system may lack, or keep from this user.
func readColumn(ctx context.Context, reader *readtable.Reader, name, column string) (values []string, known bool, err error) {
	table, err := reader.Table(ctx, name)
	if err == nil && table.FieldIndex(column) >= 0 {
		err = reader.Rows(ctx, readtable.Lookup{Table: name, Columns: []string{column}}, func(row []string) error {
			values = append(values, row[0])
			return nil
		})
		if err == nil {
			return values, true, nil
		}
	}
	if readtable.Optional(err) != nil {
		return nil, false, fmt.Errorf("reading %s: %w", name, err)
	}
	return nil, false, nil
}

// checkCurrency refuses a code that the system does not know. Without TCURC it still refuses those
// that would miss their line in TCURX, such as jpy.
func (r *Rules) checkCurrency(code []byte) error {
	known := r.Currencies[string(code)]
	if r.Currencies == nil {
		known = !strings.ContainsFunc(string(code), func(c rune) bool { return c <= ' ' || c > '~' || c == '$' || unicode.IsLower(c) })
	}
	if !known {
		return errors.New("SAP has no such currency")
	}
	return nil
}

const (
	// alwaysPermitted are the characters that BW takes without RSKC.
	alwaysPermitted = ` !"%&'()*+,-./:;<=>?_0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ`
	allCapital      = "ALL_CAPITAL"
	allCapitalHex   = "ALL_CAPITAL_PLUS_HEX"
)

// characterCheck returns the test of a characteristic's values. What cannot be known is left to BW.
func (r *Rules) characterCheck(upperCase bool) func(value []byte) error {
	controls := r.Permitted != nil && *r.Permitted == allCapitalHex
	listed := ""
	if upperCase && r.Permitted != nil && *r.Permitted != allCapital && !controls {
		listed = alwaysPermitted + *r.Permitted
	}
	return func(value []byte) error {
		switch {
		case string(value) == "#":
			return errors.New("BW keeps a lone # for \"not assigned\"")
		case len(value) > 0 && value[0] == '!':
			return errors.New("BW does not permit ! at the start")
		}
		for _, c := range string(value) {
			switch {
			case c < ' ' && !controls:
				return fmt.Errorf("BW does not permit the control character %U", c)
			case upperCase && unicode.ToUpper(c) != c:
				return errors.New("the InfoObject does not permit lower case")
			case listed != "" && !strings.ContainsRune(listed, c):
				return fmt.Errorf("BW does not permit %q (see transaction RSKC)", c)
			}
		}
		return nil
	}
}
