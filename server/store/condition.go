package store

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

// StallText starts the failure of a run that was ended for making no progress.
const StallText = "the run stalled"

// Totals counts a pipeline's runs that have ended, but for dry runs, and the rows that they committed.
type Totals struct {
	Succeeded, Failed, Cancelled int64
	Read, Written, Rejected      int64
}

// Condition is all that monitoring knows of a pipeline.
type Condition struct {
	ID string
	api.PipelineStanding
	Totals
	Paused bool
	// Stalled means that its last run was ended for making no progress, or has lost its worker and found no other.
	Stalled bool
	// Run is the run that failed or stalled, and Origin whose fault that, or the pause, is.
	Run    int64
	Origin string
	// SucceededAt and Took are of the last run that succeeded.
	SucceededAt *time.Time
	Took        time.Duration
}

// Conditions returns that of every pipeline, by name. Its cost does not grow with the number of runs.
func (s *Store) Conditions(ctx context.Context) ([]Condition, error) {
	standings, err := s.standings(ctx, nil)
	if err != nil {
		return nil, err
	}
	byName := make(map[string]api.Standing, len(standings))
	for _, p := range standings {
		byName[p.Name] = p.Standing
	}
	all, err := list(ctx, s.db, scanCondition, `
		SELECT p.id, p.name, p.paused <> '', p.paused_by, CASE WHEN l.expires_at < now() - $1::interval THEN l.run_id END, r.id, r.failure,
			ok.ended_at, coalesce(ok.ended_at - ok.started_at, '0'), coalesce(t.succeeded, 0), coalesce(t.failed, 0), coalesce(t.cancelled, 0),
			coalesce(t.read, 0), coalesce(t.written, 0), coalesce(t.rejected, 0)
		FROM pipelines p JOIN leases l ON l.pipeline_id = p.id LEFT JOIN pipeline_totals t ON t.pipeline_id = p.id
		LEFT JOIN LATERAL (SELECT started_at, ended_at FROM runs WHERE id = t.last_success LIMIT 1) ok ON true
		LEFT JOIN LATERAL (SELECT id, status, failure`+ownRuns+isDecided+newestRun+`) r ON r.status = 'failed'
		ORDER BY p.name`, lateAfter)
	for i := range all {
		all[i].Standing = byName[all[i].Name]
		// A run may have ended between the two queries, and the later one holds.
		if c := &all[i]; c.Health == api.Failing && c.Run == 0 {
			c.Health = ""
		}
	}
	return all, err
}

// isDecided narrows ownRuns to those that say whether the pipeline works.
const isDecided = `AND status IN ('succeeded', 'failed') AND options->>'resend' IS NULL`

func scanCondition(row pgx.Row) (c Condition, err error) {
	var pausedBy, failure *api.Failure
	var orphan, failed *int64
	err = row.Scan(&c.ID, &c.Name, &c.Paused, &pausedBy, &orphan, &failed, &failure, &c.SucceededAt, &c.Took,
		&c.Succeeded, &c.Failed, &c.Cancelled, &c.Read, &c.Written, &c.Rejected)
	c.Run = *cmp.Or(orphan, failed, new(int64))
	c.Origin = cmp.Or(pausedBy, failure, new(api.Failure)).Origin
	c.Stalled = failure != nil && strings.HasPrefix(failure.Detail, StallText)
	if orphan != nil {
		c.Stalled, c.Origin = true, "spile"
	}
	return c, err
}

// addToTotals counts a run that has just ended. The caller holds its pipeline's lock.
func (s *Store) addToTotals(ctx context.Context, run api.Run, status api.RunStatus, receipt *api.Receipt) error {
	if run.Options.DryRun {
		return nil
	}
	receipt = cmp.Or(receipt, run.Receipt, new(api.Receipt))
	var success *int64
	if status == api.RunSucceeded && run.Options.Resend == 0 {
		success = &run.ID
	}
	_, err := s.db.Exec(ctx, `
		INSERT INTO pipeline_totals AS t
		SELECT pipeline_id, ($2 = 'succeeded')::int, ($2 = 'failed')::int, ($2 = 'cancelled')::int, $3, $4, $5, $6 FROM runs WHERE id = $1
		ON CONFLICT (pipeline_id) DO UPDATE SET
			succeeded = t.succeeded + excluded.succeeded, failed = t.failed + excluded.failed, cancelled = t.cancelled + excluded.cancelled,
			read = t.read + $3, written = t.written + $4, rejected = t.rejected + $5, last_success = coalesce($6, t.last_success)`,
		run.ID, string(status), receipt.Read, receipt.Written, receipt.Rejected, success)
	return err
}

// ConnectionCondition says whether a connection is paused.
type ConnectionCondition struct {
	ID     int64
	Name   string
	Paused bool
}

// ConnectionConditions returns that of every connection.
func (s *Store) ConnectionConditions(ctx context.Context) ([]ConnectionCondition, error) {
	return list(ctx, s.db, func(row pgx.Row) (c ConnectionCondition, err error) {
		err = row.Scan(&c.ID, &c.Name, &c.Paused)
		return c, err
	}, `SELECT id, name, paused <> '' FROM connections ORDER BY name`)
}

// AllTokens returns the tokens that have not been revoked.
func (s *Store) AllTokens(ctx context.Context) ([]api.Token, error) {
	return api.All(func(paging api.Paging) (api.Page[api.Token], error) { return s.Tokens(ctx, paging) })
}
