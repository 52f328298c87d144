package service

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/schema"
)

// Kinds returns what this server can reach, read and write, with the options of each.
func (s *Service) Kinds(ctx context.Context) (api.Kinds, error) {
	if err := readKinds.somewhere(ctx); err != nil {
		return api.Kinds{}, err
	}
	return KindsOf(s.registry), nil
}

// KindsOf returns a registry's declarations as the API shows them.
func KindsOf(registry *connector.Registry) api.Kinds {
	var kinds api.Kinds
	for _, system := range registry.Systems {
		kinds.Systems = append(kinds.Systems, api.SystemKind{
			Name: system.Name, Title: system.Title, Schemes: system.Schemes, Example: system.Example,
			HasPassword: system.HasPassword, Options: declared(system.Options),
			Sources: sourcesOf(registry, system.Name), Sinks: sinksOf(registry, system.Name),
		})
	}
	for _, format := range schema.Formats {
		kinds.SchemaFormats = append(kinds.SchemaFormats, api.SchemaFormat{Name: format.Name, Title: format.Title})
	}
	return kinds
}

func sourcesOf(registry *connector.Registry, system string) []api.SourceKind {
	sources := []api.SourceKind{}
	for _, source := range registry.Sources {
		if source.System == system {
			sources = append(sources, api.SourceKind{Kind: source.Kind, Title: source.Title, Options: declared(source.Options), Uploads: source.Upload != nil})
		}
	}
	return sources
}

func sinksOf(registry *connector.Registry, system string) []api.SinkKind {
	sinks := []api.SinkKind{}
	for _, sink := range registry.Sinks {
		if sink.System != system {
			continue
		}
		readable := slices.ContainsFunc(registry.Sources, func(source connector.SourceKind) bool {
			return source.System == system && source.Kind == sink.Kind
		})
		kind := api.SinkKind{Kind: sink.Kind, Title: sink.Title, Listed: readable || sink.List != nil, Options: declared(sink.Options)}
		for _, mode := range sink.Writes {
			kind.Writes = append(kind.Writes, string(mode))
		}
		sinks = append(sinks, kind)
	}
	return sinks
}

func declared(options []connector.Option) []api.Option {
	shown := make([]api.Option, len(options))
	for i, o := range options {
		shown[i] = api.Option{
			Name: o.Name, Label: o.Label, Help: o.Help, Type: string(o.Type), Default: o.Default, Choices: o.Choices,
			Min: o.Min, Max: o.Max, Required: o.Required, Secret: o.Secret, Advanced: o.Advanced,
		}
	}
	return shown
}
