package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

// lostShownFor is how long a process that fell silent stays on the list.
const lostShownFor = 24 * time.Hour

// Presence is what a process says of itself.
type Presence struct {
	// Instance is random, and differs after a restart.
	Instance            string
	Name, Role, Version string
	Slots               int
	// URL is where people reach the console, if the process knows.
	URL       string
	StartedAt time.Time
}

// ReportPresence records a heartbeat, after which the process counts as alive for the given time.
func (s *Store) ReportPresence(ctx context.Context, p Presence, holds time.Duration) error {
	_, err := s.db.Exec(ctx, `
		INSERT INTO processes (instance, name, role, version, slots, url, started_at, seen_at, expires_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, now(), now() + $8::interval)
		ON CONFLICT (instance) DO UPDATE SET seen_at = excluded.seen_at, expires_at = excluded.expires_at`,
		p.Instance, storable(p.Name), p.Role, p.Version, p.Slots, p.URL, p.StartedAt, holds)
	return err
}

// EndPresence removes a process that stops in good order.
func (s *Store) EndPresence(ctx context.Context, instance string) error {
	_, err := s.db.Exec(ctx, `DELETE FROM processes WHERE instance = $1`, instance)
	return err
}

// ConsoleURL returns the address given by the process that started last, or nothing if none gave one.
func (s *Store) ConsoleURL(ctx context.Context) (string, error) {
	return scanValue[string](s.db.QueryRow(ctx,
		`SELECT coalesce((SELECT url FROM processes WHERE url <> '' ORDER BY expires_at > now() DESC, started_at DESC LIMIT 1), '')`))
}

// Workers lists the processes, the living first, with the state of the queue.
func (s *Store) Workers(ctx context.Context) (w api.Workers, err error) {
	w.Processes, err = list(ctx, s.db, func(row pgx.Row) (p api.Process, err error) {
		p.Runs = []api.ProcessRun{}
		err = row.Scan(&p.Name, &p.Role, &p.Version, &p.Slots, &p.StartedAt, &p.SeenAt, &p.Lost)
		return p, err
	}, `SELECT name, role, version, slots, started_at, seen_at, expires_at < now() AS lost FROM processes
		WHERE seen_at > now() - $1::interval ORDER BY lost, name, started_at DESC`, lostShownFor)
	if err != nil {
		return w, err
	}
	rows, err := s.db.Query(ctx, `SELECT r.id, p.name, r.worker FROM runs r JOIN pipelines p ON p.id = r.pipeline_id WHERE r.status = 'running' ORDER BY r.id`)
	if err != nil {
		return w, err
	}
	var run api.ProcessRun
	var worker string
	if _, err := pgx.ForEachRow(rows, []any{&run.ID, &run.Pipeline, &worker}, func() error {
		if i := slices.IndexFunc(w.Processes, func(p api.Process) bool { return p.Name == worker && p.Slots > 0 }); i >= 0 {
			w.Processes[i].Runs = append(w.Processes[i].Runs, run)
		}
		return nil
	}); err != nil {
		return w, err
	}
	// A queued run has a job exactly while nothing but a slot is missing.
	q := &w.Queue
	err = s.db.QueryRow(ctx, `
		SELECT count(*) FILTER (WHERE r.status = 'running'), count(j.id), count(*) FILTER (WHERE r.status = 'queued' AND j.id IS NULL), min(j.created_at)
		FROM runs r LEFT JOIN river_job j ON j.id = r.job_id AND r.status = 'queued' AND j.state IN ('available', 'running')
		WHERE r.`+isOpen).Scan(&q.Running, &q.Ready, &q.Held, &q.ReadySince)
	return w, err
}

// ClaimReporting is called for each scrape, and says whether this process is the one that reports the
// figures from the database. It stays so while it lives and is scraped again within the given time.
func (s *Store) ClaimReporting(ctx context.Context, instance string, holds time.Duration) (bool, error) {
	tag, err := s.db.Exec(ctx, `
		INSERT INTO metrics_reporter AS m (instance, scraped_at) VALUES ($1, now())
		ON CONFLICT (only_row) DO UPDATE SET instance = $1, scraped_at = now()
		WHERE m.instance = $1 OR m.scraped_at < now() - $2::interval
			OR NOT EXISTS (SELECT FROM processes p WHERE p.instance = m.instance AND p.expires_at > now())`, instance, holds)
	return tag.RowsAffected() > 0, err
}
