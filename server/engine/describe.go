package engine

import (
	"context"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/items"
)

// Describe returns what a pipeline reads, with all its fields. It uses spec.From and spec.Amounts.
func Describe(ctx context.Context, from *connector.Link, spec api.PipelineSpec) (*connector.Description, error) {
	source, subject, err := items.Subject(from, spec)
	if err != nil {
		return nil, err
	}
	description, err := source.Describe(ctx, subject)
	return description, blame(err, connector.InSource)
}

// Sections returns what an object's source knows beyond its fields, which may be nothing.
func Sections(ctx context.Context, link *connector.Link, from api.From) ([]api.Section, error) {
	source, subject, err := link.Subject(from, "")
	detailer, ok := connector.Ability[connector.Detailer](source)
	if err != nil || !ok {
		return nil, err
	}
	sections, err := detailer.Sections(ctx, subject.Object)
	for i := range sections {
		if sections[i].Rows == nil {
			sections[i].Rows = [][]api.Fact{}
		}
	}
	return sections, blame(err, connector.InSource)
}

// Fields returns a schema's fields as the API shows them.
func Fields(schema *batch.Schema) []api.Field {
	fields := make([]api.Field, len(schema.Fields))
	for i, f := range schema.Fields {
		fields[i] = api.Field{
			Name: f.Name, Description: f.Description, Kind: string(f.Kind), Type: f.String(),
			SourceType: f.SourceType, Key: f.Key, InfoObject: f.InfoObject,
			Amount: string(f.Amount), Currency: f.Currency, Unit: f.Unit, Masked: f.Masked,
		}
	}
	return fields
}

// blame gives an error an origin unless it has one.
func blame(err error, origin connector.Origin) error {
	if err == nil {
		return nil
	}
	return connector.Explain(err, origin)
}
