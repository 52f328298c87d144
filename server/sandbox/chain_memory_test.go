package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sandbox"
)

func TestTheRequestsOfAChainOutlastARestart(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	var before [][]string
	for range 3 {
		s, err := sandbox.New(sandbox.Options{Catalogue: 1})
		require.NoError(t, err)
		require.NoError(t, s.Remember(folder))
		table := s.OpenHub().Destination(sandbox.LedgerHub).Table
		if before != nil {
			require.Equal(t, before, table.Values())
		}
		run, err := s.Chains().Start(sandbox.LedgerHubChain)
		require.NoError(t, err)
		require.NoError(t, run.Wait(t.Context()))
		require.Greater(t, table.Len(), len(before))
		before = table.Values()
	}
}
