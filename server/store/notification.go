package store

import (
	"context"
	"errors"
	"slices"

	"github.com/spile-hq/spile/api"
)

// Notification is who a run was started by if its source said that it has new data.
const Notification = "notification"

// Readers names the pipelines that read an object, however its name is capitalised.
func (s *Store) Readers(ctx context.Context, connection, object string) ([]string, error) {
	return list(ctx, s.db, scanValue[string],
		`SELECT name FROM pipelines WHERE from_connection = $1 AND upper(from_object) = upper($2) ORDER BY name`, storable(connection), storable(object))
}

// Wake sees to it that a run of the pipeline begins after this moment. A run that has not begun will
// do, and otherwise start makes one in the same transaction. If the pipeline is paused or switched
// off, it is kept for [Store.WokenPipelines].
func (s *Store) Wake(ctx context.Context, pipeline string, start func(tx *Store) error) error {
	return s.wake(ctx, pipeline, true, start)
}

// WakeAgain is [Store.Wake] for one of [Store.WokenPipelines], unless another process has got there first.
func (s *Store) WakeAgain(ctx context.Context, pipeline string, start func(tx *Store) error) error {
	return s.wake(ctx, pipeline, false, start)
}

func (s *Store) wake(ctx context.Context, pipeline string, fresh bool, start func(tx *Store) error) error {
	return s.InTx(ctx, func(tx *Store) error {
		id, err := tx.lockPipeline(ctx, pipeline)
		if err != nil {
			return err
		}
		kept, err := tx.db.Exec(ctx, `DELETE FROM notifications WHERE pipeline_id = $1`, id)
		if err != nil || !fresh && kept.RowsAffected() == 0 {
			return err
		}
		var spec api.PipelineSpec
		var waiting bool
		if err := tx.db.QueryRow(ctx, `SELECT spec, EXISTS (SELECT FROM runs WHERE pipeline_id = $1 AND status = 'queued' AND attempt = 0)
			FROM pipelines WHERE id = $1`, id).Scan(&spec, &waiting); err != nil {
			return err
		}
		switch err := tx.checkRunnable(ctx, id, pipeline); {
		case errors.Is(err, ErrConflict), err == nil && spec.ScheduleOff:
			_, err = tx.db.Exec(ctx, `INSERT INTO notifications VALUES ($1)`, id)
			return err
		case err != nil || waiting:
			return err
		}
		return start(tx)
	})
}

// WokenPipelines names the pipelines that were woken while they could not run, and now can.
func (s *Store) WokenPipelines(ctx context.Context) (names []string, err error) {
	woken, err := list(ctx, s.db, scanPipeline, `SELECT `+pipelineColumns+` FROM pipelines WHERE id IN (
		SELECT p.id FROM notifications n JOIN pipelines p ON p.id = n.pipeline_id`+withSystems+`WHERE p.paused = '' AND f.paused = '' AND t.paused = '')`)
	for _, p := range slices.DeleteFunc(woken, func(p api.Pipeline) bool { return p.Spec.ScheduleOff }) {
		names = append(names, p.Name)
	}
	return names, err
}
