package store

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/server/connector"
)

// The most that one statement deletes, so that none holds locks or the log for long.
const (
	runsAtOnce = 200
	rowsAtOnce = 2000
)

const (
	// undeliveredKeptFor is how long an alert waits for a channel that takes nothing.
	undeliveredKeptFor = 7 * 24 * time.Hour
	// deletionKnownFor is how long every process has to remove the files of a deleted pipeline.
	deletionKnownFor = 365 * 24 * time.Hour
)

// neededRuns returns, in order, the ended runs from which a pipeline's state is worked out. A run that is
// old and not among them can never come to be, so one look serves a whole pass.
func (s *Store) neededRuns(ctx context.Context) ([]int64, error) {
	return list(ctx, s.db, scanValue[int64], `
		SELECT id FROM (
			SELECT unnest(ARRAY[(SELECT id`+ownRuns+newestRun+`), (SELECT id`+ownRuns+isDecided+newestRun+`)]) FROM pipelines p
			UNION SELECT last_success FROM pipeline_totals UNION SELECT (summary->>'run')::bigint FROM checkpoints) needed (id)
		WHERE id IS NOT NULL ORDER BY id`)
}

// eachExpired passes do the runs that ended longer ago than age, a few at a time, but for those that a
// pipeline needs. The source selects the ids to look at: after $1, in order, at most $2.
func (s *Store) eachExpired(ctx context.Context, source string, age time.Duration, do func(runs []int64) error) error {
	needed, err := s.neededRuns(ctx)
	if err != nil {
		return err
	}
	for after, more := int64(0), true; more; {
		var expired []int64
		// Ids rise with queued_at, so the walk ends at the first batch without an old run.
		if err := s.db.QueryRow(ctx, `
			SELECT coalesce(max(r.id), 0), coalesce(bool_or(r.queued_at < now() - $3::interval), false),
				array_agg(r.id) FILTER (WHERE r.ended_at < now() - $3::interval AND p.paused = ''
					AND (`+isDry+` OR NOT EXISTS (SELECT FROM rejected_rows WHERE run_id = r.id)))
			FROM (`+source+`) batch (id) JOIN runs r USING (id) JOIN pipelines p ON p.id = r.pipeline_id`,
			after, runsAtOnce, age).Scan(&after, &more, &expired); err != nil {
			return err
		}
		expired = slices.DeleteFunc(expired, func(id int64) bool {
			_, found := slices.BinarySearch(needed, id)
			return found
		})
		if len(expired) > 0 {
			if err := do(expired); err != nil {
				return err
			}
		}
	}
	return nil
}

// deleteWhere deletes in batches. It passes over rows that are locked, as by another process doing the same.
func (s *Store) deleteWhere(ctx context.Context, table, condition string, args ...any) (deleted int64, err error) {
	for {
		tag, err := s.db.Exec(ctx, `DELETE FROM `+table+` WHERE ctid = ANY(ARRAY(SELECT ctid FROM `+table+` WHERE `+condition+
			` LIMIT `+strconv.Itoa(rowsAtOnce)+` FOR UPDATE SKIP LOCKED))`, args...)
		if deleted += tag.RowsAffected(); err != nil || tag.RowsAffected() < rowsAtOnce {
			return deleted, err
		}
	}
}

// PruneLogs deletes the logs of the runs that [Store.PruneRuns] would delete, and counts the lines.
func (s *Store) PruneLogs(ctx context.Context, age time.Duration) (lines int64, err error) {
	err = s.eachExpired(ctx, `SELECT DISTINCT run_id FROM run_logs WHERE run_id > $1 ORDER BY run_id LIMIT $2`, age, func(runs []int64) error {
		deleted, err := s.deleteWhere(ctx, "run_logs", `run_id = ANY($1)`, runs)
		lines += deleted
		return err
	})
	return lines, err
}

// PruneRuns deletes the runs that ended longer ago than age. It keeps each pipeline's last run, last outcome,
// last success and the run of its checkpoint, runs with rejected rows to send, and all of a paused pipeline.
func (s *Store) PruneRuns(ctx context.Context, age time.Duration) (deleted int64, err error) {
	err = s.eachExpired(ctx, `SELECT id FROM runs WHERE id > $1 ORDER BY id LIMIT $2`, age, func(runs []int64) error {
		if _, err := s.deleteWhere(ctx, "run_logs", `run_id = ANY($1)`, runs); err != nil {
			return err
		}
		// Sending rejected rows again must still warn that newer rows were loaded since.
		if _, err := s.db.Exec(ctx, `UPDATE rejections j SET overtaken = true WHERE NOT overtaken AND run_id <> ALL($1) AND EXISTS (
			SELECT FROM runs r WHERE r.id = ANY($1) AND r.pipeline_id = j.pipeline_id AND r.id > j.run_id AND NOT `+isDry+`
				AND ((progress->>'written')::bigint > 0 OR status <> 'succeeded' AND receipt IS NOT NULL))`, runs); err != nil {
			return err
		}
		count, err := s.deleteWhere(ctx, "runs", `id = ANY($1)`, runs)
		deleted += count
		return err
	})
	return deleted, err
}

// PruneRejected deletes the rejected rows of old dry runs, and counts the runs. Those of other runs have yet to be sent.
func (s *Store) PruneRejected(ctx context.Context, age time.Duration) (int64, error) {
	return s.deleteWhere(ctx, "rejections", `EXISTS (SELECT FROM runs WHERE id = run_id AND ended_at < now() - $1::interval AND `+isDry+`)`, age)
}

// PruneExpired deletes what has no use after its time, and counts the rows.
func (s *Store) PruneExpired(ctx context.Context) (deleted int64, err error) {
	for _, expiry := range []struct {
		table, column string
		after         time.Duration
	}{
		{"sessions", "expires_at", 0},
		{"sign_in_codes", "expires_at", 0},
		{"processes", "seen_at", lostShownFor},
		{"alert_outbox", "queued_at", undeliveredKeptFor},
		{"deleted_pipelines", "deleted_at", deletionKnownFor},
	} {
		count, err := s.deleteWhere(ctx, expiry.table, expiry.column+` < now() - $1::interval`, expiry.after)
		if deleted += count; err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// RestingPipelines returns those that were deleted, and those that have no open run and wait for no person.
func (s *Store) RestingPipelines(ctx context.Context) ([]connector.RestingPipeline, error) {
	return list(ctx, s.db, func(row pgx.Row) (p connector.RestingPipeline, err error) {
		err = row.Scan(&p.ID, &p.Deleted, &p.Journal)
		return p, err
	}, `SELECT id, true, NULL FROM deleted_pipelines UNION ALL
		SELECT p.id, false, l.sink_journal FROM pipelines p JOIN leases l ON l.pipeline_id = p.id
		WHERE p.paused = '' AND NOT EXISTS (SELECT FROM runs WHERE pipeline_id = p.id AND `+isOpen+`)`)
}
