package views

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnAmountHasItsCurrencysDecimalsAndIsNeverRounded(t *testing.T) {
	t.Parallel()
	for _, c := range [][3]string{
		{"250.00000", "EUR", "250.00"}, {"25000.00000", "JPY", "25000"}, {"-1.50000", "KWD", "-1.500"}, {"100.50000", "JPY", "100.5"},
		{"0.12340", "EUR", "0.1234"}, {"7.00000", "USDN", "7.00"}, {"7.10000", "", "7.10"}, {"1200", "JPY", "1200"}, {"1.5", "EUR", "1.5"}, {"", "EUR", ""},
	} {
		require.Equal(t, c[2], inCurrency(c[0], c[1]), c)
	}
}
