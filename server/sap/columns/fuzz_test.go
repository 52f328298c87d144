package columns_test

import (
	"testing"

	"github.com/spile-hq/spile/server/sap/abap"
)

func FuzzACellIsAddedOrRefused(f *testing.F) {
	f.Add("  3.50125-")
	f.Add("20240229")
	f.Add("240000")
	f.Add("1.23E+3")
	f.Add("2025-03-14T09:26:53.1234567Z")
	f.Add("AB01")
	f.Fuzz(func(t *testing.T, text string) {
		for _, kind := range []abap.Kind{abap.Int4, abap.Int8, abap.Float, abap.DecFloat34, abap.Date, abap.Time, abap.UTCLong, abap.String, abap.XString} {
			decode(t, abap.Of(kind), text)
		}
		decode(t, abap.NewPacked(9, 5), text)
		decode(t, &abap.Type{Kind: abap.DecFloat16, DataType: "D16D", Length: 9, Decimals: 2}, text)
	})
}
