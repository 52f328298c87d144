package file_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
)

func FuzzSheet(f *testing.F) {
	f.Add(`<worksheet><sheetData><row r="1"><c r="A1" t="inlineStr"><is><t>a_x000D_</t></is></c></row><row><c s="1"><v>45000.5</v></c></row></sheetData></worksheet>`)
	f.Fuzz(func(t *testing.T, text string) {
		if result, err := read(t, "a.xlsx", workbook(t, text), nil); err != nil {
			require.NotEmpty(t, connector.Explain(err, "").Origin, err)
		} else {
			require.EqualValues(t, len(result.Rows), *result.Count)
		}
	})
}
