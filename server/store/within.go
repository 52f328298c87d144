package store

// Within returns the store with its lists, searches and counts narrowed to what lies wholly on these
// connections. Nil narrows nothing, and an empty list leaves nothing.
func (s *Store) Within(connections []string) *Store {
	narrowed := *s
	narrowed.only = connections
	return &narrowed
}

// specWithin is the condition that a parameter lists all of [api.PipelineSpec.Connections].
func specWithin(spec, parameter string) string {
	return `(` + parameter + `::text[] IS NULL OR to_jsonb(` + parameter + `::text[]) @> jsonb_path_query_array(` + spec + `::jsonb, '$.*.connection'))`
}

// tokenWithin is the condition that a token has roles on a parameter's connections, and on no others.
func tokenWithin(parameter string) string {
	return `(` + parameter + `::text[] IS NULL OR NOT access ? 'role' AND access->'connections' <> '{}' AND (access->'connections') - ` + parameter + `::text[] = '{}')`
}
