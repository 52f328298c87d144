package store

import (
	"context"
	"time"
)

// AddSignInCode stores the hash of a one-time code, and clears away those that have expired.
func (s *Store) AddSignInCode(ctx context.Context, hash []byte, person string, life time.Duration) error {
	_, err := s.db.Exec(ctx, `
		WITH expired AS (DELETE FROM sign_in_codes WHERE expires_at < now())
		INSERT INTO sign_in_codes (hash, person, expires_at) VALUES ($1, $2, now() + $3::interval)`, hash, person, life)
	return err
}

// TakeSignInCode uses a code up, and returns the admin whom it signs in.
func (s *Store) TakeSignInCode(ctx context.Context, hash []byte) (Holder, error) {
	return scanHolder(s.db.QueryRow(ctx, `
		DELETE FROM sign_in_codes WHERE hash = $1 AND expires_at > now()
		RETURNING person, NULL::bigint, '{"role": "admin"}'::jsonb, NULL::text[]`, hash))
}

// OpenSession stores the hash of a session's cookie, and clears away sessions that have expired.
func (s *Store) OpenSession(ctx context.Context, hash []byte, holder Holder, life time.Duration) error {
	_, err := s.db.Exec(ctx, `
		WITH expired AS (DELETE FROM sessions WHERE expires_at < now())
		INSERT INTO sessions (hash, person, token_id, access, groups, expires_at) VALUES ($1, $2, $3, $4, $5, now() + $6::interval)`,
		hash, holder.Name, holder.Token, holder.Access, holder.Groups, life)
	return err
}

// UseSession returns who holds a session that has neither expired nor been idle for too long. If the
// person is active it notes that, but only once a minute or so, to spare the writes.
func (s *Store) UseSession(ctx context.Context, hash []byte, idle time.Duration, active bool) (Holder, error) {
	return scanHolder(s.db.QueryRow(ctx, `
		WITH found AS (
			SELECT s.hash, person, token_id, coalesce(t.access, s.access) AS access, groups
			FROM sessions s LEFT JOIN usable_tokens t ON t.id = token_id
			WHERE s.hash = $1 AND expires_at > now() AND seen_at > now() - $2::interval AND (token_id IS NULL OR t.id IS NOT NULL)
		), noted AS (
			UPDATE sessions s SET seen_at = now() FROM found
			WHERE $3 AND s.hash = found.hash AND s.seen_at < now() - least(interval '1 minute', $2::interval / 10))
		SELECT person, token_id, access, groups FROM found`, hash, idle, active))
}

// CloseSession ends a session, and returns whose it was.
func (s *Store) CloseSession(ctx context.Context, hash []byte) (Holder, error) {
	return scanHolder(s.db.QueryRow(ctx, `DELETE FROM sessions WHERE hash = $1 RETURNING person, token_id, access, groups`, hash))
}
