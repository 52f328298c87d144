package store

import (
	"context"
	"fmt"
	"slices"
	"strings"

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

// searchPosition is an entry's place among the results.
type searchPosition struct {
	// Rest is false among the names that start with the text.
	Rest       bool   `json:"r,omitempty"`
	Name       string `json:"n"`
	Kind       string `json:"k"`
	Connection int64  `json:"c"`
}

type hit struct {
	entry    api.Entry
	position searchPosition
}

// Search finds the entries whose name or description holds every word of the text, in any case; *
// stands for any run of characters. Names that start with the text come first, and all by name.
func (s *Store) Search(ctx context.Context, query api.CatalogQuery) (api.Page[api.Entry], error) {
	after, err := decodeCursor[searchPosition](query.Cursor)
	if err != nil {
		return api.Page[api.Entry]{}, err
	}
	var scope conditions
	if query.Connection != "" {
		c, err := s.SealedConnection(ctx, query.Connection)
		if err != nil {
			return api.Page[api.Entry]{}, err
		}
		scope = scope.and(`connection_id = ?`, c.Version.ID)
	}
	if s.only != nil {
		// Only with the ids at hand can the planner tell a large catalogue from a small one.
		ids, err := list(ctx, s.db, scanValue[int64], `SELECT id FROM connections WHERE name = ANY($1)`, s.only)
		if err != nil {
			return api.Page[api.Entry]{}, err
		}
		scope = scope.and(`connection_id = ANY(?)`, ids)
	}
	if query.Kind != "" {
		scope = scope.and(`kind = ?`, storable(query.Kind))
	}
	if query.Folder != "" {
		scope = scope.and(`folders IS NOT NULL AND folders @> ?`, []string{storable(query.Folder)})
	}
	words := strings.Fields(likePattern.Replace(fold(query.Text)))
	prefix := strings.Join(words, " ") + "%"

	var hits []hit
	if !after.Rest {
		if hits, err = s.searchPart(ctx, scope.and(`sort_name LIKE ?`, prefix), after, query.Size()+1); err != nil {
			return api.Page[api.Entry]{}, err
		}
		after = searchPosition{Rest: true}
	}
	if room := query.Size() + 1 - len(hits); room > 0 && len(words) > 0 {
		for _, word := range words {
			scope = scope.and(`search LIKE ?`, "%"+word+"%")
		}
		rest, err := s.searchPart(ctx, scope.and(`sort_name NOT LIKE ?`, prefix), after, room)
		if err != nil {
			return api.Page[api.Entry]{}, err
		}
		hits = append(hits, rest...)
	}
	found := pageOf(hits, query.Paging, func(last hit) string { return encodeCursor(last.position) })
	page := api.Page[api.Entry]{Items: make([]api.Entry, len(found.Items)), Next: found.Next}
	for i, hit := range found.Items {
		page.Items[i] = hit.entry
	}
	return page, nil
}

func (s *Store) searchPart(ctx context.Context, where conditions, after searchPosition, limit int) ([]hit, error) {
	if after.Name != "" {
		where = where.and(`sort_name >= ? AND (sort_name, name, kind, connection_id) > (?, ?, ?, ?)`,
			fold(after.Name), fold(after.Name), storable(after.Name), storable(after.Kind), after.Connection)
	}
	const order = ` ORDER BY sort_name, e.name, kind, connection_id`
	return list(ctx, s.db, func(row pgx.Row) (h hit, err error) {
		e := &h.entry
		err = row.Scan(&h.position.Connection, &e.Connection, &e.Kind, &e.Name, &e.Description, &e.Class, &e.Path)
		e.Object = e.Kind + ":" + e.Name
		h.position.Rest, h.position.Name, h.position.Kind = after.Rest, e.Name, e.Kind
		return h, err
	}, fmt.Sprintf(`SELECT c.id, c.name, kind, e.name, e.description, class, path
		FROM (SELECT sort_name, name, kind, connection_id FROM catalog_entries e WHERE true %s %s LIMIT %d) found
		JOIN catalog_entries e USING (sort_name, name, kind, connection_id) JOIN connections c ON c.id = connection_id %[2]s`,
		where.sql, order, limit), where.args...)
}

var likePattern = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`)

// fold is done here and not by Postgres, whose idea of case depends on the database's locale.
func fold(text string) string { return strings.ToLower(storable(text)) }

// conditions is the tail of a WHERE clause with its parameters.
type conditions struct {
	sql  string
	args []any
}

// and adds a condition in which each ? stands for the next argument.
func (c conditions) and(sql string, args ...any) conditions {
	for i := range args {
		sql = strings.Replace(sql, "?", fmt.Sprintf("$%d", len(c.args)+i+1), 1)
	}
	return conditions{c.sql + " AND " + sql, slices.Concat(c.args, args)}
}
