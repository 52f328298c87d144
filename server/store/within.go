package store

// Within returns the store with its lists, searches and counts narrowed to what lies wholly on these
// connections. Nil narrows nothing, and an empty list leaves nothing.
func (s *Store) Within(connections []string) *Store {
	narrowed := *s
	narrowed.only = connections
	return &narrowed
}

// liesWithin is the condition that a parameter lists all [api.PipelineSpec.Connections] of a pipeline or run.
func liesWithin(table, parameter string) string {
	return `(` + parameter + `::text[] IS NULL OR ` + table + `.connections <@ ` + parameter + `)`
}

// newestRunsWithin selects the ids of the newest $1 runs before $2 that lie within $3 and have a status in $4.
// It steps through the index from one set of connections to the next, and takes a page from each that is allowed.
const newestRunsWithin = `
	WITH RECURSIVE used (connections) AS (
		(SELECT connections FROM runs ORDER BY 1 LIMIT 1) UNION ALL
		SELECT (SELECT connections FROM runs WHERE connections > used.connections ORDER BY 1 LIMIT 1) FROM used WHERE connections IS NOT NULL)
	SELECT id FROM used, unnest($4::text[]) wanted, LATERAL (
		SELECT id FROM runs WHERE connections = used.connections AND status = wanted AND id + 0 < $2 ORDER BY id + 0 DESC LIMIT $1) page
	WHERE used.connections <@ $3 ORDER BY id DESC LIMIT $1`

// tokenWithin is the condition that a token has roles on a parameter's connections, and on no others.
func tokenWithin(parameter string) string {
	return `(` + parameter + `::text[] IS NULL OR NOT access ? 'role' AND access->'connections' <> '{}' AND (access->'connections') - ` + parameter + `::text[] = '{}')`
}
