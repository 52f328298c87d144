package store_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/store"
	"github.com/spile-hq/spile/server/store/storetest"
)

func TestPlacesOutliveTheirSession(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	db := storetest.Open(t, url)
	// An hour's lease has no renewal within the test, as if the holder were dead.
	holder, other := db.Places(time.Hour), db.Places(time.Hour)
	defer other.Close()
	_, err := holder.Take("sap", 1, false)
	require.NoError(t, err)
	_, err = db.Pool().Exec(t.Context(), `SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity
		WHERE datname = current_database() AND pid <> pg_backend_pid() AND query LIKE '%INSERT INTO places%'`)
	require.NoError(t, err)
	_, err = other.Take("sap", 1, false)
	require.ErrorIs(t, err, store.ErrNoPlace)

	// Postgres started less than a lease ago, so the holder may not have had its turn to renew.
	_, err = db.Pool().Exec(t.Context(), `UPDATE places SET expires_at = now() - interval '1 day'`)
	require.NoError(t, err)
	_, err = other.Take("sap", 1, false)
	require.ErrorIs(t, err, store.ErrNoPlace)

	impatient := db.Places(10 * time.Millisecond)
	defer impatient.Close()
	_, err = impatient.Take("sap", 1, false)
	require.NoError(t, err)
	holder.Close()
	_, err = other.Take("sap", 1, false)
	require.ErrorIs(t, err, store.ErrNoPlace, "the old holder freed its successor's place")
}
