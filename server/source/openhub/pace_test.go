package openhub

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestThePaceFollowsSAPAndTheDestination(t *testing.T) {
	t.Parallel()
	const usual = 200 * time.Millisecond
	p := newPace(8)
	after := func(pieces int, s sample) int {
		s.batches = 1
		for range pieces {
			p.observe(s)
		}
		return p.limit
	}
	quick := sample{sap: usual, rows: 1000}
	require.Equal(t, 8, after(6, quick))
	require.Equal(t, 8, after(1, sample{sap: usual / 10, rows: 3}), "a small package says nothing of SAP's usual time")
	require.Equal(t, 8, after(5, quick))
	require.Equal(t, 4, after(8, sample{sap: 5 * usual, rows: 1000}), "one cut for one slow round")
	require.Equal(t, 1, after(6, sample{sap: 5 * usual, rows: 1000}))
	require.Equal(t, 8, after(10, quick))
	require.Equal(t, 2, after(10, sample{sap: usual, rows: 1000, sink: 2 * usual}))
	require.Equal(t, 8, after(10, quick))
	require.Equal(t, 2, after(1, sample{sap: usual, rows: 1000, bytes: windowBytes / 2}))
	require.Equal(t, 8, after(40, sample{sap: 5 * usual, rows: 1000}), "a lasting slowness becomes the usual")
}
