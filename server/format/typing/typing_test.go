package typing_test

import (
	"math/big"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format/typing"
)

func TestANumberFitsItsTypeExactly(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,20})?([eE][-+]?[0-9]{1,2})?`).Draw(t, "number")
		plain, ok := typing.AppendPlain(nil, []byte(number))
		require.True(t, ok)
		var digits typing.Digits
		digits.Add(plain)
		var column batch.Column
		column.Reset(digits.Type())
		require.NoError(t, typing.AppendNumber(&column, plain))
		want, _ := new(big.Rat).SetString(number)
		got, _ := new(big.Rat).SetString(column.Text(0))
		require.Zero(t, want.Cmp(got), column.Text(0))
	})
}

func TestDeclarations(t *testing.T) {
	t.Parallel()
	fields, err := typing.Parse("Net amount : DECIMAL(15, 2), day=date\r\nRate 1:1: text;")
	require.NoError(t, err)
	require.Equal(t, []string{"Net amount", "day", "Rate 1:1"}, (&batch.Schema{Fields: fields}).Names())
	require.Equal(t, "decimal(15,2)", fields[0].String())
	for text, message := range map[string]string{
		"a": "NAME: type", "a: money": "none of", "a: decimal": "needs its digits", "a: text(3)": "only a decimal", "a: int; a: text": "twice",
	} {
		_, err := typing.Parse(text)
		require.ErrorContains(t, err, message)
	}
}

func TestEveryLineEndSeparatesDeclarations(t *testing.T) {
	t.Parallel()
	declared, err := typing.Parse("A: date\rB: int64 \r\nC: text\n")
	require.NoError(t, err)
	require.Len(t, declared, 3)
}
