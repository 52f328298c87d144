package openhub

import (
	"encoding/binary"
	"encoding/hex"
	"math/big"
	"strconv"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/server/sap/abap"
)

func TestIDsAreOrderedAsNumbers(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		digits := rapid.StringMatching(`0{0,3}[1-9][0-9]{0,22}`)
		a, b := digits.Draw(t, "a"), digits.Draw(t, "b")
		x, err := ParseID(a)
		require.NoError(t, err)
		y, err := ParseID(b)
		require.NoError(t, err)
		m, _ := new(big.Int).SetString(a, 10)
		n, _ := new(big.Int).SetString(b, 10)
		require.Equal(t, m.Cmp(n), x.Compare(y))
	})
	for _, text := range []string{"", "0", "-1", "1a1", "DTPR_1", "123456789012345678901234"} {
		_, err := ParseID(text)
		require.Error(t, err, text)
	}
}

func TestOnlyARequestWhoseRowsAreAllWrittenIsFinished(t *testing.T) {
	t.Parallel()
	table, thirdParty := &Destination{Entry: Entry{Type: tableType}}, &Destination{Entry: Entry{Type: thirdPartyType}}
	for codes, want := range map[string][2]State{
		"22": {Green, Green}, "72": {Green, Green}, "23": {Green, Green}, "52": {Running, Waiting}, "25": {Running, Running}, "55": {Running, Running},
		"33": {Red, Red}, "32": {Refused, Refused}, "42": {Deleted, Deleted}, "24": {Deleted, Deleted}, "ZZ": {Running, Running},
	} {
		values := []string{codes[:1], codes[1:]}
		require.Equal(t, want, [2]State{numberedState(table, values), numberedState(thirdParty, values)}, codes)
	}
}

func utf16Bytes(text string) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return data
}

func TestTextSurvivesAndHalfAPairStaysInvalid(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.String().Draw(t, "text")
		require.Equal(t, text, string(appendUTF8(nil, utf16Bytes(text))))
		require.False(t, utf8.Valid(appendUTF8(nil, utf16Bytes("😀" + text)[unitSize:])))
	})
}

func FuzzPackage(f *testing.F) {
	table := abap.NewStructure("T", abap.NewField("OHREQUID", abap.Of(abap.Int4)), abap.NewField("DATAPAKID", abap.NewNumc(2)), abap.NewField("RECORD", abap.Of(abap.Int4)))
	row := abap.NewStructure("L", abap.NewField("NAME", abap.NewChar(30)), abap.NewField("OFFSET", abap.NewNumc(6)), abap.NewField("LENGTH", abap.NewNumc(6)))
	f.Add(utf16Bytes("7012"), 1, 1, 2, 1)
	f.Add(utf16Bytes("7012"), 2, 2, 4, 2)
	f.Add([]byte{1}, 0, -1, 3, 900)
	f.Fuzz(func(t *testing.T, line []byte, perRecord, first, second, third int) {
		var described abap.Table
		offset := 0
		for i, length := range []int{first, second, third} {
			described = append(described, abap.Struct{
				"NAME": abap.Scalar(table.Fields[i].Name), "OFFSET": abap.Scalar(strconv.Itoa(offset)), "LENGTH": abap.Scalar(strconv.Itoa(length)),
			})
			offset += length
		}
		reply := answer{output: abap.Struct{"DATALAYOUT": described, "LINES_PER_RECORD": abap.Scalar(strconv.Itoa(perRecord))}}
		require.NoError(t, reply.addLine([][]byte{hex.AppendEncode(nil, line)}))
		if p, err := reply.unpack(table, row); err == nil {
			require.NoError(t, p.Rows(t.Context(), func(cells [][]byte) error {
				require.Len(t, cells, 3)
				return nil
			}))
		}
	})
}
