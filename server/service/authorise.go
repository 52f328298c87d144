package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/masking"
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

// narrowedTo authorises a list, which its query may narrow to one connection.
func (r rule) narrowedTo(ctx context.Context, connection string) error {
	if connection == "" {
		return r.somewhere(ctx)
	}
	return r.on(ctx, connection)
}

// within returns the store with its lists narrowed to where the caller holds a rule's role.
func (s *Service) within(ctx context.Context, r rule) *store.Store {
	return s.store.Within(accessOf(ctx).Where(r.needs))
}

// withQueriesOn lets the editors of a connection have queries of their own run on it.
func withQueriesOn(ctx context.Context, connection string) context.Context {
	return connector.WithFreeQueries(ctx, accessOf(ctx).On(auth.Editor, connection))
}

// checkReach keeps the admin of one connection from pointing it elsewhere: at another folder or
// system, at the server's own credentials, or at limits and keys that other connections share.
func checkReach(ctx context.Context, kind *connector.SystemKind, stored, wanted api.Connection) error {
	if accessOf(ctx).Everywhere(placeConnection.needs) {
		return nil
	}
	if stored.URL != wanted.URL {
		return placeConnection.require(ctx, false, " on all connections to add one or change its URL")
	}
	for _, option := range kind.Options {
		if !option.Contained && cmp.Or(stored.Options[option.Name], option.Default) != cmp.Or(wanted.Options[option.Name], option.Default) {
			return placeConnection.require(ctx, false, " on all connections to change the option "+option.Name)
		}
	}
	// With one on rows of their own, they could try guesses against the hashes of any other connection.
	if slices.ContainsFunc(wanted.Masking, func(line string) bool { return masking.Hashes(line) && !slices.Contains(stored.Masking, line) }) {
		return placeConnection.require(ctx, false, " on all connections to add or change a hash rule")
	}
	return nil
}

// checkTies authorises new ties to what is not the pipeline's own. Each keeps its other end from being deleted.
func checkTies(ctx context.Context, st *store.Store, stored, wanted api.PipelineSpec) error {
	if starter := wanted.StartableBy; starter != "" && starter != stored.StartableBy {
		if err := savePipeline.on(ctx, starter); err != nil {
			return err
		}
	}
	leader := leaderOf(wanted)
	if leader == "" || leader == leaderOf(stored) || accessOf(ctx).Everywhere(followPipeline.needs) {
		return nil
	}
	// A leader that is missing may follow in the same change, and checkFollowers insists on that.
	if _, err := followPipeline.onPipeline(ctx, st, leader); !errors.Is(err, store.ErrNotFound) {
		return err
	}
	return nil
}
