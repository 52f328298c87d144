package mapping_test

import (
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/engine/mapping"
)

var (
	text    = batch.Type{Kind: batch.Text}
	money   = batch.Type{Kind: batch.Decimal, Precision: 12, Scale: 2}
	date    = batch.Type{Kind: batch.Date}
	whole   = batch.Type{Kind: batch.Int32}
	float   = batch.Type{Kind: batch.Float64}
	instant = batch.Type{Kind: batch.Timestamp}
)

func schema(fields ...batch.Field) *batch.Schema { return &batch.Schema{Name: "T", Fields: fields} }

func texts(names ...string) *batch.Schema {
	s := schema()
	for _, name := range names {
		bare, key := strings.CutPrefix(name, "*")
		s.Fields = append(s.Fields, batch.Field{Name: bare, Type: text, Key: key})
	}
	return s
}

// convert returns what a value becomes, or "refused".
func convert(t *testing.T, from batch.Type, to batch.Field, value string) string {
	to.Name = "A"
	columns := schema(batch.Field{Name: "a", Type: from})
	program, err := mapping.NewMatch(mapping.Input{Columns: columns, Fields: schema(to)}).Compile()
	require.NoError(t, err)
	in := batch.New(columns)
	if in.Columns[0].AppendParsed([]byte(value)) != nil {
		return "refused"
	}
	out := program.Apply(in)
	if require.Equal(t, 1, out.Len()); len(out.Faults) > 0 {
		return "refused"
	}
	return memorytest.Rows(out)[0]
}

func TestValuesConvertExactlyOrNotAtAll(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		from, to batch.Type
		values   map[string]string
	}{
		{text, money, map[string]string{
			" 12.5 ": "12.50", "12.50-": "-12.50", "+1": "1.00", "1.2300": "1.23", "": memorytest.Null,
			"1.234": "refused", "1,234": "refused", "1 234": "refused", "1.2E+3": "refused", "-1-": "refused", "-": "refused", ".": "refused", "12345678901": "refused",
		}},
		{text, date, map[string]string{
			"2026-12-31": "2026-12-31", "20261231": "2026-12-31", "1.2.2026": "2026-02-01", "2026-12-31 00:00:00": "2026-12-31", "00000000": memorytest.Null,
			"01/02/2026": "refused", "31.02.2026": "refused", "1.2.26": "refused", "2026-12-31 10:00:00": "refused", "YYYYMMDD": "refused",
		}},
		{text, batch.Type{Kind: batch.Time}, map[string]string{"235901": "23:59:01", "09:30": "09:30:00", "25:00:00": "refused"}},
		{float, money, map[string]string{"0.1": "0.10", "1e+06": "1000000.00", "0.30000000000000004": "refused", "NaN": "refused", "1e-07": "refused"}},
		{float, text, map[string]string{"1e+06": "1000000"}},
		{money, whole, map[string]string{"12.00": "12", "0.00": "0", "12.50": "refused", "9999999999": "refused"}},
		{instant, date, map[string]string{"2026-12-31T00:00:00Z": "2026-12-31", "2026-12-31T23:00:00Z": "refused"}},
		{batch.Type{Kind: batch.Bool}, batch.Type{Kind: batch.Text, Length: 1}, map[string]string{"true": "X", "false": ""}},
	} {
		for value, want := range c.values {
			require.Equal(t, want, convert(t, c.from, batch.Field{Type: c.to}, value), "%q to %s", value, c.to)
		}
	}
	require.Equal(t, "000012", convert(t, money, batch.Field{Type: batch.Type{Kind: batch.Text, Length: 6}, Padding: batch.Digits}, "12.00"))
}

func FuzzTextKeepsItsValue(f *testing.F) {
	for _, seed := range []string{"12.50-", "1.2.3", "+.5", "31.12.2026", "20260229"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		convert(t, text, batch.Field{Type: date}, value)
		got, isNumber := new(big.Rat).SetString(convert(t, text, batch.Field{Type: money}, value))
		if !isNumber {
			return
		}
		digits, negative := strings.CutSuffix(strings.TrimSpace(value), "-")
		want, ok := new(big.Rat).SetString(digits)
		if require.True(t, ok); negative {
			want.Neg(want)
		}
		require.Zero(t, want.Cmp(got))
	})
}

func sources(m *mapping.Match) (columns []string) {
	for _, s := range m.Sources {
		columns = append(columns, s.Column)
	}
	return columns
}

func TestOnlyCertainNamesMatch(t *testing.T) {
	t.Parallel()
	fields := texts("*/BIC/ZORDER", "CALDAY", "AMOUNT", "/BIC/AMOUNT", "PLANT", "*ITEM")
	m := mapping.NewMatch(mapping.Input{Columns: texts("zorder", "0CALDAY", "amount", "plant", "Plant", "note"), Fields: fields})
	require.Equal(t, []string{"zorder", "0CALDAY", "amount", "", "", ""}, sources(m))
	require.EqualError(t, m.Complete(), "nothing fills ITEM in the key of T; no field of T takes plant, Plant, note")

	m.To = api.To{Mapping: api.Mapping{"item": {Constant: "10"}, "AMOUNT": {}}, Ignore: []string{"Plant", "NOTE", "amount"}}
	m = mapping.NewMatch(m.Input)
	require.NoError(t, m.Complete())
	program, err := m.Compile()
	require.NoError(t, err)
	require.Equal(t, []string{"/BIC/ZORDER", "CALDAY", "PLANT", "ITEM"}, program.Schema.Names())
	require.Equal(t, []string{"a|b|d|10"}, memorytest.Rows(program.Apply(memorytest.Batch(m.Columns, "a|b|c|d|e|f"))))
}

func TestMappingsThatWouldBeWrongAreRefused(t *testing.T) {
	t.Parallel()
	columns := texts("*id", "ccy", "other").With(
		batch.Field{Name: "net", Type: money, Amount: batch.Business, Currency: "ccy"},
		batch.Field{Name: "raw", Type: money, Amount: batch.Stored}, batch.Field{Name: "day", Type: date})
	fields := texts("*ID", "CURRENCY").With(
		batch.Field{Name: "AMOUNT", Type: money, Amount: batch.Business, Currency: "CURRENCY"}, batch.Field{Name: "PLAIN", Type: money})
	for want, given := range map[string]api.Mapping{
		`T has no field "NOPE"`:              {"NOPE": {Column: "id"}},
		`T has no field "nope"`:              {"ID": {Column: "nope"}},
		"give only one":                      {"ID": {Column: "id", Constant: "1"}},
		"mapped twice":                       {"ID": {Column: "id"}, "id": {Column: "id"}},
		"date cannot become decimal":         {"PLAIN": {Column: "day"}},
		`the constant "1,5": a comma`:        {"PLAIN": {Constant: "1,5"}},
		"can only go into an amount field":   {"PLAIN": {Column: "raw"}},
		"but CURRENCY is filled from other":  {"AMOUNT": {Column: "net"}, "CURRENCY": {Column: "other"}},
		"a change could miss its row or hit": {"ID": {Column: "other"}},
	} {
		_, err := mapping.NewMatch(mapping.Input{Columns: columns, Fields: fields, To: api.To{Mapping: given}, Changes: true}).Compile()
		require.ErrorContains(t, err, want)
	}
}

func TestOfADeleteOnlyTheKeyCounts(t *testing.T) {
	t.Parallel()
	columns := texts("*id", "day").WithOp()
	program, err := mapping.NewMatch(mapping.Input{Columns: columns, Fields: texts("*ID").With(batch.Field{Name: "DAY", Type: date}), Changes: true}).Compile()
	require.NoError(t, err)
	out := program.Apply(memorytest.Batch(columns, "1|never|delete", "2|never|update"))
	require.Len(t, out.Faults, 1)
	require.Equal(t, 1, out.Faults[0].Row)
}

func TestProposalsSayWhy(t *testing.T) {
	t.Parallel()
	columns := texts("order_no", "CustomerName", "sales_org", "remark").With(batch.Field{Name: "created", Type: date}, batch.Field{Name: "net_total", Type: money})
	fields := schema(
		batch.Field{Name: "VBELN", Description: "Order number", Type: text}, batch.Field{Name: "/BIC/ZSALESORG", Type: text},
		batch.Field{Name: "KUNNR", Description: "Customer", Type: text}, batch.Field{Name: "ERDAT", Type: date},
		batch.Field{Name: "NETWR", Description: "Net value", Type: money}, batch.Field{Name: "WERKS", Description: "Plant", Type: text})
	got := map[string]string{}
	for field, p := range mapping.NewMatch(mapping.Input{Columns: columns, Fields: fields}).Propose() {
		got[fields.Fields[field].Name] = p.Column + ": " + p.Why
	}
	require.Equal(t, map[string]string{
		"VBELN": "order_no: the name of one is the description of the other", "/BIC/ZSALESORG": "sales_org: nearly the same name",
		"KUNNR": `CustomerName: both speak of "customer"`, "ERDAT": "created: each is the only date left", "NETWR": `net_total: both speak of "net"`,
	}, got)
}

func TestAnAmountNeverArrivesUnderAnotherCurrency(t *testing.T) {
	t.Parallel()
	columns := schema(batch.Field{Name: "A", Type: money, Amount: batch.Business, Currency: "OWN"}, batch.Field{Name: "OWN", Type: text})
	amount := batch.Field{Name: "A", Type: money, Amount: batch.Business}
	fixed, constant := amount, amount
	fixed.FixedCurrency, constant.Currency = "EUR", "CUKY"
	for _, input := range []mapping.Input{
		{Columns: columns, Fields: schema(fixed)},
		{Columns: columns, Fields: schema(constant, batch.Field{Name: "CUKY", Type: text}), To: api.To{Mapping: api.Mapping{"CUKY": {Constant: "EUR"}}}},
	} {
		program, err := mapping.NewMatch(input).Compile()
		require.NoError(t, err)
		out := program.Apply(memorytest.Batch(columns, "1.00|EUR", "25000|JPY", "0|USD", "␀|␀"))
		require.Equal(t, []batch.Fault{{Row: 1, Raw: "25000.00", Reason: "column OWN gives it another currency than EUR"}}, out.Faults)
	}
}

func TestTextThatMayGroupThousandsIsNoNumber(t *testing.T) {
	t.Parallel()
	_, err := mapping.NewMatch(mapping.Input{Columns: schema(batch.Field{Name: "A", Type: text, Grouped: true}), Fields: schema(batch.Field{Name: "A", Type: money})}).Compile()
	require.ErrorContains(t, err, "may be a thousand")
}
