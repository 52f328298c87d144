package typing_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/format/typing"
)

func FuzzDeclaredTypes(f *testing.F) {
	f.Add("AMOUNT: decimal(15,2); DAY: date")
	f.Add("a b: text\nN: int")
	f.Fuzz(func(t *testing.T, text string) {
		fields, _ := typing.Parse(text)
		for _, field := range fields {
			require.NotEmpty(t, field.Kind)
			require.LessOrEqual(t, field.Scale, field.Precision)
		}
	})
}
