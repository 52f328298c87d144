package retention_test

import (
	"log/slog"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/retention"
	"github.com/spile-hq/spile/server/store/storetest"
)

// history has runs that ended 100 days ago, unless they say otherwise. Each is named in started_by.
const history = `
	INSERT INTO connections (name, description, system, url) VALUES ('bw', '', 'sap', '');
	INSERT INTO pipelines (name, spec, from_connection, from_object, to_connection, paused)
	VALUES ('a', '{}', 'bw', '', 'bw', ''), ('paused', '{}', 'bw', '', 'bw', 'in doubt'), ('busy', '{}', 'bw', '', 'bw', '');
	INSERT INTO leases (pipeline_id) SELECT id FROM pipelines;
	INSERT INTO runs (pipeline_id, spec, status, started_by, options, progress, queued_at, ended_at)
	SELECT (SELECT id FROM pipelines WHERE name = pipeline), '{}', status, what, options::json, '{"written": 1}',
		now() - interval '101 days', now() - make_interval(days => age)
	FROM (VALUES
		('a', 'succeeded', 'unsent rows', '{}', 100, 1), ('a', 'succeeded', 'old', '{}', 100, 450),
		('a', 'succeeded', 'dry run', '{"dry_run": true}', 100, 1), ('a', 'succeeded', 'last success', '{}', 100, 1),
		('a', 'failed', 'checkpoint', '{}', 100, 1), ('a', 'failed', 'last outcome', '{}', 100, 1),
		('a', 'cancelled', 'old', '{}', 100, 1), ('a', 'cancelled', 'last', '{}', 100, 1),
		('paused', 'failed', 'of paused', '{}', 100, 2),
		('busy', 'failed', 'recent', '{}', 20, 1), ('busy', 'failed', 'last outcome', '{}', 20, 1), ('busy', 'queued', 'open', '{}', NULL, 2)
	) kinds (pipeline, status, what, options, age, times), generate_series(1, times);
	INSERT INTO run_logs (run_id, time, level, message) SELECT id, now(), 'info', '' FROM runs, generate_series(1, 12);
	INSERT INTO pipeline_totals (pipeline_id, last_success) SELECT pipeline_id, id FROM runs WHERE started_by = 'last success';
	INSERT INTO checkpoints SELECT pipeline_id, json_build_object('run', id) FROM runs WHERE started_by = 'checkpoint';
	INSERT INTO rejections SELECT id, pipeline_id, '', '{}' FROM runs WHERE started_by IN ('unsent rows', 'dry run');
	INSERT INTO rejected_rows SELECT run_id, 0, 1, '{}' FROM rejections;
	INSERT INTO processes VALUES ('1', 'long lost', '', '', 0, '', now(), now() - interval '25 hours', now()), ('2', 'lost', '', '', 0, '', now(), now(), now());`

var needed = []string{"unsent rows", "last success", "checkpoint", "last outcome", "last", "of paused", "of paused", "recent", "last outcome", "open", "open"}

func withHistory(t *testing.T) (c retention.Cleaner, query func(string) []string) {
	t.Parallel()
	c = retention.Cleaner{Store: storetest.New(t), Registry: &connector.Registry{}, Host: connector.Host{WorkDir: t.TempDir()}, Log: slog.New(slog.DiscardHandler)}
	_, err := c.Store.Pool().Exec(t.Context(), history)
	require.NoError(t, err)
	return c, func(sql string) []string {
		rows, _ := c.Store.Pool().Query(t.Context(), sql)
		found, err := pgx.CollectRows(rows, pgx.RowTo[string])
		require.NoError(t, err)
		return found
	}
}

func TestByDefaultNoHistoryIsDeleted(t *testing.T) {
	c, query := withHistory(t)
	require.NoError(t, c.Clean(t.Context()))
	require.Equal(t, []string{"463", "5556"}, query(`SELECT count(*)::text FROM runs UNION ALL SELECT count(*)::text FROM run_logs`))
	require.Equal(t, []string{"unsent rows"}, query(`SELECT started_by FROM rejected_rows JOIN runs ON id = run_id`))
	require.Equal(t, []string{"lost"}, query(`SELECT name FROM processes`))
}

func TestWhatAPipelineNeedsOutlivesItsTime(t *testing.T) {
	c, query := withHistory(t)
	c.Logs = 30
	require.NoError(t, c.Clean(t.Context()))
	require.Equal(t, needed, query(`SELECT started_by FROM runs WHERE id IN (SELECT run_id FROM run_logs) ORDER BY id`))
	require.Len(t, query(`SELECT started_by FROM runs`), 463)

	before, err := c.Store.Conditions(t.Context())
	require.NoError(t, err)
	c.Runs = 30
	require.NoError(t, c.Clean(t.Context()))
	require.Equal(t, needed, query(`SELECT started_by FROM runs ORDER BY id`))
	require.Equal(t, []string{"true"}, query(`SELECT overtaken::text FROM rejections`))
	after, err := c.Store.Conditions(t.Context())
	require.NoError(t, err)
	require.Equal(t, before, after)
}

func TestOnlyTheSpoolsOfPipelinesKnownToBeDeletedGo(t *testing.T) {
	c, query := withHistory(t)
	ids := append(query(`SELECT id::text FROM pipelines WHERE name <> 'busy' ORDER BY name`), "made-after-the-backup")
	var folders []string
	for _, id := range ids {
		folders = append(folders, connector.StateFolder(c.Host.WorkDir, id, "outbox", ""))
		require.NoError(t, os.MkdirAll(folders[len(folders)-1], 0o700))
	}
	require.NoError(t, c.Store.DeletePipeline(t.Context(), "a"))
	require.NoError(t, c.Clean(t.Context()))
	require.NoDirExists(t, folders[0])
	require.DirExists(t, folders[1])
	require.DirExists(t, folders[2])
}

func FuzzDays(f *testing.F) {
	want := map[string]retention.Days{"90d": 90, "1D": 1, "Forever": retention.Forever, "0d": -1, "0": -1, "30": -1, "-1d": -1, "30m": -1, "99999d": -1}
	for text := range want {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		days := retention.Days(-1)
		err := days.UnmarshalText([]byte(text))
		require.Equal(t, err != nil, days < 0)
		if expected, known := want[text]; known {
			require.Equal(t, expected, days)
		}
	})
}
