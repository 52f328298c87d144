package openhub

import (
	"context"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/source/table"
)

// Trace implements connector.Tracer.
func (s *source) Trace(ctx context.Context, subject connector.Subject) (connector.Lineage, error) {
	d, object, err := s.find(ctx, subject.Object.Name)
	if err != nil {
		return connector.Lineage{}, err
	}
	lineage, err := s.tables.Lineage(ctx, object, bw.NamesOf(kindName, d.Name)...)
	// A table in a partner's namespace is not known for a destination's by its name.
	table.Copied(&lineage, d.Table)
	return lineage, err
}
