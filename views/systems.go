package views

import (
	"cmp"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/views/ui"
)

// Systems is the connections with what their kinds can do.
type Systems struct {
	Kinds       api.Kinds
	Connections []api.Connection
}

func find[T any](items []T, matches func(T) bool) (found T) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return found
}

// SystemKind returns the kind of system with this name, or an empty one.
func SystemKind(kinds api.Kinds, name string) api.SystemKind {
	return find(kinds.Systems, func(kind api.SystemKind) bool { return kind.Name == name })
}

func (s Systems) kindOf(connection string) api.SystemKind {
	return SystemKind(s.Kinds, find(s.Connections, func(c api.Connection) bool { return c.Name == connection }).System)
}

// kindName is empty while an object's name is still being typed.
func kindName(object string) string {
	parsed, _ := connector.ParseObject(object)
	return parsed.Kind
}

// SourceOptions returns the options for reading an object.
func (s Systems) SourceOptions(from api.From) ui.OptionSet {
	source := find(s.kindOf(from.Connection).Sources, func(kind api.SourceKind) bool { return kind.Kind == kindName(from.Object) })
	return ui.OptionSet{Prefix: OptionPrefix, Declared: source.Options, Values: from.Options}
}

// Sinks returns the kinds of object that can be written through a connection.
func (s Systems) Sinks(connection string) []api.SinkKind { return s.kindOf(connection).Sinks }

// sink falls back to the connection's first kind, so that an empty form already shows its options.
func (s Systems) sink(to api.To) api.SinkKind {
	sinks := s.Sinks(to.Connection)
	if len(sinks) == 0 {
		return api.SinkKind{}
	}
	name := cmp.Or(kindName(to.Object), sinks[0].Kind)
	return find(sinks, func(kind api.SinkKind) bool { return kind.Kind == name })
}

// SinkOptions returns the options for writing an object.
func (s Systems) SinkOptions(to api.To) ui.OptionSet {
	return ui.OptionSet{Prefix: SinkOptionPrefix, Declared: s.sink(to).Options, Values: to.Options}
}

func (s Systems) names(can func(api.SystemKind) bool) (names []string) {
	for _, connection := range s.Connections {
		if can(SystemKind(s.Kinds, connection.System)) {
			names = append(names, connection.Name)
		}
	}
	return names
}

// Readable names the connections that have sources. Those to files come last, since every server has one.
func (s Systems) Readable() []string {
	return append(s.names(func(kind api.SystemKind) bool { return len(kind.Sources) > 0 && !takesUploads(kind) }), s.WithUploads()...)
}

// WithUploads names the connections that files can be uploaded to.
func (s Systems) WithUploads() []string { return s.names(takesUploads) }

func takesUploads(kind api.SystemKind) bool {
	return slices.ContainsFunc(kind.Sources, func(source api.SourceKind) bool { return source.Uploads })
}

// Listed names the connections that have a catalogue, the readable ones first.
func (s Systems) Listed() []string {
	return append(s.Readable(), s.names(func(kind api.SystemKind) bool { return len(kind.Sources) == 0 && kind.HasCatalog() })...)
}

// Writable names the connections that have destinations.
func (s Systems) Writable() []string {
	return s.names(func(kind api.SystemKind) bool { return len(kind.Sinks) > 0 })
}

// WithChains names the connections whose systems can have process chains and events.
func (s Systems) WithChains() []string { return s.names(hasChains) }

func hasChains(kind api.SystemKind) bool {
	return slices.ContainsFunc(kind.Sources, func(source api.SourceKind) bool { return source.Kind == connector.ChainKind })
}

func items(names []string) []ui.Item {
	found := make([]ui.Item, len(names))
	for i, name := range names {
		found[i].Value = name
	}
	return found
}

// sqlOption holds the statement of a database's query.
const sqlOption = "sql"

func takesSQL(options []api.Option) bool {
	return slices.ContainsFunc(options, func(option api.Option) bool { return option.Name == sqlOption })
}

// NewQueryURL leads to the page on which a query for a connection is written. It is empty if that takes no SQL.
func (s Systems) NewQueryURL(connection string) string {
	source := find(s.kindOf(connection).Sources, func(kind api.SourceKind) bool { return takesSQL(kind.Options) })
	if source.Kind == "" {
		return ""
	}
	return sourceURL(api.From{Connection: connection, Object: source.Kind + ":result"}, "")
}
