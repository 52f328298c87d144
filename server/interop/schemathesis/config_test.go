//go:build interop

package schemathesis_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/interop/spiletest"
)

func TestTheFilesSchemaFitsTheExportAndTheDocs(t *testing.T) {
	process, _ := serve(t)
	dir, root := t.TempDir(), outside.Root(t)
	spile := func(args ...string) (output string) {
		env := []string{"SPILE_SERVER=" + process.URL(), "SPILE_TOKEN=" + spiletest.Token, "BW_PASSWORD=secret"}
		command := spiletest.Start(t, spiletest.Command{Args: args, Env: env})
		require.Zero(t, command.Wait())
		return command.Output()
	}
	keep := func(name, text string) string {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, process.URL()+"/api/config.schema.json", nil)
	require.NoError(t, err)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	served, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	require.Equal(t, string(served), spile("config-schema"))

	every := filepath.Join(root, "cmd", "spile", "testdata", "every_setting.yaml")
	spile("apply", "-f", every)
	t.Logf("%s", outside.Python(t, "check_config.py", keep("schema.json", string(served)), root, every, keep("export.yaml", spile("export"))))
}
