package server_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server"
)

func opens(t *testing.T, config server.Config) error {
	t.Helper()
	s, err := server.Open(t.Context(), config)
	if err == nil {
		s.Close()
	}
	return err
}

func TestAProcessThatSharesTooLittleIsRefused(t *testing.T) {
	first := start(t)
	first.Stop()
	home := first.Config.DataDir
	// with returns a data folder that has only some of the first one's parts, under another path.
	with := func(parts ...string) server.Config {
		config := first.Config
		config.DataDir = t.TempDir()
		for _, part := range parts {
			require.NoError(t, os.Symlink(filepath.Join(home, part), filepath.Join(config.DataDir, part)))
		}
		return config
	}
	require.NoError(t, opens(t, with("master.key", "work", "files")))
	require.ErrorContains(t, opens(t, with("work", "files")), "master key")
	require.ErrorContains(t, opens(t, with("master.key", "files")), "is not the work folder")
	require.ErrorContains(t, opens(t, with("master.key", "work")), "is not the files folder")

	// A database from before the marks knows its key by its secrets.
	query(t, first, `DELETE FROM shared_marks`)
	require.ErrorContains(t, opens(t, with("work", "files")), "master key")
	require.NoError(t, opens(t, first.Config), "a refused process left its marks")

	heir := with()
	heir.Adopt = true
	require.NoError(t, opens(t, heir))
	heir.Adopt = false
	require.NoError(t, opens(t, heir))
	require.Error(t, opens(t, first.Config))
}
