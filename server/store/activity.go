package store

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

const (
	overviewDays     = 14
	overviewRuns     = 50
	overviewRecent   = 10
	overviewUpcoming = 5
)

// Activity returns the overview without its systems.
func (s *Store) Activity(ctx context.Context) (o api.Overview, err error) {
	if err = s.addStandings(ctx, &o); err != nil {
		return o, err
	}
	shown := specWithin("r.spec", "$2")
	if o.Active, err = list(ctx, s.db, scanRun, selectRuns+`WHERE `+isOpen+` AND `+shown+` ORDER BY r.status DESC, r.id LIMIT $1`, overviewRuns, s.only); err != nil {
		return o, err
	}
	if o.Failed, err = list(ctx, s.db, scanRun, `SELECT `+runColumns+lastRuns+`WHERE r.status = 'failed' AND `+shown+` ORDER BY r.id DESC LIMIT $1`, overviewRuns, s.only); err != nil {
		return o, err
	}
	recent, err := s.Runs(ctx, api.RunQuery{Paging: api.Paging{Limit: overviewRecent}})
	if err != nil {
		return o, err
	}
	o.Recent = recent.Items
	sums, args := `run_days`, []any{overviewDays}
	if s.only != nil {
		// The stored sums are of all connections.
		sums, args = `(
			SELECT (ended_at AT TIME ZONE 'UTC')::date AS day, sum((receipt->>'written')::bigint) FILTER (WHERE status = 'succeeded' OR committed)::bigint AS rows,
				count(*) FILTER (WHERE status = 'succeeded') AS succeeded, count(*) FILTER (WHERE status = 'failed') AS failed
			FROM runs r WHERE ended_at > now() - make_interval(days => $1) AND NOT `+isDry+` AND `+shown+` GROUP BY 1) own`, append(args, s.only)
	}
	o.Days, err = list(ctx, s.db, func(row pgx.Row) (day api.Day, err error) {
		err = row.Scan(&day.Start, &day.Rows, &day.Succeeded, &day.Failed)
		return day, err
	}, `SELECT day, coalesce(rows, 0), coalesce(succeeded, 0), coalesce(failed, 0)
		FROM (SELECT `+today+` - age AS day FROM generate_series(0, $1::int - 1) age) days LEFT JOIN `+sums+` USING (day)
		ORDER BY day`, args...)
	return o, err
}

func (s *Store) addStandings(ctx context.Context, o *api.Overview) error {
	all, err := s.standings(ctx, nil)
	o.Pipelines, o.Watch, o.Upcoming = int64(len(all)), []api.PipelineStanding{}, []api.PipelineStanding{}
	for _, p := range all {
		if p.Health == api.Fresh {
			o.Fresh++
		}
		if p.Health == api.Late || p.Expiring {
			o.Watch = append(o.Watch, p)
		} else if p.NextRunAt != nil && p.Health != api.Failing {
			o.Upcoming = append(o.Upcoming, p)
		}
	}
	slices.SortStableFunc(o.Upcoming, func(a, b api.PipelineStanding) int { return a.NextRunAt.Compare(*b.NextRunAt) })
	o.Upcoming = o.Upcoming[:min(len(o.Upcoming), overviewUpcoming)]
	return err
}

const today = `(now() AT TIME ZONE 'UTC')::date`

func (s *Store) countEnding(ctx context.Context, run api.Run, outcome Outcome) error {
	var rows int64
	if outcome.Commit != nil && outcome.Status == api.RunSucceeded {
		rows = outcome.Commit.Receipt.Written
	} else if run.Committed {
		rows = run.Receipt.Written
	}
	_, err := s.db.Exec(ctx, `
		INSERT INTO run_days AS d VALUES (`+today+`, $1, ($2 = 'succeeded')::int, ($2 = 'failed')::int)
		ON CONFLICT (day) DO UPDATE
		SET rows = d.rows + excluded.rows, succeeded = d.succeeded + excluded.succeeded, failed = d.failed + excluded.failed`,
		rows, string(outcome.Status))
	return err
}
