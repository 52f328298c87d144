package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

const tokenColumns = `id, name, created_by, created_at, expires_at, last_used_at, access`

func scanToken(row pgx.Row) (t api.Token, err error) {
	err = row.Scan(&t.ID, &t.Name, &t.CreatedBy, &t.CreatedAt, &t.ExpiresAt, &t.LastUsedAt, &t.Access)
	return t, err
}

// Tokens lists the tokens that have not been revoked, the oldest first.
func (s *Store) Tokens(ctx context.Context, paging api.Paging) (api.Page[api.Token], error) {
	after, err := parseIDCursor(paging.Cursor, 0)
	if err != nil {
		return api.Page[api.Token]{}, err
	}
	items, err := list(ctx, s.db, scanToken,
		`SELECT `+tokenColumns+` FROM tokens WHERE revoked_at IS NULL AND id > $1 AND `+tokenWithin("$3")+` ORDER BY id LIMIT $2`,
		after, paging.Size()+1, s.only)
	return pageOf(items, paging, func(t api.Token) string { return idCursor(t.ID) }), err
}

// AddToken stores the hash of a token that is valid for input.Days, but no longer than the token of
// its maker, if that is named.
func (s *Store) AddToken(ctx context.Context, input api.TokenInput, hash []byte, maker Actor) (api.Token, error) {
	return scanToken(s.db.QueryRow(ctx, `
		INSERT INTO tokens (name, hash, created_by, access, expires_at)
		VALUES ($1, $2, $3, $4, least(now() + make_interval(days => $5), (SELECT expires_at FROM tokens WHERE id = $6)))
		RETURNING `+tokenColumns, input.Name, hash, maker.Name, input.Access, input.Days, maker.Token))
}

// PresetToken stores a token without an end in place of the one preset before, and reports whether
// a person has revoked it.
func (s *Store) PresetToken(ctx context.Context, name string, hash []byte) (revoked bool, err error) {
	return scanValue[bool](s.db.QueryRow(ctx, `
		WITH replaced AS (DELETE FROM tokens WHERE preset AND hash <> $2 AND revoked_at IS NULL)
		INSERT INTO tokens (name, hash, preset, created_by, access) VALUES ($1, $2, true, 'spile', '{"role": "admin"}')
		ON CONFLICT (hash) DO UPDATE SET hash = excluded.hash RETURNING revoked_at IS NOT NULL`, name, hash))
}

// RevokeToken ends a token, and with it the sessions that it opened.
func (s *Store) RevokeToken(ctx context.Context, id int64) (api.Token, error) {
	token, err := scanToken(s.db.QueryRow(ctx,
		`UPDATE tokens SET revoked_at = now() WHERE id = $1 AND revoked_at IS NULL AND `+tokenWithin("$2")+` RETURNING `+tokenColumns, id, s.only))
	return token, orMissing(err, "token", id)
}

// HasUsableToken reports whether an admin can get in.
func (s *Store) HasUsableToken(ctx context.Context) (bool, error) {
	return scanValue[bool](s.db.QueryRow(ctx, `SELECT EXISTS (SELECT FROM usable_tokens WHERE access->>'role' = 'admin')`))
}

// ForgetGrants takes the roles on a connection from all tokens, so that none passes to a later one of its name.
func (s *Store) ForgetGrants(ctx context.Context, connection string) error {
	_, err := s.db.Exec(ctx, `UPDATE tokens SET access = access #- ARRAY['connections', $1] WHERE access->'connections' ? $1`, connection)
	return err
}

// Holder is who holds a credential.
type Holder struct {
	Actor
	Access api.Access
	// Groups is nil unless an identity provider vouches for the holder. Their roles then follow from it.
	Groups []string
}

// UseToken returns who holds a usable token. It notes the use once a minute, to spare the writes.
func (s *Store) UseToken(ctx context.Context, hash []byte) (Holder, error) {
	return scanHolder(s.db.QueryRow(ctx, `
		WITH found AS (SELECT id, name, access FROM usable_tokens WHERE hash = $1), noted AS (
			UPDATE tokens t SET last_used_at = now() FROM found
			WHERE t.id = found.id AND coalesce(t.last_used_at < now() - interval '1 minute', true))
		SELECT name, id, access, NULL::text[] FROM found`, hash))
}

func scanHolder(row pgx.Row) (h Holder, err error) {
	err = row.Scan(&h.Name, &h.Token, &h.Access, &h.Groups)
	return h, orUnknown(err)
}

func orUnknown(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return notFound("there is no such credential")
	}
	return err
}
