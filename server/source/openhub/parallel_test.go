package openhub

import (
	"context"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector/memorytest"
)

// The clock here is simulated, so the ratio is that of the scheduling alone.
func TestEightCallsAtATimeStayInOrderAndAreNearlyEightTimesAsFast(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		schema := &batch.Schema{Fields: []batch.Field{{Name: "N", Type: batch.Type{Kind: batch.Int32}}}}
		took := func(calls int) time.Duration {
			began, next := time.Now(), 0
			w := work{count: func() int { return 400 }, read: func(ctx context.Context, i int, out *piece) error {
				time.Sleep(time.Duration(190+i*7%20) * time.Millisecond)
				return out.Emit(ctx, memorytest.Batch(schema, strconv.Itoa(i)))
			}}
			require.NoError(t, readInOrder(t.Context(), w, newPace(calls), func(_ context.Context, b *batch.Batch) error {
				require.EqualValues(t, next, b.Columns[0].Int32s[0])
				next++
				time.Sleep(time.Millisecond)
				return nil
			}))
			require.Equal(t, 400, next)
			return time.Since(began)
		}
		require.Greater(t, took(1).Seconds()/took(8).Seconds(), 7.3)
	})
}
