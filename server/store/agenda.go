package store

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

// Agenda is how far a run has come with the steps before and after its load.
type Agenda struct {
	// Done counts the steps that are over, in the order of [api.PipelineSpec.Actions].
	Done int `json:"done,omitempty"`
	// Journal is that of the step under way, and Since is when that step started its chain.
	Journal json.RawMessage `json:"journal,omitempty"`
	Since   time.Time       `json:"since,omitzero"`
	// Chains are those started so far.
	Chains []api.ChainRunRef `json:"chains,omitempty"`
	// LoadsEarly means that the chain of a step before the load waits for the load. That step and those behind it go on afterwards.
	LoadsEarly bool `json:"loads_early,omitempty"`
	// WokenAt is the source's position when a run began that a notification had started.
	WokenAt *string `json:"woken_at,omitempty"`
}

// SaveAgenda replaces the run's agenda and ends its wait, if the writer holds the lease. It reports
// whether the run is being cancelled.
func (s *Store) SaveAgenda(ctx context.Context, w connector.Writer, agenda Agenda) (cancelling bool, err error) {
	return s.updateHeldRun(ctx, w, `agenda = $3, waiting = ''`, agenda)
}

// RequestJournal returns the journal that all repeats of a request share. It is kept for a week.
// Its users must take turns.
func (s *Store) RequestJournal(key string) connector.Journal { return requestJournal{s, storable(key)} }

type requestJournal struct {
	store *Store
	key   string
}

func (j requestJournal) Record(ctx context.Context, entry json.RawMessage) error {
	_, err := j.store.db.Exec(ctx, `
		WITH stale AS (DELETE FROM request_journals WHERE recorded_at < now() - interval '7 days' AND key <> $1)
		INSERT INTO request_journals (key, entry) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET entry = $2, recorded_at = now()`, j.key, []byte(entry))
	return err
}

func (j requestJournal) Last(ctx context.Context) (json.RawMessage, error) {
	entry, err := scanValue[[]byte](j.store.db.QueryRow(ctx, `SELECT entry FROM request_journals WHERE key = $1`, j.key))
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return entry, err
}

// actingOn names the pipelines with a step that names a connection.
func (s *Store) actingOn(ctx context.Context, connection string) ([]string, error) {
	specs, err := s.LockSpecs(ctx)
	maps.DeleteFunc(specs, func(_ string, spec api.PipelineSpec) bool {
		return !slices.ContainsFunc(spec.Actions(), func(action api.Action) bool { return action.Connection == connection })
	})
	return slices.Sorted(maps.Keys(specs)), err
}
