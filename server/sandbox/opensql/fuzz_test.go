package opensql

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzParse(f *testing.F) {
	f.Add("NAME LIKE 'A#_%' ESCAPE '#' AND NOT ( ID IN ('1','2')\nOR AMOUNT BETWEEN '-3' AND 9 )")
	f.Fuzz(func(t *testing.T, text string) {
		condition, err := Parse(sample(t), strings.Split(text, "\n"))
		require.True(t, err != nil || condition != nil)
	})
}
