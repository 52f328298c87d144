package snowflake

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/schema"
)

// Kind is the sink for a [System].
var Kind = connector.SinkKind{
	System: System.Name, Kind: "table", Title: "Tables",
	Writes: []connector.WriteMode{connector.Replace, connector.Append, connector.Merge},
	Check: func(target connector.Target) error {
		_, err := tableOf("", target.Object.Name)
		return err
	},
	New: func(system connector.System) connector.Sink { return system.(*account) },
}

const (
	// ownPrefix starts the names of Spile's own tables and stages.
	ownPrefix        = "_SPILE_"
	checkpointPrefix = ownPrefix + "CHECKPOINT_"
	maxNameLength    = 255 - len(checkpointPrefix)
)

var (
	dialect = schema.Snowflake
	quote   = dialect.Quote

	bareName   = regexp.MustCompile(`^[^."\pC]+$`)
	quotedName = regexp.MustCompile(`^"((?:[^"\pC]|"")+)"$`)
)

// tableOf returns a table's exact name. As in Snowflake's SQL, one without quotes is in upper case.
func tableOf(prefix, text string) (string, error) {
	name := prefix + strings.ToUpper(text)
	if parts := quotedName.FindStringSubmatch(text); parts != nil {
		name = prefix + strings.ReplaceAll(parts[1], `""`, `"`)
	} else if text == "" || !bareName.MatchString(name) {
		return "", connector.Invalid("%q is not a table: write its name alone, since the connection names the schema, and in double quotes if it holds a dot", prefix+text)
	}
	switch {
	case utf8.RuneCountInString(name) > maxNameLength:
		return "", connector.Invalid("a table's name can have %d characters at most", maxNameLength)
	case strings.HasPrefix(name, ownPrefix):
		return "", connector.Invalid("names that start with %s are kept for Spile's own tables", ownPrefix)
	}
	return name, nil
}
