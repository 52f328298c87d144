package cube

import (
	"context"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/bw"
)

// Trace implements connector.Tracer.
func (s *source) Trace(ctx context.Context, subject connector.Subject) (connector.Lineage, error) {
	cube, object, err := s.find(ctx, subject.Object.Name)
	if err != nil {
		return connector.Lineage{}, err
	}
	names := bw.NamesOf(kindName, cube.Name)
	if cube.Class == "aDSO" {
		names = bw.NamesOf("dso", cube.Name)
	}
	lineage, err := s.Tables.Lineage(ctx, &object.Object, names...)
	if cube.Class != "aDSO" && cube.Class != "InfoCube" {
		lineage.Unknown = "as a " + cube.Class + " it shows the data of other objects"
	}
	return lineage, err
}
