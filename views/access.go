package views

import (
	"context"

	"github.com/a-h/templ"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/views/ui"
)

// These only decide what a page offers. The service decides what is allowed.

func mayOn(ctx context.Context, role api.Role, connection string) bool {
	return ui.Access(ctx).On(role, connection)
}

func mayRun(ctx context.Context, spec api.PipelineSpec) bool {
	return ui.Access(ctx).On(api.Operator, spec.Connections()...)
}

func mayEdit(ctx context.Context, spec api.PipelineSpec) bool {
	return ui.Access(ctx).On(api.Editor, spec.Connections()...)
}

func mayAddPipelines(ctx context.Context) bool { return ui.Access(ctx).Somewhere(api.Editor) }

func mayAddConnections(ctx context.Context) bool { return ui.Access(ctx).Everywhere(api.Admin) }

func onlyIf(allowed bool, control templ.Component) templ.Component {
	if !allowed {
		return templ.NopComponent
	}
	return control
}
