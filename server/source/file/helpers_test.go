package file_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	filesink "github.com/spile-hq/spile/server/sink/file"
	"github.com/spile-hq/spile/server/source/file"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

func open(t testing.TB, root string) *connector.Link {
	t.Helper()
	registry := connector.Registry{Systems: []connector.SystemKind{filesink.System}, Sources: []connector.SourceKind{file.Kind}}
	link, err := registry.Open(connector.Settings{URL: "file:///"}, connector.Host{FilesRoot: root})
	require.NoError(t, err)
	return link
}

func save(t testing.TB, name, content string) (root string) {
	t.Helper()
	root = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o600))
	return root
}

func read(t testing.TB, name, content string, options api.Options) (*sourcetest.Result, error) {
	t.Helper()
	return sourcetest.Read(t.Context(), open(t, save(t, name, content)), sourcetest.Query{Object: "file:" + name, Options: options})
}

// table writes a result as its fields and then its sorted rows, with ∅ for null and ! before a bad value.
func table(result *sourcetest.Result) string {
	var fields []string
	for _, field := range result.Schema.Fields {
		fields = append(fields, field.Name+" "+field.String())
	}
	lines := []string{strings.Join(fields, "|")}
	for _, row := range result.Rows {
		lines = append(lines, strings.NewReplacer(memorytest.Null, "∅", memorytest.Bad, "!").Replace(strings.Join(row, "|")))
	}
	return strings.Join(lines, "\n")
}

func requireTable(t *testing.T, want, name, content string, options api.Options) *sourcetest.Result {
	t.Helper()
	result, err := read(t, name, content, options)
	require.NoError(t, err)
	require.Equal(t, want, table(result))
	require.EqualValues(t, len(result.Rows), *result.Count)
	return result
}
