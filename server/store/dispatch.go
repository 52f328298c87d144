package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/server/schedule"
)

// needsJob matches a run r that is next in its pipeline, due, and without a job that will reach a
// worker. A job that a worker fetched $1 ago without claiming its run has died with that worker.
const needsJob = `r.status = 'queued' AND coalesce(r.retry_at <= now(), true)
	AND NOT EXISTS (SELECT FROM runs earlier WHERE earlier.pipeline_id = r.pipeline_id AND earlier.id < r.id AND earlier.` + isOpen + `)
	AND NOT EXISTS (SELECT FROM river_job j WHERE j.id = r.job_id
		AND (j.state = 'available' OR j.state = 'running' AND j.attempted_at > now() - $1::interval))`

// Scheduler is who a scheduled run was started by.
const Scheduler = "schedule"

// heedsBlackouts matches a run r for which no person waits, be it to cancel it or to run after it.
const heedsBlackouts = `NOT r.cancelling AND NOT EXISTS (SELECT FROM runs asked
	WHERE asked.pipeline_id = r.pipeline_id AND asked.started_by NOT IN ('` + Scheduler + `', '` + Notification + `') AND asked.` + isOpen + `)`

type waitingRun struct {
	id       int64
	pipeline string
}

// freeToStart returns the runs r that meet a condition, except those that a blackout holds back.
func (s *Store) freeToStart(ctx context.Context, condition string, args ...any) (free []waitingRun, err error) {
	now, err := s.now(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := s.db.Query(ctx, `SELECT r.id, p.name, CASE WHEN `+heedsBlackouts+` THEN `+bothBlackouts+` END
		FROM runs r JOIN pipelines p ON p.id = r.pipeline_id`+withSystems+`WHERE `+condition+` ORDER BY r.id`, args...)
	if err != nil {
		return nil, err
	}
	var run waitingRun
	var windows []string
	calendars := schedule.Calendars{}
	_, err = pgx.ForEachRow(rows, []any{&run.id, &run.pipeline, &windows}, func() error {
		blackouts, err := calendars.Of(windows)
		if err == nil && !blackouts.Cover(now) {
			free = append(free, run)
		}
		return err
	})
	return free, err
}

// PipelinesNeedingJobs returns the pipelines whose next run is due and has no job.
func (s *Store) PipelinesNeedingJobs(ctx context.Context, lease time.Duration) ([]string, error) {
	runs, err := s.freeToStart(ctx, needsJob, lease)
	var pipelines []string
	for _, run := range runs {
		pipelines = append(pipelines, run.pipeline)
	}
	return pipelines, err
}

// Dispatch gives the pipeline's next run a job, made by insert in the same transaction, if it is due
// and has none. Only the oldest open run ever has a job, so a pipeline's runs go in order.
func (s *Store) Dispatch(ctx context.Context, pipeline string, lease time.Duration, insert func(tx *Store, run int64) (job int64, err error)) error {
	return s.InTx(ctx, func(tx *Store) error {
		id, err := tx.lockPipeline(ctx, pipeline)
		if err != nil {
			return err
		}
		due, err := tx.freeToStart(ctx, `r.pipeline_id = $2 AND `+needsJob, lease, id)
		if err != nil || len(due) == 0 {
			return err
		}
		job, err := insert(tx, due[0].id)
		if err != nil {
			return err
		}
		_, err = tx.db.Exec(ctx, `
			WITH dead AS (DELETE FROM river_job WHERE id = (SELECT job_id FROM runs WHERE id = $1))
			UPDATE runs SET job_id = $2 WHERE id = $1`, due[0].id, job)
		return err
	})
}
