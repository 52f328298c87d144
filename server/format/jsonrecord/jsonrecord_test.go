package jsonrecord_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/format/jsonrecord"
	"github.com/spile-hq/spile/server/format/typing"
)

func decode(fields []batch.Field, records ...string) *batch.Batch {
	b, decoder := batch.New(&batch.Schema{Fields: fields}), jsonrecord.NewDecoder(fields)
	for _, record := range records {
		decoder.Append(b, []byte(record))
	}
	return b
}

func TestRecordsKeepTheirValues(t *testing.T) {
	t.Parallel()
	records := []string{
		`{"id":9007199254740993,"amount":0.1,"code":"007","ok":true,"tags":[1.10, {"a": "b"}],"mixed":1.50}`,
		`{"amount":-1.2345678901234567891e3,"id":2,"code":"\u00e4","mixed":"x","late":null}`,
	}
	var survey jsonrecord.Survey
	for _, record := range records {
		require.NoError(t, survey.Add([]byte(record)))
	}
	require.Error(t, survey.Add([]byte(`{"id":"cut","other":1`)))
	var types []string
	for _, field := range survey.Fields() {
		types = append(types, field.String())
	}
	require.Equal(t, "int64 decimal(38,16) text bool text text text", strings.Join(types, " "))
	null := memorytest.Null
	require.Equal(t, []string{
		`9007199254740993|0.1000000000000000|007|true|[1.10,{"a":"b"}]|1.50|` + null,
		"2|-1234.5678901234567891|ä|" + null + "|" + null + "|x|" + null,
	}, memorytest.Rows(decode(survey.Fields(), records...)))
}

func TestNothingIsDroppedSilently(t *testing.T) {
	t.Parallel()
	fields, err := typing.Parse("day: date; amount: decimal(5,2)")
	require.NoError(t, err)
	require.Equal(t, []string{"2026-12-31|1.50"}, memorytest.Rows(decode(fields, `{"day":"2026-12-31","amount":"1.5"}`)))
	for record, reason := range map[string]string{
		`{"amount":1.005}`: "more decimals", `{"day":20261231}`: "not a value of type date", `{"amount":1,"note":1}`: `"note" has no column`,
		`{"amount":1,"amount":2}`: "duplicate", `[1]`: "not a JSON object", `{} {}`: "more follows", `{"amount":1e999}`: "exponent",
		`{"day":` + strings.Repeat("[", 70): "64 levels", "{\"day\":\"\xff\"}": "UTF-8",
	} {
		b := decode(fields, record)
		require.NotEmpty(t, b.Faults, record)
		require.Contains(t, b.Faults[0].Reason, reason)
	}
}

func FuzzEveryRecordIsOneRow(f *testing.F) {
	for _, seed := range []string{`{"a":1e-3,"":[]}`, `{"a":`, ``, `{"a":"x","b":{}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, record string) {
		var survey jsonrecord.Survey
		refused := survey.Add([]byte(record)) != nil
		b := decode(append(survey.Fields(), batch.Field{Name: "spare\x00", Type: batch.Type{Kind: batch.Text}}), record)
		for i := range b.Columns {
			require.Equal(t, 1, b.Columns[i].Len())
		}
		require.Equal(t, refused, len(b.Faults) > 0)
	})
}
