package spool_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sink/spool"
)

// read returns the summary and then the blocks.
func read(path string) ([]string, error) {
	file, summary, err := spool.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	parts := []string{string(summary)}
	for offset := spool.Start; ; {
		var data []byte
		if data, offset, err = file.Block(nil, offset); errors.Is(err, io.EOF) {
			return parts, nil
		} else if err != nil {
			return nil, err
		}
		parts = append(parts, string(data))
	}
}

func TestAnyChangedOrMissingByteIsNoticed(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "pipeline", "load")
	file, err := spool.Create(path)
	require.NoError(t, err)
	require.NoError(t, errors.Join(file.Append([]byte("one")), file.Append([]byte("two")), file.Seal([]byte("summary")), file.Close()))
	parts, err := read(path)
	require.NoError(t, err)
	require.Equal(t, []string{"summary", "one", "two"}, parts)

	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	for at := range whole {
		changed := slices.Clone(whole)
		changed[at] ^= 0x81
		for _, damaged := range [][]byte{changed, whole[:at]} {
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			_, err := read(path)
			require.ErrorIs(t, err, spool.ErrDamaged, "byte %d", at)
		}
	}
}
