package openhub

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzSkippedRequests(f *testing.F) {
	f.Add("12, 20260101120000000001000; 7")
	f.Fuzz(func(t *testing.T, text string) {
		ids, _ := parseSkipped(text)
		for _, id := range ids {
			again, err := parseSkipped(string(id))
			require.NoError(t, err)
			require.Equal(t, id, again[0])
		}
	})
}
