package postgres

import (
	"regexp"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/schema"
)

// Kind is the sink for a [System].
var Kind = connector.SinkKind{
	System: System.Name, Kind: "table", Title: "Tables",
	Writes: []connector.WriteMode{connector.Replace, connector.Append, connector.Merge},
	Check: func(target connector.Target) error {
		_, err := parseTableName(target.Object.Name)
		return err
	},
	New: func(system connector.System) connector.Sink { return sink{system.(*Database)} },
}

const (
	maxNameBytes = 63
	// ownPrefix starts the names of Spile's own tables and indexes.
	ownPrefix = "_spile_"
)

var (
	dialect = schema.Postgres
	quote   = dialect.Quote
)

// tableName is a table's exact name. An empty schema is the user's default.
type tableName struct{ schema, name string }

const namePart = `("(?:[^"\pC]|"")+"|[^."\pC]+)`

var namePattern = regexp.MustCompile(`^(?:` + namePart + `\.)?` + namePart + `$`)

func parseTableName(text string) (tableName, error) {
	parts := namePattern.FindStringSubmatch(text)
	if parts == nil {
		return tableName{}, connector.Invalid("%q is not a table: write name or schema.name, with double quotes around a part that holds a dot", text)
	}
	table := tableName{unquote(parts[1]), unquote(parts[2])}
	switch {
	case len(table.schema) > maxNameBytes || len(table.name) > maxNameBytes:
		return tableName{}, connector.Invalid("%q is too long: PostgreSQL would cut a name after %d bytes", text, maxNameBytes)
	case strings.HasPrefix(table.name, ownPrefix):
		return tableName{}, connector.Invalid("names that start with %s are kept for Spile's own tables", ownPrefix)
	}
	return table, nil
}

func unquote(part string) string {
	if !strings.HasPrefix(part, `"`) {
		return part
	}
	return strings.ReplaceAll(part[1:len(part)-1], `""`, `"`)
}

// String returns the name as SQL.
func (t tableName) String() string { return quote(t.schema) + "." + quote(t.name) }

// beside returns another name in the same schema.
func (t tableName) beside(name string) tableName { return tableName{t.schema, name} }
