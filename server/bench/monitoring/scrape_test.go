//go:build bench

// Package monitoring_test measures a scrape against the length of the history.
package monitoring_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/metrics"
	"github.com/spile-hq/spile/server/store"
	"github.com/spile-hq/spile/server/store/storetest"
)

func BenchmarkScrapeOf1000Pipelines(b *testing.B) {
	db := storetest.New(b)
	exec := func(sql string) {
		_, err := db.Pool().Exec(b.Context(), sql)
		require.NoError(b, err)
	}
	exec(`INSERT INTO connections (name, description, system, url) VALUES ('bw', '', 'sap', '');
		INSERT INTO pipelines (name, spec, from_connection, from_object, to_connection) SELECT 'p' || n, '{}', 'bw', '', 'bw' FROM generate_series(1, 1000) n;
		INSERT INTO leases (pipeline_id) SELECT id FROM pipelines`)
	handler, have := metrics.New(db, store.Presence{}, slog.Default()), 0
	for _, each := range []int{1, 1000} {
		exec(fmt.Sprintf(`INSERT INTO runs (pipeline_id, nonce, spec, status, started_by, started_at, ended_at)
			SELECT id, '', '{}', 'succeeded', '', now(), now() FROM generate_series(1, %d), pipelines;
			DELETE FROM pipeline_totals;
			INSERT INTO pipeline_totals (pipeline_id, last_success) SELECT pipeline_id, max(id) FROM runs GROUP BY 1;
			ANALYZE`, each-have))
		have = each
		b.Run(fmt.Sprint("runs=", 1000*each), func(b *testing.B) {
			for b.Loop() {
				reply := httptest.NewRecorder()
				handler.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/metrics", nil))
				require.Contains(b, reply.Body.String(), `last_success_timestamp_seconds{pipeline="p1000"}`)
			}
		})
	}
}
