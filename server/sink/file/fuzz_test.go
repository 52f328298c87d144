package file

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzANameStaysInItsFolder(f *testing.F) {
	f.Add("sales/{year}-{month}-{day}/{run}.csv")
	f.Add("a/../../b")
	f.Add("BUDAT:month, BUKRS")
	f.Fuzz(func(t *testing.T, text string) {
		if name, err := parseName(text); err == nil {
			require.True(t, filepath.IsLocal(name), name)
		}
		if specs, err := parsePartitionBy(text); err == nil {
			require.LessOrEqual(t, len(specs), len(text))
		}
	})
}
