//go:build interop

package browser_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/interop/xmla/mondrian"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

func TestMondrianIsFlattenedIntoParquet(t *testing.T) {
	d, olap := startDemo(t), mondrian.Start(t, 0)
	b := d.signIn(t)
	d.connect(b, "olap", olap.URL, "")
	b.click(`main a[href="/catalogue?connection=olap"]`)
	b.click(`main a[href*="Sales"]`)
	b.see("#fields", "[Store].[Store Name]")
	b.see("#preview", "50 rows")
	b.click("#extract-parquet")
	b.see("#status", "Succeeded")

	var file [][]json.RawMessage
	require.NoError(t, json.Unmarshal(outside.Python(t, "parquet_rows.py", b.download(`[data-role="data"]`, "demo-sales.parquet")), &file))
	var rows [][]string
	for _, row := range file[1:] {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = memorytest.Null; json.Unmarshal(cell, &cells[i]) != nil {
				cells[i] = string(cell)
			}
		}
		rows = append(rows, cells)
	}
	sourcetest.RequireRows(t, olap.Rows, rows)
}
