package file

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
)

func TestTidyRemovesOnlyOldLoadsThatCannotBeCommitted(t *testing.T) {
	t.Parallel()
	ctx, root, old := t.Context(), t.TempDir(), time.Now().Add(-48*time.Hour)
	stage := func(pipeline string, at time.Time, confirmed bool) staging {
		s := newStaging(local{root: root}, target{home: "lake/sales"}, connector.Writer{PipelineID: pipeline, Epoch: 7})
		require.NoError(t, s.store.Claim(ctx, s.at(claimMark)))
		require.NoError(t, os.WriteFile(filepath.Join(root, s.at(stagedName(0))), []byte("rows"), 0o600))
		if confirmed {
			require.NoError(t, s.confirm(ctx))
		}
		require.NoError(t, os.Chtimes(filepath.Join(root, s.at("")), at, at))
		return s
	}
	recorded := stage("idle", old, false)
	abandoned := []staging{stage("idle", old, false), stage("deleted", old, false)}
	kept := []staging{recorded, stage("idle", time.Now(), false), stage("deleted", old, true), stage("running", old, false)}
	published := filepath.Join(root, "lake/sales/sales.csv")
	require.NoError(t, os.WriteFile(published, nil, 0o600))

	removed, err := System.Tidy(ctx, connector.Host{FilesRoot: root}, []connector.RestingPipeline{
		{ID: "idle", Journal: []byte(`{"staging": "` + recorded.name + `"}`)}, {ID: "deleted", Deleted: true},
	}, time.Now().Add(-24*time.Hour))
	require.NoError(t, err)
	require.EqualValues(t, len(abandoned), removed)
	for _, s := range abandoned {
		require.NoDirExists(t, filepath.Join(root, s.at("")))
	}
	for _, s := range kept {
		state, err := s.state(ctx)
		require.NoError(t, err)
		require.NotEqual(t, ClaimGone, state)
		require.FileExists(t, filepath.Join(root, s.at(stagedName(0))))
	}
	require.FileExists(t, published)
}
