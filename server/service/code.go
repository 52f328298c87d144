package service

import (
	"cmp"
	"context"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/gogen"
	"github.com/spile-hq/spile/server/sap/workbench"
)

// GoCode writes typed Go for functions and table rows. It calls none of the functions.
func (s *Service) GoCode(ctx context.Context, request api.CodeRequest) (api.SchemaFile, error) {
	if err := describeFunction.on(ctx, request.Connection); err != nil {
		return api.SchemaFile{}, err
	}
	name := cmp.Or(request.Package, "bapi")
	return ask(ctx, s, request.Connection, func(ctx context.Context, link *connector.Link) (api.SchemaFile, error) {
		system, err := workbench.SystemOf(link)
		if err != nil {
			return api.SchemaFile{}, err
		}
		source, err := gogen.Generate(ctx, system.RFC(), name, request.Objects)
		// The ending keeps Go from taking a name such as x_test or x_linux for a build constraint.
		return api.SchemaFile{Name: name + "_gen.go", ContentType: "text/x-go; charset=utf-8", Content: source}, err
	})
}
