package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

const selectCatalogs = `
	SELECT c.name, c.paused = '' AND (s.due_at <= now() OR s.busy_until IS NOT NULL), s.refreshed_at,
		coalesce(s.failure, (SELECT failure FROM catalog_kinds WHERE connection_id = c.id AND failure IS NOT NULL ORDER BY position LIMIT 1)),
		(SELECT coalesce(json_agg(json_build_object('kind', kind, 'title', title, 'count', count) ORDER BY position), '[]')
			FROM catalog_kinds WHERE connection_id = c.id)
	FROM connections c JOIN catalogs s ON s.connection_id = c.id `

func scanCatalog(row pgx.Row) (c api.Catalog, err error) {
	err = row.Scan(&c.Connection, &c.Refreshing, &c.RefreshedAt, &c.Failure, &c.Counts)
	return c, err
}

// Catalog returns the state of a connection's index.
func (s *Store) Catalog(ctx context.Context, connection string) (api.Catalog, error) {
	catalog, err := scanCatalog(s.db.QueryRow(ctx, selectCatalogs+`WHERE c.name = $1`, storable(connection)))
	return catalog, orMissing(err, "connection", connection)
}

// Catalogs returns the state of every connection's index, by name.
func (s *Store) Catalogs(ctx context.Context) ([]api.Catalog, error) {
	return list(ctx, s.db, scanCatalog, selectCatalogs+`WHERE $1::text[] IS NULL OR c.name = ANY($1) ORDER BY c.name`, s.only)
}

// Folders returns every folder that holds objects of a kind, or of any kind if that is empty.
func (s *Store) Folders(ctx context.Context, connection, kind string) ([]api.Folder, error) {
	c, err := s.SealedConnection(ctx, connection)
	if err != nil {
		return nil, err
	}
	return list(ctx, s.db, func(row pgx.Row) (f api.Folder, err error) {
		err = row.Scan(&f.Name, &f.Description, &f.Parent, &f.Count)
		return f, err
	}, `SELECT name, max(description), max(parent), sum(count)::bigint FROM catalog_folders
		WHERE connection_id = $1 AND $2 IN ('', kind) GROUP BY name ORDER BY name`, c.Version.ID, storable(kind))
}
