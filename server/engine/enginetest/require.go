package enginetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
)

// MustRun is [Pipeline.Run] for a run that must succeed.
func (p *Pipeline) MustRun(t testing.TB) []string {
	t.Helper()
	changes, err := p.Run(t.Context())
	require.NoError(t, err)
	return changes
}

// MustPause makes a run that must load nothing, and pause the pipeline with an error that holds a text.
func (p *Pipeline) MustPause(t testing.TB, says string) {
	t.Helper()
	changes, err := p.Run(t.Context())
	require.ErrorContains(t, err, says)
	require.True(t, connector.Explain(err, "").Pause, err)
	require.Empty(t, changes)
}
