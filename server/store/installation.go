package store

import (
	"context"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

// SharedMarks returns the marks of what all processes must share, by name. Call it in a transaction:
// processes that start together then take turns.
func (s *Store) SharedMarks(ctx context.Context) (map[string]string, error) {
	if _, err := s.db.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('spile shared marks', 0))`); err != nil {
		return nil, err
	}
	return scanValue[map[string]string](s.db.QueryRow(ctx, `SELECT coalesce(json_object_agg(name, mark), '{}') FROM shared_marks`))
}

// SetSharedMark records or replaces a mark.
func (s *Store) SetSharedMark(ctx context.Context, name, mark string) error {
	_, err := s.db.Exec(ctx, `INSERT INTO shared_marks VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET mark = $2`, name, mark)
	return err
}

// restoredFailure is about pipelines whose only record of what SAP has been sent is this database.
var restoredFailure = api.Failure{
	Origin: string(connector.InSpile),
	Detail: "the job database was restored from a dump, and does not know what this pipeline has sent to SAP or started there since",
	Advice: "See in SAP what has arrived since the dump was made, then resume the pipeline. It goes on from where it was at that time.",
}

// NoticeRestore finds out, once, whether the database has come out of a dump. If so, it ends the open
// runs of the pipelines that could repeat something in SAP, and pauses and returns those.
func (s *Store) NoticeRestore(ctx context.Context) (restored bool, paused []string, err error) {
	err = s.InTx(ctx, func(tx *Store) error {
		var ended []int64
		if restored, paused, ended, err = tx.stopUnsafe(ctx); err != nil || !restored {
			return err
		}
		for _, id := range ended {
			run, err := tx.Run(ctx, id)
			if err == nil {
				err = tx.auditEnding(ctx, run, Outcome{Status: run.Status, Failure: run.Failure})
			}
			if err != nil {
				return err
			}
		}
		return tx.Audit(ctx, Event{Actor: Actor{Name: "spile"}, Action: "database.restore"})
	})
	return restored, paused, err
}

func (s *Store) stopUnsafe(ctx context.Context) (restored bool, paused []string, ended []int64, err error) {
	// One statement, so that no process can start work between the finding and the pauses.
	err = s.db.QueryRow(ctx, `
		WITH restore AS (UPDATE origin SET written_by = pg_current_xact_id()::xid WHERE xmin <> written_by RETURNING true),
		unsafe AS (
			SELECT p.id, p.name FROM restore, pipelines p JOIN connections c ON c.name = p.to_connection
			WHERE c.system = 'sap' OR EXISTS (SELECT FROM runs r WHERE r.pipeline_id = p.id AND r.`+isOpen+`
				-- Postgres looks into no JSON that holds a NUL.
				AND replace(r.spec::text, '\u0000', '\u0001')::jsonb ?| '{before,after}')),
		stopped AS (UPDATE pipelines SET paused = $1, paused_by = $2 WHERE id IN (SELECT id FROM unsafe) AND paused = ''),
		freed AS (UPDATE leases SET run_id = NULL, expires_at = NULL WHERE pipeline_id IN (SELECT id FROM unsafe)),
		ended AS (
			UPDATE runs SET status = 'failed', failure = $2, ended_at = now(), job_id = NULL, retry_at = NULL, waiting = '', in_doubt = false, cancelling = false
			WHERE pipeline_id IN (SELECT id FROM unsafe) AND `+isOpen+` RETURNING id)
		SELECT EXISTS (TABLE restore), ARRAY(SELECT name FROM unsafe ORDER BY name), ARRAY(TABLE ended)`,
		restoredFailure.Detail, restoredFailure).Scan(&restored, &paused, &ended)
	return restored, paused, ended, err
}
