package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/schedule"
)

// lateAfter is how long a due run may wait for its start.
const lateAfter = 5 * time.Minute

// standingFacts is what a pipeline's standing follows from.
type standingFacts struct {
	scheduled bool
	dueAt     *time.Time
	blackouts []string
	// decided is the status of the last run that succeeded or failed, and newest that of the last of all.
	decided, newest api.RunStatus
	waitingLong     bool
	checkpoint      *api.Checkpoint
}

type pipelineStanding struct {
	api.PipelineStanding
	// failedRun is the pipeline's last run if that failed, and otherwise 0.
	failedRun int64
	// newest is the status of its last run.
	newest api.RunStatus
}

// standings returns those of the named pipelines, or of all if names is nil.
func (s *Store) standings(ctx context.Context, names []string) ([]pipelineStanding, error) {
	now, err := s.now(ctx)
	if err != nil {
		return nil, err
	}
	calendars := schedule.Calendars{}
	// Planned together with the runs, whose estimate dwarfs theirs, the small tables are probed row by row.
	return list(ctx, s.db, func(row pgx.Row) (p pipelineStanding, err error) {
		var f standingFacts
		if err = row.Scan(&p.Name, &f.scheduled, &f.dueAt, &f.blackouts, &f.checkpoint, &f.decided, &f.newest, &f.waitingLong, &p.failedRun); err == nil {
			p.newest = f.newest
			p.Standing, err = f.standing(now, calendars)
		}
		return p, err
	}, `WITH p AS MATERIALIZED (
			SELECT p.id, p.name, s.rule IS NOT NULL AS scheduled, s.due_at, `+bothBlackouts+` AS blackouts, c.summary
			FROM pipelines p`+withSystems+`
			LEFT JOIN schedules s ON s.pipeline_id = p.id LEFT JOIN checkpoints c ON c.pipeline_id = p.id
			WHERE ($1::text[] IS NULL OR p.name = ANY($1)) AND `+liesWithin("p", "$3")+`)
		SELECT name, scheduled, due_at, blackouts, summary,
			CASE WHEN r.decides THEN r.status ELSE coalesce((SELECT status`+ownRuns+isDecided+newestRun+`), '') END,
			coalesce(r.status, ''), coalesce(r.status = 'queued' AND r.waiting = '' AND r.queued_at < now() - $2::interval, false),
			CASE WHEN r.status = 'failed' THEN r.id ELSE 0 END
		FROM p LEFT JOIN LATERAL (SELECT id, status, waiting, queued_at, true `+isDecided+` AS decides`+ownRuns+newestRun+`) r ON true
		ORDER BY name`, names, lateAfter, s.only)
}

func (f standingFacts) standing(now time.Time, calendars schedule.Calendars) (api.Standing, error) {
	s := api.Standing{Checkpoint: f.checkpoint, Expiring: expiring(f.checkpoint, now)}
	blackouts, err := calendars.Of(f.blackouts)
	if err != nil {
		return s, err
	}
	overdue, heldBack := false, blackouts.Cover(now) || blackouts.Cover(now.Add(-lateAfter))
	if f.dueAt != nil {
		next, comes := blackouts.Clear(*f.dueAt)
		overdue = !comes || now.Sub(next) > lateAfter
		if comes && next.Before(now) && blackouts.Cover(now) {
			next, comes = blackouts.Clear(now)
		}
		if s.Blackout = !next.Equal(*f.dueAt); comes {
			s.NextRunAt = &next
		}
	}
	switch {
	case f.decided == api.RunFailed:
		s.Health = api.Failing
	case !f.scheduled:
	case overdue, f.waitingLong && !heldBack, f.newest == api.RunCancelled:
		s.Health = api.Late
	case f.decided == api.RunSucceeded:
		s.Health = api.Fresh
	}
	return s, nil
}

// expiring is true in the last quarter of the time for which the source keeps changes.
func expiring(c *api.Checkpoint, now time.Time) bool {
	return c != nil && c.ExpiresAt != nil && c.ExpiresAt.Sub(now) <= c.ExpiresAt.Sub(c.CommittedAt)/4
}
