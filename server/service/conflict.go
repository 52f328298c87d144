package service

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
)

const (
	connectionKind = "connection"
	pipelineKind   = "pipeline"
	maxEditsShown  = 20
)

// saved is the state of a connection or pipeline that a change may or may not know of.
type saved struct {
	kind, name string
	revision   int64
	createdAt  time.Time
}

// savedState has revision 0 if there is nothing of that name.
func savedState(ctx context.Context, st *store.Store, kind, name string) (state saved, err error) {
	if kind == pipelineKind {
		var p api.Pipeline
		p, err = st.Pipeline(ctx, name)
		state = saved{kind, name, p.Revision, p.CreatedAt}
	} else {
		var c api.Connection
		c, err = st.Connection(ctx, name)
		state = saved{kind, name, c.Revision, c.CreatedAt}
	}
	if errors.Is(err, store.ErrNotFound) {
		err = nil
	}
	return state, err
}

func (s saved) key() string { return s.kind + "/" + s.name }

// origin tells it from one of the same name in another installation, whose revisions mean nothing here.
func (s saved) origin() string { return strconv.FormatInt(s.createdAt.UnixMicro(), 36) }

// mark is its entry in [api.Config.BasedOn].
func (s saved) mark() string { return fmt.Sprintf("%d@%s", s.revision, s.origin()) }

// withEdits adds what has been saved since a revision to the refusal of a change that was based on it.
func withEdits(ctx context.Context, st *store.Store, kind, name string, basedOn int64, refusal error) error {
	if !errors.Is(refusal, store.ErrConflict) || basedOn <= 0 {
		return refusal
	}
	state, err := savedState(ctx, st, kind, name)
	if err != nil || state.revision <= basedOn {
		return errors.Join(refusal, err)
	}
	return state.conflict(ctx, st, basedOn, Problem(refusal))
}

func (s saved) conflict(ctx context.Context, st *store.Store, basedOn int64, problem *api.Problem) error {
	saves, err := st.LastSaves(ctx, s.kind, s.name, min(s.revision-basedOn, maxEditsShown))
	if err != nil {
		return err
	}
	problem.Conflict = &api.Conflict{Revision: s.revision, Edits: []api.Edit{}}
	// Earlier settings may be those of connections on which an editor of today's has no role.
	sees := accessOf(ctx).Everywhere(readVersions.needs) || s.kind == connectionKind
	for i, save := range saves {
		if !sees && !mayCompare(ctx, st, s.name, s.revision-int64(i)) {
			save.Differences = nil
		}
		problem.Conflict.Edits = append(problem.Conflict.Edits, save.Edit)
	}
	return problem
}

func mayCompare(ctx context.Context, st *store.Store, pipeline string, revision int64) bool {
	for _, version := range []int64{revision - 1, revision} {
		if spec, err := st.PipelineVersion(ctx, pipeline, version); err != nil || readVersions.onSpec(ctx, spec) != nil {
			return false
		}
	}
	return true
}

// checkBasis decides whether a file may change what is stored. It returns the edit that the file
// replaces without having known of it, if that is allowed: it is for a file that was not exported
// from here, and with force.
func (s saved) checkBasis(ctx context.Context, st *store.Store, file store.AppliedFile, force bool) (*api.Edit, error) {
	if s.revision == 0 || file.BasedOn == s.mark() {
		return nil, nil
	}
	last, err := st.LastSaves(ctx, s.kind, s.name, 1)
	if err != nil || len(last) == 0 {
		return nil, err
	}
	// What is stored came from this person's file, so the file can be edited and applied again and again.
	if last[0].By == caller(ctx) && last[0].Applied != nil && *last[0].Applied == file {
		return nil, nil
	}
	number, origin, _ := strings.Cut(file.BasedOn, "@")
	revision, err := strconv.ParseInt(number, 10, 64)
	if err != nil || origin != s.origin() || force {
		return &last[0].Edit, nil //nolint:nilerr // A mark that is not ours is no mark.
	}
	return nil, s.conflict(ctx, st, max(0, min(revision, s.revision-1)), NewProblem(http.StatusConflict,
		fmt.Sprintf("the file was exported at revision %d, and %s saved revision %d", revision, last[0].Summary(), s.revision),
		"Export again and repeat your change there, or replace theirs with --force."))
}
