package topic

import (
	"fmt"
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/avro"
	"pgregory.net/rapid"
)

var simple = avro.MustParse(`{"type": "record", "name": "r", "fields": [
	{"name": "text", "type": ["null", "string"]}, {"name": "raw", "type": ["bytes", "null"]}, {"name": "flag", "type": "boolean"},
	{"name": "amount", "type": ["null", {"type": "bytes", "logicalType": "decimal", "precision": 38, "scale": 5}]},
	{"name": "whole", "type": {"type": "bytes", "logicalType": "decimal", "precision": 10, "scale": 0}},
	{"name": "small", "type": "int"}, {"name": "big", "type": "long"}, {"name": "rate", "type": "double"},
	{"name": "day", "type": {"type": "int", "logicalType": "date"}},
	{"name": "millis", "type": {"type": "long", "logicalType": "timestamp-millis"}},
	{"name": "micros", "type": {"type": "long", "logicalType": "timestamp-micros"}}]}`)

func shown(members []member) (lines []string) {
	for _, m := range members {
		lines = append(lines, fmt.Sprintf("%s %v %t %q", m.name, m.Type, m.null, m.text))
	}
	return lines
}

// requireAsTheLibrary reports whether the flat reader took the record.
func requireAsTheLibrary(t require.TestingT, into *scratch, record []byte) bool {
	got, taken := flatRecordOf(simple.Root()).decode(into, record)
	if taken {
		want, err := generalAvro(simple)(nil, record)
		require.NoError(t, err)
		require.Equal(t, shown(want), shown(got))
	}
	return taken
}

func TestFlatAvroReadsAsTheLibraryDoes(t *testing.T) {
	t.Parallel()
	into := new(scratch)
	rapid.Check(t, func(t *rapid.T) {
		long := func(name string) int64 { return rapid.Int64Range(-1<<62, 1<<62).Draw(t, name) }
		short := func(name string) int32 { return rapid.Int32Range(-1<<30, 1<<30).Draw(t, name) }
		values := map[string]any{
			"text": rapid.String().Draw(t, "text"), "raw": rapid.SliceOf(rapid.Byte()).Draw(t, "raw"), "flag": rapid.Bool().Draw(t, "flag"),
			"amount": new(big.Rat).Mul(big.NewRat(long("amount"), 100_000), big.NewRat(long("factor"), 1)), "whole": big.NewRat(int64(short("whole")), 1),
			"small": short("small"), "big": long("big"), "rate": rapid.Float64().Draw(t, "rate"), "day": short("day"), "millis": long("millis"), "micros": long("micros"),
		}
		values[rapid.SampledFrom([]string{"text", "raw", "amount", "none"}).Draw(t, "null")] = nil
		record, err := simple.Encode(values)
		require.NoError(t, err)
		require.True(t, requireAsTheLibrary(t, into, record))
		at := rapid.IntRange(0, len(record)-1).Draw(t, "at")
		require.False(t, requireAsTheLibrary(t, into, record[:at]))
		record[at] = rapid.Byte().Draw(t, "damage")
		requireAsTheLibrary(t, into, record)
	})
}

func FuzzFlatAvro(f *testing.F) {
	f.Add([]byte("\x02\x02a\x02\x01\x02\x02\xff\x02\x0a\x03\x04\x00\x00\x00\x00\x00\x00\xf0\x3f\x02\x02\x02"))
	f.Fuzz(func(t *testing.T, record []byte) { requireAsTheLibrary(t, new(scratch), record) })
}

func TestDecodingAllocatesNothingForAField(t *testing.T) {
	flat, err := avroDecoder(`{"type": "record", "name": "r", "fields": [{"name": "a", "type": ["null", "string"]}, {"name": "b", "type": "long"}]}`)
	require.NoError(t, err)
	for record, read := range map[string]decoder{"\x02\x04ab\x06": flat, `{"a": "ab", "b": 3}`: decodeJSON} {
		data, into := []byte(record), new(scratch)
		var members []member
		require.Zero(t, testing.AllocsPerRun(10, func() { members, err = read(into, data) }), record)
		require.NoError(t, err)
		require.Equal(t, "ab 3", fmt.Sprintf("%s %s", members[0].text, members[1].text))
	}
}
