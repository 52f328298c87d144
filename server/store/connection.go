package store

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

// Secrets holds a connection's password, under [api.PasswordSecret], and its secret options.
type Secrets map[string]string

// Settings joins a connection and its secrets into what opens it.
func (s Secrets) Settings(c api.Connection) connector.Settings {
	options := api.Options{}
	maps.Copy(options, c.Options)
	maps.Copy(options, s)
	delete(options, api.PasswordSecret)
	return connector.Settings{Name: c.Name, URL: c.URL, Password: s[api.PasswordSecret], Options: options, Masking: c.Masking}
}

// Version identifies one state of a connection. A change or a resume starts the next.
type Version struct{ ID, Generation int64 }

// SealedConnection is a connection with its encrypted secrets, read at one moment.
type SealedConnection struct {
	api.Connection
	Version Version
	sealed  []byte
	key     Key
}

// Open decrypts the secrets.
func (c SealedConnection) Open() (Secrets, error) { return c.key.open(c.sealed, c.Name, c.URL) }

const connectionColumns = `name, description, system, url, options, blackouts, masking, secret_names, paused, revision, created_at, updated_at`

func connectionFields(c *api.Connection) []any {
	return []any{&c.Name, &c.Description, &c.System, &c.URL, &c.Options, &c.Blackouts, &c.Masking, &c.Secrets, &c.Paused, &c.Revision, &c.CreatedAt, &c.UpdatedAt}
}

func scanConnection(row pgx.Row) (c api.Connection, err error) {
	err = row.Scan(connectionFields(&c)...)
	return c, err
}

// Connection returns one connection.
func (s *Store) Connection(ctx context.Context, name string) (api.Connection, error) {
	c, err := s.SealedConnection(ctx, name)
	return c.Connection, err
}

// SealedConnection returns one connection with its secrets.
func (s *Store) SealedConnection(ctx context.Context, name string) (SealedConnection, error) {
	c := SealedConnection{key: s.key}
	err := s.db.QueryRow(ctx, `SELECT `+connectionColumns+`, id, generation, secrets FROM connections WHERE name = $1`, storable(name)).
		Scan(append(connectionFields(&c.Connection), &c.Version.ID, &c.Version.Generation, &c.sealed)...)
	return c, orMissing(err, "connection", name)
}

// ConnectionVersions returns the present version of every connection.
func (s *Store) ConnectionVersions(ctx context.Context) ([]Version, error) {
	return list(ctx, s.db, func(row pgx.Row) (v Version, err error) {
		err = row.Scan(&v.ID, &v.Generation)
		return v, err
	}, `SELECT id, generation FROM connections`)
}

// Connections lists connections by name.
func (s *Store) Connections(ctx context.Context, paging api.Paging) (api.Page[api.Connection], error) {
	after, err := decodeCursor[string](paging.Cursor)
	if err != nil {
		return api.Page[api.Connection]{}, err
	}
	items, err := list(ctx, s.db, scanConnection,
		`SELECT `+connectionColumns+` FROM connections WHERE name > $1 AND ($3::text[] IS NULL OR name = ANY($3)) ORDER BY name LIMIT $2`,
		storable(after), paging.Size()+1, s.only)
	return pageOf(items, paging, func(c api.Connection) string { return encodeCursor(c.Name) }), err
}

// SaveConnection stores c's name, description, system, URL, options, blackouts and masking rules, with exactly these secrets.
// With revision 0 it must be new; otherwise the stored one must still have that revision. Saving
// leaves a pause in place, and makes the catalogue due for a refresh.
func (s *Store) SaveConnection(ctx context.Context, c api.Connection, secrets Secrets) (saved api.Connection, err error) {
	err = s.InTx(ctx, func(tx *Store) (err error) {
		saved, err = tx.saveConnection(ctx, c, secrets)
		return err
	})
	return saved, err
}

func (s *Store) saveConnection(ctx context.Context, c api.Connection, secrets Secrets) (saved api.Connection, err error) {
	sealed, err := s.sealSecrets(ctx, secrets, c.Name, c.URL)
	if err != nil {
		return saved, err
	}
	change := `INSERT INTO connections (name, description, system, url, options, secret_names, secrets, blackouts, masking)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING`
	args := []any{c.Name, storable(c.Description), c.System, c.URL, c.Options, slices.Sorted(maps.Keys(secrets)), sealed, c.Blackouts, c.Masking}
	if c.Revision != 0 {
		change = `UPDATE connections SET description = $2, system = $3, url = $4, options = $5, secret_names = $6, secrets = $7, blackouts = $8, masking = $9,
			revision = revision + 1, generation = generation + 1, updated_at = now() WHERE name = $1 AND revision = $10`
		args = append(args, c.Revision)
	}
	saved, err = scanConnection(s.db.QueryRow(ctx, `
		WITH saved AS (`+change+` RETURNING *), due AS (
			INSERT INTO catalogs (connection_id) SELECT id FROM saved
			ON CONFLICT (connection_id) DO UPDATE SET due_at = now(), turn = catalogs.turn + 1, busy_until = NULL)
		SELECT `+connectionColumns+` FROM saved`, args...))
	if errors.Is(err, pgx.ErrNoRows) {
		if _, err := s.Connection(ctx, c.Name); err != nil {
			return saved, err
		}
		return saved, editConflict("connection", c.Name, c.Revision)
	}
	return saved, err
}

func editConflict(entity, name string, revision int64) error {
	if revision == 0 {
		return conflict("%s %s exists already", entity, name)
	}
	return conflict("%s %s has changed since revision %d; load it again and repeat the change", entity, name, revision)
}

// DeleteConnection removes a connection and its catalogue, unless a pipeline uses it.
func (s *Store) DeleteConnection(ctx context.Context, name string) error {
	return s.InTx(ctx, func(tx *Store) error {
		id, err := scanValue[int64](tx.db.QueryRow(ctx, `SELECT id FROM connections WHERE name = $1 FOR UPDATE`, storable(name)))
		if err != nil {
			return orMissing(err, "connection", name)
		}
		users, err := list(ctx, tx.db, scanValue[string],
			`SELECT name FROM pipelines WHERE $1 IN (from_connection, to_connection) ORDER BY name LIMIT 5`, name)
		if err == nil && len(users) == 0 {
			users, err = tx.actingOn(ctx, name)
		}
		if err != nil {
			return err
		}
		if len(users) > 0 {
			return conflict("connection %s is used by pipelines, such as %s; change or delete them first", name, strings.Join(users, ", "))
		}
		if _, err := tx.db.Exec(ctx, `DELETE FROM connections WHERE id = $1`, id); err != nil {
			return err
		}
		_, err = tx.db.Exec(ctx, `DELETE FROM catalog_entries WHERE connection_id = $1`, id)
		return err
	})
}

// PauseConnection stops all use of a connection. It does nothing if that version has been replaced,
// since what was wrong with it may have been put right.
func (s *Store) PauseConnection(ctx context.Context, version Version, reason string) error {
	_, err := s.db.Exec(ctx, `UPDATE connections SET paused = $3 WHERE id = $1 AND generation = $2 AND paused = ''`,
		version.ID, version.Generation, storable(reason))
	return err
}

// ResumeConnection lifts a pause, and makes the catalogue due for a refresh.
func (s *Store) ResumeConnection(ctx context.Context, name string) error {
	_, err := s.db.Exec(ctx, `
		WITH resumed AS (UPDATE connections SET paused = '', generation = generation + 1 WHERE name = $1 AND paused <> '' RETURNING id)
		UPDATE catalogs SET due_at = now() FROM resumed WHERE connection_id = resumed.id`, storable(name))
	if err == nil {
		_, err = s.Connection(ctx, name)
	}
	return err
}
