package store

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

const pipelineColumns = `name, spec, paused, paused_by, revision, created_at, updated_at`

func scanPipeline(row pgx.Row) (p api.Pipeline, err error) {
	err = row.Scan(&p.Name, &p.Spec, &p.Paused, &p.PausedBy, &p.Revision, &p.CreatedAt, &p.UpdatedAt)
	return p, err
}

// Pipeline returns one pipeline with its last run.
func (s *Store) Pipeline(ctx context.Context, name string) (api.Pipeline, error) {
	p, err := scanPipeline(s.db.QueryRow(ctx, `SELECT `+pipelineColumns+` FROM pipelines WHERE name = $1`, storable(name)))
	if err != nil {
		return p, orMissing(err, "pipeline", name)
	}
	one := []api.Pipeline{p}
	err = s.addState(ctx, one)
	return one[0], err
}

// Pipelines lists pipelines by name, each with its last run.
func (s *Store) Pipelines(ctx context.Context, query api.PipelineQuery) (api.Page[api.Pipeline], error) {
	after, err := decodeCursor[string](query.Cursor)
	if err != nil {
		return api.Page[api.Pipeline]{}, err
	}
	items, err := list(ctx, s.db, scanPipeline, `
		SELECT `+pipelineColumns+` FROM pipelines
		WHERE name > $1 AND $2 IN ('', from_connection, to_connection) AND $3 IN ('', from_object) AND `+liesWithin("pipelines", "$5")+`
		ORDER BY name LIMIT $4`, storable(after), storable(query.Connection), storable(query.Object), query.Size()+1, s.only)
	if err != nil {
		return api.Page[api.Pipeline]{}, err
	}
	page := pageOf(items, query.Paging, func(p api.Pipeline) string { return encodeCursor(p.Name) })
	return page, s.addState(ctx, page.Items)
}

// lastRuns joins each pipeline p to its newest run r but for dry runs. Comparing rows leaves the planner no choice of
// index: by id alone it would pass every newer run on the way to a pipeline that has long been idle.
const (
	lastRuns  = ` FROM pipelines p, LATERAL (SELECT *` + ownRuns + newestRun + `) r `
	ownRuns   = ` FROM runs WHERE (pipeline_id, id) > (p.id, 0) AND pipeline_id <= p.id AND NOT ` + isDry + ` `
	newestRun = ` ORDER BY pipeline_id DESC, id DESC LIMIT 1`
)

// addState gives pipelines their last run and their standing.
func (s *Store) addState(ctx context.Context, pipelines []api.Pipeline) error {
	names := make([]string, len(pipelines))
	byName := make(map[string]*api.Pipeline, len(pipelines))
	for i, p := range pipelines {
		names[i], byName[p.Name] = p.Name, &pipelines[i]
	}
	runs, err := list(ctx, s.db, scanRun, `SELECT `+runColumns+lastRuns+`WHERE p.name = ANY($1)`, names)
	for _, run := range runs {
		byName[run.Pipeline].LastRun = &run
	}
	if err != nil {
		return err
	}
	standings, err := s.standings(ctx, names)
	for _, p := range standings {
		byName[p.Name].Standing = p.Standing
	}
	return err
}

// SavePipeline stores a pipeline. With revision 0 it must be new; otherwise the stored one must still
// have that revision. Saving leaves a pause in place.
func (s *Store) SavePipeline(ctx context.Context, name string, input api.PipelineInput) (saved api.Pipeline, err error) {
	err = s.InTx(ctx, func(tx *Store) error {
		if err := tx.saveSpec(ctx, name, input); err != nil {
			return err
		}
		if err := tx.saveSchedule(ctx, name, input.Spec); err != nil {
			return err
		}
		saved, err = tx.Pipeline(ctx, name)
		return err
	})
	return saved, err
}

func (s *Store) saveSpec(ctx context.Context, name string, input api.PipelineInput) error {
	spec := input.Spec
	change := `
		WITH added AS (
			INSERT INTO pipelines (name, spec, from_connection, from_object, to_connection)
			VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING RETURNING id)
		INSERT INTO leases (pipeline_id) SELECT id FROM added`
	args := []any{name, spec, storable(spec.From.Connection), storable(spec.From.Object), storable(spec.To.Connection)}
	if input.Revision != 0 {
		change = `UPDATE pipelines SET spec = $2, from_connection = $3, from_object = $4, to_connection = $5,
			revision = revision + 1, updated_at = now() WHERE name = $1 AND revision = $6`
		args = append(args, input.Revision)
	}
	tag, err := s.db.Exec(ctx, change, args...)
	if violatesForeignKey(err) {
		err = notFound("connection %q or %q does not exist", spec.From.Connection, spec.To.Connection)
	}
	if err != nil || tag.RowsAffected() > 0 {
		return err
	}
	if _, err := s.Pipeline(ctx, name); err != nil {
		return err
	}
	return editConflict("pipeline", name, input.Revision)
}

// LockSpecs returns the settings of all pipelines by name. Another transaction that calls it waits
// for this one, and then sees its changes.
func (s *Store) LockSpecs(ctx context.Context) (map[string]api.PipelineSpec, error) {
	if _, err := s.db.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtextextended('spile pipeline specs', 0))`); err != nil {
		return nil, err
	}
	pipelines, err := list(ctx, s.db, scanPipeline, `SELECT `+pipelineColumns+` FROM pipelines`)
	specs := make(map[string]api.PipelineSpec, len(pipelines))
	for _, p := range pipelines {
		specs[p.Name] = p.Spec
	}
	return specs, err
}

// lockPipeline takes the lock under which a pipeline's runs change state, and returns its id.
func (s *Store) lockPipeline(ctx context.Context, name string) (string, error) {
	id, err := scanValue[string](s.db.QueryRow(ctx,
		`SELECT p.id FROM pipelines p JOIN leases l ON l.pipeline_id = p.id WHERE p.name = $1 FOR UPDATE OF l`, storable(name)))
	return id, orMissing(err, "pipeline", name)
}

// PipelineID returns the identity under which a pipeline keeps state outside the database.
func (s *Store) PipelineID(ctx context.Context, name string) (string, error) {
	id, err := scanValue[string](s.db.QueryRow(ctx, `SELECT id FROM pipelines WHERE name = $1`, storable(name)))
	return id, orMissing(err, "pipeline", name)
}

// DeletePipeline removes a pipeline with its runs, unless one of them has not ended.
func (s *Store) DeletePipeline(ctx context.Context, name string) error {
	return s.whileIdle(ctx, name, func(tx *Store) error {
		_, err := tx.db.Exec(ctx, `WITH gone AS (DELETE FROM pipelines WHERE name = $1 RETURNING id) INSERT INTO deleted_pipelines (id) SELECT id FROM gone`, name)
		return err
	})
}

// PauseIdlePipeline pauses a pipeline, unless one of its runs has not ended.
func (s *Store) PauseIdlePipeline(ctx context.Context, name string, cause api.Failure) error {
	return s.whileIdle(ctx, name, func(tx *Store) error { return tx.pausePipeline(ctx, name, cause.Detail, &cause) })
}

func (s *Store) whileIdle(ctx context.Context, name string, do func(tx *Store) error) error {
	return s.InTx(ctx, func(tx *Store) error {
		id, err := tx.lockPipeline(ctx, name)
		if err != nil {
			return err
		}
		open, err := scanValue[int64](tx.db.QueryRow(ctx, `SELECT id FROM runs WHERE pipeline_id = $1 AND `+isOpen+` LIMIT 1`, id))
		if err == nil {
			return conflict("run %d of pipeline %s has not ended; cancel it first", open, name)
		}
		if errors.Is(err, pgx.ErrNoRows) {
			return do(tx)
		}
		return err
	})
}

// PausePipeline keeps a pipeline from running, for a reason that must not be empty.
func (s *Store) PausePipeline(ctx context.Context, name, reason string) error {
	return s.pausePipeline(ctx, name, reason, nil)
}

func (s *Store) pausePipeline(ctx context.Context, name, reason string, cause *api.Failure) error {
	_, err := scanValue[bool](s.db.QueryRow(ctx,
		`UPDATE pipelines SET paused = $2, paused_by = $3 WHERE name = $1 RETURNING true`, storable(name), storable(reason), cause))
	return orMissing(err, "pipeline", name)
}

// ResumePipeline lifts a pause.
func (s *Store) ResumePipeline(ctx context.Context, name string) error {
	return s.PausePipeline(ctx, name, "")
}
