//go:build bench

// Package queue measures a server with the job database of a large installation.
package queue

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
	"github.com/spile-hq/spile/server/store/localpg"
	"github.com/spile-hq/spile/server/store/storetest"
)

// databaseURL is of a Postgres with the settings of a real installation, which a test's gives up.
func databaseURL(t *testing.T) string {
	postgres, err := localpg.Start(t.Context(), localpg.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(postgres.Stop)
	return postgres.URL()
}

// fill gives an empty database 500,000 objects, 1,000 pipelines, a million runs and as many audit entries.
func fill(t *testing.T, database, sapURL string) *store.Store {
	ctx, s := t.Context(), storetest.Open(t, database)
	start := time.Now()
	settings := fmt.Sprintf(`SET bench.sap = '%s'; SET bench.rows = %d; SET maintenance_work_mem = '512MB';`, sapURL, contest.Scaled(1_000_000))
	require.NoError(t, load(ctx, s, settings, "settings", ""))
	fillCatalogues(t, s)
	var loading errgroup.Group
	for _, table := range []string{"runs", "audit"} {
		loading.Go(func() error { return load(ctx, s, settings, table, table) })
	}
	require.NoError(t, loading.Wait())
	for _, statement := range []string{`VACUUM ANALYZE`, `CHECKPOINT`} {
		_, err := s.Pool().Exec(ctx, statement)
		require.NoError(t, err)
	}
	t.Logf("filled the database in %.0f s", time.Since(start).Seconds())
	return s
}

// load runs a script, and builds the indexes and foreign keys of a table only afterwards, which is several times as fast.
func load(ctx context.Context, s *store.Store, settings, script, table string) error {
	text, err := os.ReadFile("testdata/" + script + ".sql")
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.Pool(), func(tx pgx.Tx) error {
		var drop, create string
		if err := tx.QueryRow(ctx, `
			SELECT coalesce(string_agg(remove || ';', ''), ''), coalesce(string_agg(restore || ';', ''), '') FROM (
				SELECT 'DROP INDEX ' || indexrelid::regclass, pg_get_indexdef(indexrelid) FROM pg_index WHERE indrelid::regclass::text = $1 AND NOT indisprimary
				UNION ALL SELECT format('ALTER TABLE %s DROP CONSTRAINT %s', $1, conname), format('ALTER TABLE %s ADD CONSTRAINT %s %s', $1, conname, pg_get_constraintdef(oid))
				FROM pg_constraint WHERE conrelid::regclass::text = $1 AND contype = 'f') parts (remove, restore)`, table).Scan(&drop, &create); err != nil {
			return err
		}
		_, err := tx.Exec(ctx, settings+drop+string(text)+create)
		return err
	})
}

// fillCatalogues goes the way of a real refresh. sap0 and sap1 are large, and the others small.
func fillCatalogues(t *testing.T, s *store.Store) {
	ctx := t.Context()
	due, err := s.TakeDueRefreshes(ctx, time.Hour)
	require.NoError(t, err)
	for _, pass := range []string{"the first time", "unchanged"} {
		start := time.Now()
		for _, refresh := range due {
			tables, dsos := 1000, 0
			switch refresh.Connection {
			case "sap0":
				tables = 400_000
			case "sap1":
				tables, dsos = 72_000, 20_000
			}
			require.NoError(t, s.SetKinds(ctx, refresh, []api.KindCount{{Kind: "table", Title: "Tables"}, {Kind: "dso", Title: "DSOs"}}))
			require.NoError(t, s.ReplaceEntries(ctx, refresh, "table", objects("table", contest.Scaled(tables))))
			require.NoError(t, s.ReplaceEntries(ctx, refresh, "dso", objects("dso", contest.Scaled(dsos))))
		}
		contest.Report(t, contest.Line{Part: contest.Queue, Work: "Indexing the catalogue, " + pass, Rows: contest.Scaled(500_000), Result: contest.Result{Wall: time.Since(start)}})
	}
	for _, refresh := range due {
		require.NoError(t, s.EndRefresh(ctx, refresh, nil, 24*time.Hour))
	}
}

var words = []string{"Sales", "document", "header", "item", "data", "Material", "master", "ledger", "account", "Customer", "vendor",
	"texts", "assignment", "cost", "center", "Generated", "table", "for", "view", "plant", "Bank", "payment", "tax", "profile"}

func objects(kind string, count int) func(func(connector.Entry) error) error {
	return func(yield func(connector.Entry) error) error {
		random := rand.New(rand.NewPCG(1, uint64(count)))
		word := func() string { return words[random.IntN(len(words))] }
		for i := range count {
			name := fmt.Sprintf("%c%c%c_%X", 'A'+random.IntN(26), 'A'+random.IntN(26), 'A'+random.IntN(26), i)
			entry := connector.Entry{Object: connector.Object{Kind: kind, Name: name}, Description: word() + " " + word() + " " + word() + " " + word()}
			if name[0] == 'Z' {
				// Matches that all sort last are the worst case of a walk along the names.
				entry.Description = "Kundeneigen " + word()
			}
			if kind == "dso" {
				entry.Path = []connector.Folder{{Name: fmt.Sprint("AREA", i%20)}, {Name: fmt.Sprint("SUB", i%400)}}
			}
			if err := yield(entry); err != nil {
				return err
			}
		}
		return nil
	}
}
