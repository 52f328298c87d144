package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

// NamedVersion is the present version of a connection, with its name.
type NamedVersion struct {
	Name string
	Version
}

// VersionsOf lists the connections to one kind of system, the oldest first.
func (s *Store) VersionsOf(ctx context.Context, system string) ([]NamedVersion, error) {
	return list(ctx, s.db, func(row pgx.Row) (v NamedVersion, err error) {
		err = row.Scan(&v.Name, &v.ID, &v.Generation)
		return v, err
	}, `SELECT name, id, generation FROM connections WHERE system = $1 ORDER BY id`, system)
}

// ReportRegistrations replaces all that one instance of a process has reported. It holds for the given time.
func (s *Store) ReportRegistrations(ctx context.Context, instance string, states map[Version]api.RegisteredProcess, holds time.Duration) error {
	return s.InTx(ctx, func(tx *Store) error {
		if _, err := tx.db.Exec(ctx, `DELETE FROM registrations WHERE (connection_id, instance) IN (
			SELECT connection_id, instance FROM registrations WHERE instance = $1 OR expires_at < now() - interval '1 hour' FOR UPDATE SKIP LOCKED)`, instance); err != nil {
			return err
		}
		for version, state := range states {
			if _, err := tx.db.Exec(ctx, `
				INSERT INTO registrations SELECT id, $2, $3, $4, $5, $6, now() + $7 FROM connections WHERE id = $1 FOR KEY SHARE
				ON CONFLICT DO NOTHING`,
				version.ID, instance, storable(state.Process), version.Generation, storable(state.Problem), state.Since, holds); err != nil {
				return err
			}
		}
		return nil
	})
}

// Registrations returns what the living processes report of a connection's present version.
func (s *Store) Registrations(ctx context.Context, connection string) ([]api.RegisteredProcess, error) {
	return list(ctx, s.db, func(row pgx.Row) (p api.RegisteredProcess, err error) {
		err = row.Scan(&p.Process, &p.Problem, &p.Since)
		return p, err
	}, `SELECT r.process, r.problem, r.since FROM registrations r JOIN connections c ON (c.id, c.generation) = (r.connection_id, r.generation)
		WHERE c.name = $1 AND r.expires_at > now() ORDER BY r.process, r.instance`, storable(connection))
}
