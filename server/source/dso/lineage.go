package dso

import (
	"context"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
)

// Trace implements connector.Tracer.
func (s *source) Trace(ctx context.Context, subject connector.Subject) (connector.Lineage, error) {
	found, err := s.find(ctx, subject)
	if err != nil {
		return connector.Lineage{}, err
	}
	return s.tables.Lineage(ctx, &found.Object.Object, bw.NamesOf(kindName, found.dso.Name)...)
}
