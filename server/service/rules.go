package service

import (
	"context"

	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/store"
)

// rule names an action in the audit log, and says which role it needs.
type rule struct {
	action string
	needs  auth.Role
}

// The rule of every action. Whatever can show business data needs at least an operator.
var (
	readOverview = rule{"overview.read", auth.Viewer}
	readCaller   = rule{"caller.read", auth.Viewer}
	readKinds    = rule{"kinds.read", auth.Viewer}

	readConnections  = rule{"connection.read", auth.Viewer}
	testConnection   = rule{"connection.test", auth.Operator}
	trySettings      = rule{"connection.try", auth.Admin}
	saveConnection   = rule{"connection.save", auth.Admin}
	placeConnection  = rule{"connection.place", auth.Admin}
	resumeConnection = rule{"connection.resume", auth.Admin}
	deleteConnection = rule{"connection.delete", auth.Admin}

	readCatalog    = rule{"catalog.read", auth.Viewer}
	refreshCatalog = rule{"catalog.refresh", auth.Operator}
	describeObject = rule{"object.describe", auth.Viewer}
	previewObject  = rule{"object.preview", auth.Operator}
	readRows       = rule{"object.read", auth.Operator}
	extractObject  = rule{"object.extract", auth.Editor}

	readPipelines  = rule{"pipeline.read", auth.Viewer}
	resumePipeline = rule{"pipeline.resume", auth.Operator}
	savePipeline   = rule{"pipeline.save", auth.Editor}
	followPipeline = rule{"pipeline.follow", auth.Operator}
	deletePipeline = rule{"pipeline.delete", auth.Editor}

	generateTemplates = rule{"template.generate", auth.Viewer}

	readSubscription      = rule{"subscription.read", auth.Operator}
	terminateSubscription = rule{"subscription.terminate", auth.Editor}
	reinitialize          = rule{"pipeline.reinitialize", auth.Editor}

	readRuns     = rule{"run.read", auth.Viewer}
	readRunLog   = rule{"run.log", auth.Operator}
	startRun     = rule{"run.start", auth.Operator}
	cancelRun    = rule{"run.cancel", auth.Operator}
	downloadFile = rule{"run.download", auth.Operator}

	// An export holds filter values, and one without them would do harm if applied. Applying also needs the rule of each change.
	exportConfig = rule{"config.export", auth.Operator}
	applyConfig  = rule{"config.apply", auth.Editor}

	readTokens  = rule{"token.read", auth.Admin}
	createToken = rule{"token.create", auth.Admin}
	revokeToken = rule{"token.revoke", auth.Admin}
)

// audit records the action. A change passes its own transaction, so that both happen or neither.
// A look at business data is recorded first, so that none goes unrecorded.
func (r rule) audit(ctx context.Context, st *store.Store, subject string, details store.Details) error {
	principal, _ := auth.From(ctx)
	return st.Audit(ctx, store.Event{Actor: principal.Actor, Action: r.action, Subject: subject, Details: details})
}

func caller(ctx context.Context) string {
	principal, _ := auth.From(ctx)
	return principal.Name
}
