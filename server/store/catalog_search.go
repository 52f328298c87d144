package store

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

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
	words := wordPatterns(query.Text)
	prefix := strings.Join(words, " ") + "%"
	// A folder has an index of its own, and is not in that of the names.
	byWords := s.searchWords
	if query.Folder != "" {
		byWords = s.searchByIndex
	}

	var hits []hit
	if !after.Rest {
		part := searchPart{scope.and(`sort_name LIKE ?`, prefix), query.Text, after, query.Size() + 1}
		if strings.HasPrefix(prefix, "%") && len(words) > 0 {
			hits, err = byWords(ctx, part)
		} else {
			hits, err = s.hits(ctx, part, `catalog_entries`, nameOrder)
		}
		if err != nil {
			return api.Page[api.Entry]{}, err
		}
		after = searchPosition{Rest: true}
	}
	if room := query.Size() + 1 - len(hits); room > 0 && len(words) > 0 {
		rest, err := byWords(ctx, searchPart{scope.and(`sort_name NOT LIKE ?`, prefix), query.Text, after, room})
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

// searchPart asks for the entries after a position, either among the names that start with the text or among the rest.
type searchPart struct {
	where conditions
	text  string
	after searchPosition
	limit int
}

func (p searchPart) withWords() searchPart {
	for _, word := range wordPatterns(p.text) {
		p.where = p.where.and(`search LIKE ?`, "%"+word+"%")
	}
	return p
}

const (
	nameOrder = `sort_name, name, kind, connection_id`
	// nearEntries is how many a search passes in a few milliseconds.
	nearEntries = 20_000
)

// searchWords walks a short way along the names, which fills a page with a common word, and only then
// asks an index. Left to choose, the planner takes matches to be spread evenly, and walks all the way to those under Z.
func (s *Store) searchWords(ctx context.Context, part searchPart) ([]hit, error) {
	near := part.withWords()
	var ahead string
	if part.after.Name != "" {
		near.where.args = append(slices.Clip(near.where.args), fold(part.after.Name))
		ahead = fmt.Sprintf(`WHERE sort_name >= $%d`, len(near.where.args))
	}
	hits, err := s.hits(ctx, near, fmt.Sprintf(`(SELECT %s, search FROM catalog_entries %s ORDER BY %[1]s LIMIT %[3]d)`, nameOrder, ahead, nearEntries), nameOrder)
	if err != nil || len(hits) == part.limit {
		return hits, err
	}
	return s.searchByIndex(ctx, part)
}

var trigram = regexp.MustCompile(`[a-z0-9]{3}`)

// searchByIndex finds all matches and sorts them, since no index has the order that it asks for.
func (s *Store) searchByIndex(ctx context.Context, part searchPart) ([]hit, error) {
	part = part.withWords()
	if pairs := letterPairs(part.text); len(pairs) > 0 && !trigram.MatchString(fold(part.text)) {
		part.where = part.where.and(`letter_pairs(search) @> ?`, pairs)
	}
	return s.hits(ctx, part, `catalog_entries`, `sort_name || '', name, kind, connection_id`)
}

func letterPairs(text string) (pairs []string) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(fold(text), "*", " ")) {
		letters := []rune(word)
		for i := 1; i < len(letters); i++ {
			pairs = append(pairs, string(letters[i-1:i+1]))
		}
	}
	return pairs
}

func (s *Store) hits(ctx context.Context, part searchPart, source, order string) ([]hit, error) {
	where, after := part.where, part.after
	if after.Name != "" {
		where = where.and(`sort_name >= ? AND (sort_name, name, kind, connection_id) > (?, ?, ?, ?)`,
			fold(after.Name), fold(after.Name), storable(after.Name), storable(after.Kind), after.Connection)
	}
	return list(ctx, s.db, func(row pgx.Row) (h hit, err error) {
		e := &h.entry
		err = row.Scan(&h.position.Connection, &e.Connection, &e.Kind, &e.Name, &e.Description, &e.Class, &e.Path)
		e.Object = e.Kind + ":" + e.Name
		h.position.Rest, h.position.Name, h.position.Kind = after.Rest, e.Name, e.Kind
		return h, err
	}, fmt.Sprintf(`SELECT c.id, c.name, kind, e.name, e.description, class, path
		FROM (SELECT %s FROM %s e WHERE true %s ORDER BY %s LIMIT %d) found
		JOIN catalog_entries e USING (%[1]s) JOIN connections c ON c.id = connection_id ORDER BY sort_name, e.name, kind, connection_id`,
		nameOrder, source, where.sql, order, part.limit), where.args...)
}

func wordPatterns(text string) []string { return strings.Fields(likePattern.Replace(fold(text))) }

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
