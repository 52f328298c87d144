//go:build interop

package files_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sink/file"
	filesource "github.com/spile-hq/spile/server/source/file"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

func TestParquetFromOtherWritersIsReadExactly(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	outside.Python(t, "write_parquet.py", dir)
	registry := connector.Registry{Systems: []connector.SystemKind{file.System}, Sources: []connector.SourceKind{filesource.Kind}}
	link, err := registry.Open(connector.Settings{URL: "file:///"}, connector.Host{FilesRoot: dir})
	require.NoError(t, err)
	columns := strings.Fields("id text small large day at clock u32 u64 i8 single ok raw")
	values := strings.Split("-9223372036854775808|Müller 花|-999.99|-1234567890123456789012345678.0123456789|9999-12-31|"+
		"1969-12-31T23:59:59.999999Z|23:59:58.5|4294967295|18446744073709551615|-128|0.1|true|00FF", "|")
	want := slices.Repeat([][]string{values, slices.Repeat([]string{memorytest.Null}, len(columns))}, 1500)
	for _, name := range []string{"default", "pages", "int96", "duckdb"} {
		query := sourcetest.Query{Object: "file:" + name + ".parquet"}
		_, err := sourcetest.Read(t.Context(), link, query)
		require.ErrorContains(t, err, "column tags: Spile cannot read Parquet's nested columns")
		query.Columns = columns
		result, err := sourcetest.Read(t.Context(), link, query)
		require.NoError(t, err, name)
		sourcetest.RequireRows(t, want, result.Rows, name)
	}
}
