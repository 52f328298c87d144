package service

import (
	"context"
	"fmt"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/store"
)

// accessOf returns the caller's roles. A stranger has none.
func accessOf(ctx context.Context) api.Access {
	principal, _ := auth.From(ctx)
	return principal.Access
}

// require refuses a stranger, and a caller who lacks the role in the place that where describes.
func (r rule) require(ctx context.Context, held bool, where string) error {
	if _, known := auth.From(ctx); !known {
		return auth.ErrRefused
	}
	if held {
		return nil
	}
	return NewProblem(http.StatusForbidden, fmt.Sprintf("your role does not allow %s, which needs the role %s%s", r.action, r.needs, where), "Ask an admin.")
}

// authorise refuses a caller who does not hold the role everywhere. It suits what belongs to no connection.
func (r rule) authorise(ctx context.Context) error {
	return r.require(ctx, accessOf(ctx).Everywhere(r.needs), " on all connections")
}

// somewhere refuses a caller who holds the role on no connection. It is enough for an action that
// touches none, and comes before one finds out which it does touch.
func (r rule) somewhere(ctx context.Context) error {
	return r.require(ctx, accessOf(ctx).Somewhere(r.needs), "")
}

// on refuses a caller who lacks the role on a connection, whether that exists or not.
func (r rule) on(ctx context.Context, connection string) error {
	return r.require(ctx, accessOf(ctx).On(r.needs, connection), fmt.Sprintf(" on connection %.63q", connection))
}

// onSpec refuses a caller who lacks the role on one of a pipeline's connections, and does not name it.
func (r rule) onSpec(ctx context.Context, spec api.PipelineSpec) error {
	return r.require(ctx, accessOf(ctx).On(r.needs, spec.Connections()...), " on every connection of the pipeline")
}

// onPipeline returns a pipeline, whole, to a caller who holds the role on it.
func (r rule) onPipeline(ctx context.Context, st *store.Store, name string) (api.Pipeline, error) {
	if err := r.somewhere(ctx); err != nil {
		return api.Pipeline{}, err
	}
	pipeline, err := st.Pipeline(ctx, name)
	if err == nil {
		err = r.onSpec(ctx, pipeline.Spec)
	}
	if err != nil {
		return api.Pipeline{}, err
	}
	return pipeline, nil
}

// onRun returns a run, whole, to a caller who holds the role on the connections that it used.
func (r rule) onRun(ctx context.Context, st *store.Store, id int64) (api.Run, error) {
	if err := r.somewhere(ctx); err != nil {
		return api.Run{}, err
	}
	run, err := st.Run(ctx, id)
	if err == nil {
		err = r.onSpec(ctx, run.Spec)
	}
	if err != nil {
		return api.Run{}, err
	}
	return run, nil
}
