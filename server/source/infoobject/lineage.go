package infoobject

import (
	"context"
	"slices"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
)

// Trace implements connector.Tracer.
func (s *source) Trace(ctx context.Context, subject connector.Subject) (connector.Lineage, error) {
	data, err := s.find(ctx, subject)
	if err != nil || data.none != "" {
		return connector.Lineage{}, err
	}
	return s.Tables.Lineage(ctx, &data.Object.Object, slices.Concat(bw.NamesOf(kindName, data.infoObject.Name), bw.NamesOf(kindName, data.basic.Name))...)
}
