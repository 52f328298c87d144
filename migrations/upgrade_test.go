package migrations_test

import (
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store/storetest"
)

func TestADatabaseOfTheFirstReleaseUpgradesWhole(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), storetest.EmptyURL(t)
	pool := connect(t, url)
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	released, err := goose.NewProvider(goose.DialectPostgres, db, os.DirFS("."), goose.WithTableName("spile_migrations"))
	require.NoError(t, err)
	_, err = released.UpTo(ctx, 3)
	require.NoError(t, err)
	data, err := os.ReadFile("testdata/released.sql")
	require.NoError(t, err)
	_, err = pool.Exec(ctx, string(data))
	require.NoError(t, err)

	before := map[string]string{}
	rows, err := pool.Query(ctx, `SELECT relname::text FROM pg_stat_user_tables WHERE relname <> 'spile_migrations'`)
	require.NoError(t, err)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	content := func(table string) string { return `(SELECT coalesce(jsonb_agg(t), '[]') FROM ` + table + ` t)` }
	for _, table := range tables {
		var text string
		require.NoError(t, pool.QueryRow(ctx, `SELECT `+content(table)+`::text`).Scan(&text))
		before[table] = text
	}

	upgraded := storetest.Open(t, url)
	for table, text := range before {
		var whole bool
		require.NoError(t, pool.QueryRow(ctx, `SELECT `+content(table)+` @> $1::jsonb`, text).Scan(&whole))
		require.True(t, whole, "%s lost a row or a value", table)
	}
	restored, _, err := upgraded.NoticeRestore(ctx)
	require.NoError(t, err)
	require.False(t, restored)

	connection, err := upgraded.SealedConnection(ctx, "sandbox")
	require.NoError(t, err)
	secrets, err := connection.Open()
	require.NoError(t, err)
	require.NotEmpty(t, secrets)
	pipelines, err := upgraded.Pipelines(ctx, api.PipelineQuery{})
	require.NoError(t, err)
	require.Len(t, pipelines.Items, 4)
	runs, err := upgraded.Runs(ctx, api.RunQuery{})
	require.NoError(t, err)
	require.Len(t, runs.Items, 3)
	for _, run := range runs.Items {
		require.EqualValues(t, 30000, run.Receipt.Written)
	}
	own, err := upgraded.Within(runs.Items[0].Spec.Connections()).Runs(ctx, api.RunQuery{})
	require.NoError(t, err)
	require.Contains(t, own.Items, runs.Items[0])
	position, journal, err := upgraded.SourceState(ctx, "order-changes")
	require.NoError(t, err)
	require.Contains(t, string(position), `"token":"D2027`)
	require.Contains(t, string(journal), `"token":"D2027`)
}
