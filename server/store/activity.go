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
	standings, err := s.standings(ctx, nil)
	if err != nil {
		return o, err
	}
	failed := addStandings(&o, standings)
	shown := liesWithin("r", "$2")
	if o.Active, err = list(ctx, s.db, scanRun, selectRuns+`WHERE `+isOpen+` AND `+shown+` ORDER BY r.status DESC, r.id LIMIT $1`, overviewRuns, s.only); err != nil {
		return o, err
	}
	if o.Failed, err = list(ctx, s.db, scanRun, selectRuns+`WHERE r.id = ANY($3) AND `+shown+` ORDER BY r.id DESC LIMIT $1`, overviewRuns, s.only, failed); err != nil {
		return o, err
	}
	recent, err := s.Runs(ctx, api.RunQuery{Paging: api.Paging{Limit: overviewRecent}})
	if err != nil {
		return o, err
	}
	o.Recent = recent.Items
	o.Days, err = list(ctx, s.db, func(row pgx.Row) (day api.Day, err error) {
		err = row.Scan(&day.Start, &day.Rows, &day.Succeeded, &day.Failed)
		return day, err
	}, `SELECT day, coalesce(sum(rows), 0)::bigint, coalesce(sum(succeeded), 0)::bigint, coalesce(sum(failed), 0)::bigint
		FROM (SELECT `+today+` - age AS day FROM generate_series(0, $1::int - 1) age) days
		LEFT JOIN (SELECT * FROM run_days d WHERE day > `+today+` - $1::int AND (connections = '{}') = ($2::text[] IS NULL) AND `+liesWithin("d", "$2")+`) sums USING (day)
		GROUP BY day ORDER BY day`, overviewDays, s.only)
	return o, err
}

// addStandings returns the failed runs that no other has followed.
func addStandings(o *api.Overview, all []pipelineStanding) (failed []int64) {
	o.Pipelines, o.Watch, o.Upcoming = int64(len(all)), []api.PipelineStanding{}, []api.PipelineStanding{}
	for _, p := range all {
		if p.failedRun != 0 {
			failed = append(failed, p.failedRun)
		}
		if p.Health == api.Fresh {
			o.Fresh++
		}
		if p.Health == api.Late || p.Expiring {
			o.Watch = append(o.Watch, p.PipelineStanding)
		} else if p.NextRunAt != nil && p.Health != api.Failing {
			o.Upcoming = append(o.Upcoming, p.PipelineStanding)
		}
	}
	slices.SortStableFunc(o.Upcoming, func(a, b api.PipelineStanding) int { return a.NextRunAt.Compare(*b.NextRunAt) })
	o.Upcoming = o.Upcoming[:min(len(o.Upcoming), overviewUpcoming)]
	return failed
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
		INSERT INTO run_days AS d SELECT `+today+`, $1, ($2 = 'succeeded')::int, ($2 = 'failed')::int, connections
		FROM (SELECT connections FROM runs WHERE id = $3 AND connections IS NOT NULL UNION SELECT '{}') sets ORDER BY connections
		ON CONFLICT (day, connections) DO UPDATE
		SET rows = d.rows + excluded.rows, succeeded = d.succeeded + excluded.succeeded, failed = d.failed + excluded.failed`,
		rows, string(outcome.Status), run.ID)
	return err
}
