package intake_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/currency"
	"github.com/spile-hq/spile/server/sap/intake"
)

func field(dataType string, length, decimals int) intake.Field {
	t, err := abap.FromDictionary(dataType, length, decimals)
	if err != nil {
		panic(err)
	}
	return intake.Field{Field: abap.Field{Name: dataType, Type: t}}
}

func ledger() *intake.Target {
	amount := field("CURR", 9, 2)
	amount.Currency = "CUKY"
	return &intake.Target{
		Name: "LEDGER", Fields: []intake.Field{amount, field("CUKY", 5, 0)},
		Rules: intake.Rules{Decimals: currency.Decimals{"JPY": 0, "KWD": 3}},
	}
}

// convert returns a row in its internal form, or the reason for its first fault.
func convert(t require.TestingT, target *intake.Target, schema *batch.Schema, row string) string {
	if schema == nil {
		var err error
		schema, err = target.Schema()
		require.NoError(t, err)
	}
	plan, err := target.Plan(schema)
	require.NoError(t, err)
	out := plan.Convert(memorytest.Batch(schema, row))
	if len(out.Faults) > 0 {
		return out.Faults[0].Reason
	}
	return memorytest.Rows(out)[0]
}

func TestF03AmountsAreShiftedBackOnce(t *testing.T) {
	t.Parallel()
	for row, want := range map[string]string{
		"250.00|EUR": "250.00|EUR", "25000|JPY": "250.00|JPY", "25.000|KWD": "250.00|KWD", "-0.001|KWD": "-0.01|KWD",
		"25000|JPY  ": "250.00|JPY", "0|": "0.00|", "999999999|JPY": "9999999.99|JPY",
		"1.5|JPY":      "its currency has 0 decimals, so it would be rounded",
		"1.005|EUR":    "its currency has 2 decimals, so it would be rounded",
		"10000000|EUR": "it is too large for CURR(9,2)",
		"1|":           "the amount has no currency",
		"100|jpy":      "SAP has no such currency",
		"100| JPY":     "SAP has no such currency",
	} {
		require.Equal(t, want, convert(t, ledger(), nil, row), row)
	}

	listed := ledger()
	listed.Rules.Currencies = map[string]bool{"EUR": true}
	require.Equal(t, "SAP has no such currency", convert(t, listed, nil, "1|YEN"))

	bapi := ledger()
	bapi.Business = true
	require.Equal(t, "25000.00|JPY", convert(t, bapi, nil, "25000|JPY"))
	require.Contains(t, convert(t, bapi, nil, "0.50|JPY"), "would be rounded")

	stored, err := bapi.Schema()
	require.NoError(t, err)
	stored.Fields[0].Amount = batch.Stored
	require.Equal(t, "250.00|JPY", convert(t, ledger(), stored, "250.00|JPY"))
	_, err = bapi.Plan(stored)
	require.ErrorContains(t, err, "set amounts to business")
	stored.Fields[0].Amount = batch.Business
	_, err = ledger().Plan(stored.Project([]int{0}))
	require.ErrorContains(t, err, "map CUKY to a column or a constant")
}

func TestAnAmountThatWasReadIsStoredAsItWas(t *testing.T) {
	t.Parallel()
	target := ledger()
	schema, err := target.Schema()
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		units := decimal128.FromI64(rapid.Int64Range(-999_999_999, 999_999_999).Draw(t, "units"))
		stored := string(batch.AppendDecimal(nil, units, 2)) + "|" + rapid.SampledFrom([]string{"EUR", "JPY", "KWD"}).Draw(t, "currency")
		read := memorytest.Batch(&batch.Schema{Fields: []batch.Field{{Type: batch.Type{Kind: batch.Decimal, Precision: 9, Scale: 2}}, schema.Fields[1]}}, stored)
		currency.Shift(read, 0, schema.Fields[0].Type, target.Rules.Decimals.Places(&read.Columns[1], currency.Unknown))
		require.Equal(t, stored, convert(t, target, schema, memorytest.Rows(read)[0]))
	})
}

func TestF30CharactersThatBWCannotActivate(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		permitted   *string
		upperCase   bool
		value, want string
	}{
		{nil, false, "A\tB", "BW does not permit the control character U+0009"},
		{nil, false, "!A", "BW does not permit ! at the start"},
		{nil, false, "#", `BW keeps a lone # for "not assigned"`},
		{nil, false, "#  ", `BW keeps a lone # for "not assigned"`},
		{nil, false, "#a!", "#a!"},
		{nil, true, "Ä$", "Ä$"},
		{nil, true, "Aä", "the InfoObject does not permit lower case"},
		{new(""), true, "A$", `BW does not permit '$' (see transaction RSKC)`},
		{new("$Ä"), true, "Ä$ /1", "Ä$ /1"},
		{new("ALL_CAPITAL"), true, "Ж$", "Ж$"},
		{new("ALL_CAPITAL_PLUS_HEX"), true, "A\tB", "A\tB"},
		{new("ALL_CAPITAL_PLUS_HEX"), true, "!", "BW does not permit ! at the start"},
	} {
		f := field("CHAR", 10, 0)
		f.Characteristic, f.UpperCase = true, c.upperCase
		require.Equal(t, c.want, convert(t, &intake.Target{Fields: []intake.Field{f}, Rules: intake.Rules{Permitted: c.permitted}}, nil, c.value), c.value)
	}
}

func TestInternalForms(t *testing.T) {
	t.Parallel()
	alpha := field("CHAR", 5, 0)
	alpha.ConversionExit = "ALPHA"
	for _, c := range []struct {
		field       intake.Field
		value, want string
	}{
		{alpha, " 42", "00042"}, {alpha, "4A", "4A"}, {alpha, "", ""}, {alpha, "123456", "6 digits do not fit CHAR(5)"},
		{field("CHAR", 2, 0), "äö  ", "äö"}, {field("CHAR", 2, 0), "a😀", "3 characters do not fit CHAR(2)"},
		{field("CHAR", 2, 0), "\x00", "the control character U+0000 cannot be sent to SAP"},
		{field("NUMC", 4, 0), "7", "0007"}, {field("NUMC", 4, 0), memorytest.Null, "0000"}, {field("NUMC", 4, 0), "-7", "NUMC(4) takes only digits"},
		{field("DATS", 8, 0), "2026-12-31", "20261231"}, {field("DATS", 8, 0), memorytest.Null, "00000000"},
		{field("TIMS", 6, 0), "23:59:01", "235901"},
		{field("UTCL", 27, 0), "2026-12-31T23:59:01.5Z", "2026-12-31T23:59:01.5000000Z"},
		{field("QUAN", 5, 3), "-1.5", "-1.500"}, {field("QUAN", 5, 3), memorytest.Null, "0.000"},
		{field("INT1", 3, 0), "255", "255"}, {field("RAW", 2, 0), "AB", "AB00"},
	} {
		require.Equal(t, c.want, convert(t, &intake.Target{Fields: []intake.Field{c.field}}, nil, c.value), c.value)
	}
	require.Contains(t, convert(t, &intake.Target{Fields: []intake.Field{field("INT1", 3, 0)}}, nil, "256"), "does not fit INT1")
	require.Contains(t, convert(t, &intake.Target{Fields: []intake.Field{field("FLTP", 16, 16)}}, nil, "NaN"), "does not fit FLTP")
}

func TestOtherConversionRoutinesTakeOnlyInternalValues(t *testing.T) {
	t.Parallel()
	target := func(dataType string, length int, routine string) *intake.Target {
		f := field(dataType, length, 0)
		f.ConversionExit = routine
		return &intake.Target{Fields: []intake.Field{f}, Rules: intake.Rules{Units: map[string]bool{"ST": true}}}
	}
	material, unit, month := target("CHAR", 40, "MATN1"), target("UNIT", 3, "CUNIT"), target("NUMC", 6, "PERI6")
	for value, taker := range map[string]*intake.Target{"000000000000004711": material, "R-100": material, "ST": unit, "": unit, "202612": month, "000000": month} {
		require.Equal(t, value, convert(t, taker, nil, value))
	}
	require.Contains(t, convert(t, material, nil, "4711"), "18 digits in all")
	require.Contains(t, convert(t, unit, nil, "PC"), "no such unit")
	require.Contains(t, convert(t, month, nil, "122026"), "year first")
	require.Contains(t, convert(t, target("NUMC", 4, "GJAHR"), nil, "26"), "year first")
	require.Contains(t, convert(t, target("LANG", 1, "ISOLA"), nil, "EN"), "do not fit")

	unit.Rules.Units = nil
	for _, unknown := range []*intake.Target{unit, target("CHAR", 4, "AUART")} {
		schema, err := unknown.Schema()
		require.NoError(t, err)
		_, err = unknown.Plan(schema)
		require.ErrorContains(t, err, "has the conversion routine")
		unknown.Internal = []string{"unit", "char"}
		require.Equal(t, "TA", convert(t, unknown, nil, "TA"))
	}
}
