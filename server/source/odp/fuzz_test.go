package odp

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzDecimals(f *testing.F) {
	f.Add("JPY=0, kwd = 3")
	f.Add("JPY=0,JPY=-1")
	f.Fuzz(func(t *testing.T, text string) {
		decimals, _ := parseDecimals(text)
		for _, places := range decimals {
			require.True(t, places >= 0 && places <= mostDecimals)
		}
	})
}
