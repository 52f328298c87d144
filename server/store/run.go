package store

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

const (
	runColumns = `r.id, p.name, r.spec, r.options, r.status, r.cancelling, r.started_by, r.attempt, r.worker,
		r.queued_at, r.started_at, r.ended_at, r.retry_at, r.progress, r.failure, r.receipt, r.waiting, r.committed, r.agenda->'chains'`
	selectRuns = `SELECT ` + runColumns + ` FROM runs r JOIN pipelines p ON p.id = r.pipeline_id `
	isOpen     = `status IN ('queued', 'running')`
)

func runFields(r *api.Run) []any {
	return []any{&r.ID, &r.Pipeline, &r.Spec, &r.Options, &r.Status, &r.Cancelling, &r.StartedBy, &r.Attempt, &r.Worker,
		&r.QueuedAt, &r.StartedAt, &r.EndedAt, &r.RetryAt, &r.Progress, &r.Failure, &r.Receipt, &r.Waiting, &r.Committed, &r.Chains}
}

func scanRun(row pgx.Row) (r api.Run, err error) {
	err = row.Scan(runFields(&r)...)
	return r, err
}

// Run returns one run.
func (s *Store) Run(ctx context.Context, id int64) (api.Run, error) {
	run, err := scanRun(s.db.QueryRow(ctx, selectRuns+`WHERE r.id = $1`, id))
	return run, orMissing(err, "run", id)
}

// Runs lists runs, the newest first.
func (s *Store) Runs(ctx context.Context, query api.RunQuery) (api.Page[api.Run], error) {
	before, err := parseIDCursor(query.Cursor, math.MaxInt64)
	if err != nil {
		return api.Page[api.Run]{}, err
	}
	// As in lastRuns, comparing rows holds the planner to the index that has the page in one piece.
	status := storable(string(query.Status))
	sql, args := `r.id < $2 ORDER BY r.id DESC`, []any{query.Size() + 1, before, s.only}
	switch {
	case query.Pipeline != "":
		id, err := scanValue[string](s.db.QueryRow(ctx, `SELECT id FROM pipelines WHERE name = $1`, storable(query.Pipeline)))
		if err != nil {
			return api.Page[api.Run]{}, orMissing(err, "pipeline", query.Pipeline)
		}
		sql = `(r.pipeline_id, r.id) < ($4, $2) AND r.pipeline_id >= $4 AND $5 IN ('', r.status) ORDER BY r.pipeline_id DESC, r.id DESC`
		args = append(args, id, status)
	case s.only != nil:
		statuses := []api.RunStatus{api.RunQueued, api.RunRunning, api.RunSucceeded, api.RunFailed, api.RunCancelled}
		if status != "" {
			statuses = []api.RunStatus{api.RunStatus(status)}
		}
		sql, args = `r.id = ANY(ARRAY(`+newestRunsWithin+`))`, append(args, statuses)
	case status != "":
		sql = `(r.status, r.id) < ($4, $2) AND r.status >= $4 ORDER BY r.status DESC, r.id DESC`
		args = append(args, status)
	}
	items, err := list(ctx, s.db, scanRun, `SELECT `+runColumns+` FROM (SELECT * FROM runs r WHERE `+liesWithin("r", "$3")+` AND `+sql+` LIMIT $1) r
		JOIN pipelines p ON p.id = r.pipeline_id ORDER BY r.id DESC`, args...)
	return pageOf(items, query.Paging, func(r api.Run) string { return idCursor(r.ID) }), err
}

// RunRequest asks for a run.
type RunRequest struct {
	Pipeline  string
	StartedBy string
	Options   api.RunOptions
	// IdempotencyKey, if the pipeline has had a run with it, gives that run instead of a new one.
	IdempotencyKey string
}

// MaxOpenRuns is how many runs of one pipeline can be queued or running.
const MaxOpenRuns = 100

// AddRun queues a run of the pipeline as it is now. The caller gives it a job in the same transaction.
func (s *Store) AddRun(ctx context.Context, request RunRequest) (run api.Run, err error) {
	key := storable(request.IdempotencyKey)
	err = s.InTx(ctx, func(tx *Store) error {
		pipeline, err := tx.lockPipeline(ctx, request.Pipeline)
		if err != nil {
			return err
		}
		if key != "" {
			run, err = scanRun(tx.db.QueryRow(ctx, selectRuns+`WHERE r.pipeline_id = $1 AND r.idempotency_key = $2`, pipeline, key))
			// A dry run must not pass for the load that was asked for.
			if err == nil && run.Options != request.Options {
				return conflict("run %d was started with this idempotency key and other options; use a new key", run.ID)
			}
			if !errors.Is(err, pgx.ErrNoRows) {
				return err
			}
		}
		if err := tx.answerPause(ctx, request); err != nil {
			return err
		}
		if err := tx.checkRunnable(ctx, pipeline, request.Pipeline); err != nil {
			return err
		}
		run, err = scanRun(tx.db.QueryRow(ctx, `
			WITH r AS (
				INSERT INTO runs (pipeline_id, spec, connections, started_by, idempotency_key, options)
				SELECT id, spec, connections, $2, nullif($3, ''), $4 FROM pipelines WHERE id = $1 RETURNING *)
			SELECT `+runColumns+` FROM r JOIN pipelines p ON p.id = r.pipeline_id`, pipeline, storable(request.StartedBy), key, request.Options))
		// The service records the runs that a caller asks for.
		if err == nil && (run.StartedBy == Scheduler || run.StartedBy == Notification) {
			return tx.AuditRun(ctx, run, "run.start", run.Pipeline, Details{})
		}
		return err
	})
	return run, err
}

// answerPause lifts a pause if the run starts over, or accepts exactly what caused it.
func (s *Store) answerPause(ctx context.Context, request RunRequest) error {
	given := request.Options
	if given == (api.RunOptions{}) {
		return nil
	}
	cause, err := scanValue[*api.Failure](s.db.QueryRow(ctx, `SELECT paused_by FROM pipelines WHERE name = $1`, request.Pipeline))
	if err != nil {
		return err
	}
	var needed api.RunOptions
	if cause != nil && cause.RunWith != nil {
		needed = *cause.RunWith
	}
	answers := cause != nil && slices.ContainsFunc(cause.Answers, func(offered api.Answer) bool { return offered.Answer == given.Answer })
	if given.Answer != "" && !answers {
		return conflict("pipeline %s is not waiting for the answer %q", request.Pipeline, given.Answer)
	}
	if answers || given.Reinitialize || needed.AcceptSchema && given.AcceptSchema || needed.AcceptDeletes && given.AcceptDeletes {
		return s.ResumePipeline(ctx, request.Pipeline)
	}
	return nil
}

func (s *Store) checkRunnable(ctx context.Context, id, name string) error {
	var paused, connection, connectionPaused string
	var open int
	err := s.db.QueryRow(ctx, `
		SELECT p.paused, c.name, c.paused, (SELECT count(*) FROM runs WHERE pipeline_id = $1 AND `+isOpen+`)
		FROM pipelines p JOIN connections c ON c.name IN (p.from_connection, p.to_connection)
		WHERE p.id = $1 ORDER BY c.paused = '' LIMIT 1`, id).Scan(&paused, &connection, &connectionPaused, &open)
	switch {
	case err != nil:
		return err
	case paused != "":
		return Paused("pipeline", name, paused)
	case connectionPaused != "":
		return Paused("connection", connection, connectionPaused)
	case open >= MaxOpenRuns:
		return conflict("pipeline %s has %d runs waiting already", name, open)
	}
	return nil
}

// Paused returns the conflict of using a paused connection or pipeline.
func Paused(entity, name, reason string) error {
	return conflict("%s %s is paused until someone resumes it: %s", entity, name, reason)
}

// CancelRun ends a queued run, and asks the worker of any other to. Cancelling twice does no harm.
func (s *Store) CancelRun(ctx context.Context, id int64) (run api.Run, err error) {
	err = s.InTx(ctx, func(tx *Store) error {
		if err := tx.lockPipelineOf(ctx, id); err != nil {
			return err
		}
		// A run whose commit is in doubt needs a worker to find out how it ended, and at once.
		open, err := tx.db.Exec(ctx, `
			UPDATE runs SET retry_at = NULL, waiting = '',
				cancelling = status = 'running' OR in_doubt,
				ended_at = CASE WHEN status = 'queued' AND NOT in_doubt THEN now() END,
				status = CASE WHEN status = 'queued' AND NOT in_doubt THEN 'cancelled' ELSE status END
			WHERE id = $1 AND `+isOpen, id)
		if err != nil {
			return err
		}
		switch run, err = tx.Run(ctx, id); {
		case err != nil || !run.Status.Ended():
			return err
		case run.Status != api.RunCancelled:
			return conflict("run %d has already %s", id, run.Status)
		case open.RowsAffected() > 0:
			if err := tx.addToTotals(ctx, run, run.Status, nil); err != nil {
				return err
			}
			return tx.auditEnding(ctx, run, Outcome{Status: run.Status})
		}
		return nil
	})
	return run, err
}

func (s *Store) lockPipelineOf(ctx context.Context, run int64) error {
	_, err := scanValue[bool](s.db.QueryRow(ctx,
		`SELECT true FROM leases WHERE pipeline_id = (SELECT pipeline_id FROM runs WHERE id = $1) FOR UPDATE`, run))
	return orMissing(err, "run", run)
}
