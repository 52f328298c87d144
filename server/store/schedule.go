package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/schedule"
)

// WithClock returns a store whose schedules go by another clock than the database's.
func (s *Store) WithClock(clock func() time.Time) *Store {
	other := *s
	other.clock = clock
	return &other
}

// now asks the database, so that workers whose clocks differ agree on what is due.
func (s *Store) now(ctx context.Context) (time.Time, error) {
	if s.clock != nil {
		return s.clock(), nil
	}
	return scanValue[time.Time](s.db.QueryRow(ctx, `SELECT clock_timestamp()`))
}

func parseRule(text, zoneName string) (schedule.Rule, error) {
	zone, err := schedule.Zone(zoneName)
	if err != nil {
		return schedule.Rule{}, err
	}
	return schedule.Parse(text, zone)
}

// plan returns the values of due_at and replan_before.
func plan(rule schedule.Rule, last, now time.Time) (due, replanBefore *time.Time) {
	next := rule.Next(last, now)
	if next.IsZero() {
		return nil, nil
	}
	return &next, new(now.Add(-rule.Patience()))
}

// saveSchedule leaves the next time alone unless the schedule itself has changed.
func (s *Store) saveSchedule(ctx context.Context, pipeline string, spec api.PipelineSpec) error {
	if spec.Schedule == "" || spec.ScheduleOff {
		_, err := s.db.Exec(ctx, `DELETE FROM schedules WHERE pipeline_id = (SELECT id FROM pipelines WHERE name = $1)`, pipeline)
		return err
	}
	rule, err := parseRule(spec.Schedule, spec.TimeZone)
	if err != nil {
		return err
	}
	now, err := s.now(ctx)
	if err != nil {
		return err
	}
	due, replanBefore := plan(rule, now, now)
	_, err = s.db.Exec(ctx, `
		INSERT INTO schedules AS s SELECT id, $2, $3, nullif($4, ''), $5, $6 FROM pipelines WHERE name = $1
		ON CONFLICT (pipeline_id) DO UPDATE SET rule = $2, time_zone = $3, follows = excluded.follows, due_at = $5, replan_before = $6
		WHERE (s.rule, s.time_zone) <> ($2, $3)`, pipeline, storable(spec.Schedule), spec.TimeZone, storable(rule.After), due, replanBefore)
	return err
}

// wakeFollowers makes due the pipelines that run after this one.
func (s *Store) wakeFollowers(ctx context.Context, pipeline string) error {
	now, err := s.now(ctx)
	if err == nil {
		_, err = s.db.Exec(ctx, `UPDATE schedules SET due_at = coalesce(due_at, $2) WHERE follows = $1`, pipeline, now)
	}
	return err
}

// withSystems joins a pipeline p to its connections, and bothBlackouts lists their windows.
const (
	withSystems   = ` JOIN connections f ON f.name = p.from_connection JOIN connections t ON t.name = p.to_connection `
	bothBlackouts = `f.blackouts || t.blackouts`
)

// attention is a schedule that is due, or that a clock set back has left too far ahead.
type attention struct {
	pipeline, rule, zone string
	dueAt                time.Time
	due                  bool
}

// needingAttention lists them for one pipeline, or for all if its name is empty.
func (s *Store) needingAttention(ctx context.Context, pipeline string, now time.Time) (found []attention, err error) {
	rows, err := s.db.Query(ctx, `
		SELECT p.name, s.rule, s.time_zone, s.due_at, coalesce(s.replan_before <= $1, true), `+bothBlackouts+`
		FROM schedules s JOIN pipelines p ON p.id = s.pipeline_id`+withSystems+`
		WHERE $2 IN ('', p.name) AND (s.replan_before > $1
			OR (s.due_at <= $1 OR s.follows IS NOT NULL AND s.due_at IS NOT NULL)
				AND p.paused = '' AND f.paused = '' AND t.paused = ''
				AND NOT EXISTS (SELECT FROM runs WHERE pipeline_id = p.id AND `+isOpen+`))
		ORDER BY s.due_at, p.name`, now, pipeline)
	if err != nil {
		return nil, err
	}
	var a attention
	var windows []string
	calendars := schedule.Calendars{}
	_, err = pgx.ForEachRow(rows, []any{&a.pipeline, &a.rule, &a.zone, &a.dueAt, &a.due, &windows}, func() error {
		blackouts, err := calendars.Of(windows)
		if err == nil && (!a.due || !blackouts.Cover(now)) {
			found = append(found, a)
		}
		return err
	})
	return found, err
}

// DuePipelines names the pipelines for which [Store.Advance] has something to do.
func (s *Store) DuePipelines(ctx context.Context) (names []string, err error) {
	now, err := s.now(ctx)
	if err != nil {
		return nil, err
	}
	found, err := s.needingAttention(ctx, "", now)
	for _, a := range found {
		names = append(names, a.pipeline)
	}
	return names, err
}

// Advance moves a pipeline's schedule on if that is called for. If a run is due, start makes it in
// the same transaction, so that each due time gives one run however many processes find it.
func (s *Store) Advance(ctx context.Context, pipeline string, start func(tx *Store, rule schedule.Rule) error) error {
	return s.InTx(ctx, func(tx *Store) error {
		id, err := tx.lockPipeline(ctx, pipeline)
		if err != nil {
			return err
		}
		// An edit of the schedule, or the success of the pipeline it follows, waits for this.
		if _, err := tx.db.Exec(ctx, `SELECT FROM schedules WHERE pipeline_id = $1 FOR UPDATE`, id); err != nil {
			return err
		}
		now, err := tx.now(ctx)
		if err != nil {
			return err
		}
		found, err := tx.needingAttention(ctx, pipeline, now)
		if err != nil || len(found) == 0 {
			return err
		}
		a := found[0]
		rule, err := parseRule(a.rule, a.zone)
		if err != nil {
			return err
		}
		due, replanBefore := plan(rule, a.dueAt, now)
		_, err = tx.db.Exec(ctx, `UPDATE schedules SET due_at = $2, replan_before = $3 WHERE pipeline_id = $1`, id, due, replanBefore)
		if err != nil || !a.due {
			return err
		}
		return start(tx, rule)
	})
}
