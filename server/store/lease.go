package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
)

// Why a worker must stop.
var (
	ErrLeaseLost = errors.New("this worker no longer holds the pipeline's lease")
	ErrCancelled = errors.New("the run was cancelled")
)

// Claim is a worker's hold on a run for one attempt, under the pipeline's lease.
type Claim struct {
	Run    api.Run
	Writer connector.Writer
	// Setbacks counts the attempts that failed or lost their worker.
	Setbacks int
	// InDoubt means that an attempt began a commit, and only the destination knows how that ended.
	InDoubt bool
	// GivenUp means that the run's failure stands, unless the commit in doubt went through.
	GivenUp bool
	// Paused is why the pipeline must not run, or empty.
	Paused string
	Agenda Agenda
}

const selectClaims = `
	SELECT ` + runColumns + `, p.id, r.id || '-' || r.nonce, l.epoch, r.setbacks, r.in_doubt, r.given_up, p.paused, r.agenda
	FROM leases l JOIN runs r ON r.id = l.run_id JOIN pipelines p ON p.id = l.pipeline_id `

func scanClaim(row pgx.Row) (c Claim, err error) {
	err = row.Scan(append(runFields(&c.Run), &c.Writer.PipelineID, &c.Writer.Run, &c.Writer.Epoch, &c.Setbacks, &c.InDoubt, &c.GivenUp, &c.Paused, &c.Agenda)...)
	c.Writer.Pipeline = c.Run.Pipeline
	return c, err
}

// ClaimRun takes the pipeline's lease for the run that a job was made for. It fails with
// [ErrNotFound] if the run no longer waits for that job.
func (s *Store) ClaimRun(ctx context.Context, run, job int64, worker string, lease time.Duration) (claim Claim, err error) {
	err = s.InTx(ctx, func(tx *Store) error {
		if err := tx.lockPipelineOf(ctx, run); err != nil {
			return err
		}
		// A blackout may have begun while the job waited for a worker. The run gets another after it.
		if free, err := tx.freeToStart(ctx, `r.id = $1`, run); err != nil {
			return err
		} else if len(free) == 0 {
			return orMissing(pgx.ErrNoRows, "waiting run", run)
		}
		// The epoch follows the clock, so that it still rises after the database is restored.
		pipeline, err := scanValue[string](tx.db.QueryRow(ctx, `
			WITH taken AS (
				UPDATE runs SET status = 'running', attempt = attempt + (waiting = '')::int, worker = $3, retry_at = NULL,
					started_at = coalesce(started_at, now())
				WHERE id = $1 AND job_id = $2 AND status = 'queued' RETURNING pipeline_id)
			UPDATE leases l SET run_id = $1, expires_at = clock_timestamp() + $4,
				epoch = greatest(epoch + 1, (extract(epoch FROM now()) * 1000)::bigint)
			FROM taken WHERE l.pipeline_id = taken.pipeline_id RETURNING l.pipeline_id`, run, job, worker, lease))
		if err != nil {
			return orMissing(err, "waiting run", run)
		}
		claim, err = scanClaim(tx.db.QueryRow(ctx, selectClaims+`WHERE l.pipeline_id = $1`, pipeline))
		return err
	})
	return claim, err
}

// ExpiredClaim locks and returns a claim whose worker has fallen silent, or fails with [ErrNotFound].
// Call it in the transaction that releases the claim.
func (s *Store) ExpiredClaim(ctx context.Context) (Claim, error) {
	pipeline, err := scanValue[string](s.db.QueryRow(ctx,
		`SELECT pipeline_id FROM leases WHERE expires_at < now() LIMIT 1 FOR UPDATE SKIP LOCKED`))
	if errors.Is(err, pgx.ErrNoRows) {
		return Claim{}, ErrNotFound
	}
	if err != nil {
		return Claim{}, err
	}
	return s.claimOf(ctx, pipeline)
}

// claimOf is a statement of its own, so that it sees what was committed until the lock was granted.
func (s *Store) claimOf(ctx context.Context, pipeline string) (Claim, error) {
	return scanClaim(s.db.QueryRow(ctx, selectClaims+`WHERE l.pipeline_id = $1`, pipeline))
}

// held matches the lease of the writer in $1 and $2 for as long as it has not been released.
const held = `pipeline_id = $1 AND epoch = $2 AND run_id IS NOT NULL`

func orLost(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return ErrLeaseLost
	}
	return err
}

// Heartbeat extends the lease, saves the run's progress and reports whether it is being cancelled.
func (s *Store) Heartbeat(ctx context.Context, w connector.Writer, lease time.Duration, progress api.Progress) (cancelling bool, err error) {
	err = s.db.QueryRow(ctx, `
		WITH l AS (UPDATE leases SET expires_at = clock_timestamp() + $3 WHERE `+held+` RETURNING run_id)
		UPDATE runs SET progress = $4 FROM l WHERE id = l.run_id RETURNING cancelling`, w.PipelineID, w.Epoch, lease, progress).Scan(&cancelling)
	return cancelling, orLost(err)
}

// BeginCommit puts the run in doubt until it ends. It fails if the run is being cancelled, so that a
// cancel either comes first and holds, or knows that it must ask the destination.
func (s *Store) BeginCommit(ctx context.Context, w connector.Writer) error {
	cancelling, err := s.updateHeldRun(ctx, w, `in_doubt = in_doubt OR NOT cancelling`)
	if cancelling {
		return ErrCancelled
	}
	return err
}

// ClearDoubt records that the destination does not hold the run's commit.
func (s *Store) ClearDoubt(ctx context.Context, w connector.Writer) error {
	_, err := s.updateHeldRun(ctx, w, `in_doubt = false`)
	return err
}

func (s *Store) updateHeldRun(ctx context.Context, w connector.Writer, set string, values ...any) (cancelling bool, err error) {
	err = s.db.QueryRow(ctx, `
		WITH l AS (SELECT run_id FROM leases WHERE `+held+` FOR UPDATE)
		UPDATE runs SET `+set+` FROM l WHERE id = l.run_id RETURNING cancelling`, append([]any{w.PipelineID, w.Epoch}, values...)...).Scan(&cancelling)
	return cancelling, orLost(err)
}

// Journal names one of a pipeline's journals.
type Journal string

// The journals of a pipeline.
const (
	SinkJournal   Journal = "sink_journal"
	SourceJournal Journal = "source_journal"
)

// RecordJournal replaces the pipeline's journal entry, if the writer holds the lease.
func (s *Store) RecordJournal(ctx context.Context, w connector.Writer, journal Journal, entry json.RawMessage) error {
	_, err := scanValue[bool](s.db.QueryRow(ctx, `UPDATE leases SET `+string(journal)+` = $3 WHERE `+held+` RETURNING true`, w.PipelineID, w.Epoch, []byte(entry)))
	return orLost(err)
}

// ReadJournal returns the pipeline's journal entry or nil, if the writer holds the lease.
func (s *Store) ReadJournal(ctx context.Context, w connector.Writer, journal Journal) (json.RawMessage, error) {
	entry, err := scanValue[[]byte](s.db.QueryRow(ctx, `SELECT `+string(journal)+` FROM leases WHERE `+held, w.PipelineID, w.Epoch))
	return entry, orLost(err)
}

// Outcome is what becomes of a run when an attempt is over.
type Outcome struct {
	// Status is queued if there is to be another attempt.
	Status  api.RunStatus
	Failure *api.Failure
	// Commit is the run's last, if it got that far.
	Commit *Commit
	// Progress replaces what the last heartbeat saved, unless it is nil.
	Progress *api.Progress
	RetryIn  time.Duration
	// Setback counts the attempt against the run.
	Setback bool
	GivenUp bool
	// Waiting, if not empty, is what the run waits for. It has got somewhere, so its setbacks are
	// forgotten, and going on is no new attempt.
	Waiting string
	// Committed means that Commit ended the load, and only the steps after it remain. A cancel that
	// came too late for the commit lapses.
	Committed bool
	// Pause, if not empty, is why the pipeline must pause.
	Pause string
	Log   []api.LogLine
}

func (o Outcome) receipt() *api.Receipt {
	if o.Commit == nil {
		return nil
	}
	return &o.Commit.Receipt
}

// Release ends an attempt and frees the lease. decide is given the claim as it stands under the
// lock, so that no cancel or commit can come between the decision and its record.
func (s *Store) Release(ctx context.Context, w connector.Writer, decide func(Claim) Outcome) error {
	return s.InTx(ctx, func(tx *Store) error {
		if _, err := scanValue[bool](tx.db.QueryRow(ctx, `SELECT true FROM leases WHERE `+held+` FOR UPDATE`, w.PipelineID, w.Epoch)); err != nil {
			return orLost(err)
		}
		claim, err := tx.claimOf(ctx, w.PipelineID)
		if err != nil {
			return err
		}
		o := decide(claim)
		if _, err := tx.db.Exec(ctx, `
			WITH freed AS (UPDATE leases SET run_id = NULL, expires_at = NULL WHERE pipeline_id = $2),
				spent AS (DELETE FROM river_job WHERE id = (SELECT job_id FROM runs WHERE id = $1))
			UPDATE runs SET status = $3, failure = $5, receipt = coalesce($6, receipt), progress = coalesce($7, progress), job_id = NULL,
				ended_at = CASE WHEN $4 THEN now() END, cancelling = cancelling AND NOT ($4 OR $12), in_doubt = in_doubt AND NOT ($4 OR $12),
				retry_at = now() + nullif($8::interval, '0'), setbacks = CASE WHEN $11 = '' THEN setbacks + $9::boolean::int ELSE 0 END,
				given_up = (given_up OR $10) AND NOT $12, waiting = $11, committed = committed OR $12
			WHERE id = $1`,
			claim.Run.ID, w.PipelineID, string(o.Status), o.Status.Ended(), o.Failure, o.receipt(), o.Progress, o.RetryIn, o.Setback, o.GivenUp,
			o.Waiting, o.Committed); err != nil {
			return err
		}
		return tx.followUp(ctx, claim, o)
	})
}

// CurrentClaim returns the claim on a writer's pipeline as it stands now.
func (s *Store) CurrentClaim(ctx context.Context, w connector.Writer) (Claim, error) {
	return s.claimOf(ctx, w.PipelineID)
}

// followUp records what an outcome means beyond its run's own row.
func (s *Store) followUp(ctx context.Context, claim Claim, o Outcome) error {
	if o.Status.Ended() {
		if err := s.auditEnding(ctx, claim.Run, o); err != nil {
			return err
		}
	}
	if o.Status.Ended() || o.Commit != nil {
		if err := s.settleRejected(ctx, claim, o); err != nil {
			return err
		}
	}
	if claim.Run.Options.DryRun {
		return s.AppendLog(ctx, claim.Run.ID, o.Log)
	}
	if o.Pause != "" {
		if err := s.pausePipeline(ctx, claim.Run.Pipeline, o.Pause, o.Failure); err != nil {
			return err
		}
	}
	if o.Commit != nil && o.Commit.Resent == 0 {
		if err := s.saveCheckpoint(ctx, claim.Writer.PipelineID, claim.Run.ID, *o.Commit); err != nil {
			return err
		}
	}
	if o.Status == api.RunSucceeded {
		if err := s.wakeFollowers(ctx, claim.Run.Pipeline); err != nil {
			return err
		}
	}
	if err := s.AppendLog(ctx, claim.Run.ID, o.Log); err != nil || !o.Status.Ended() {
		return err
	}
	if err := s.addToTotals(ctx, claim.Run, o.Status, o.receipt()); err != nil {
		return err
	}
	return s.countEnding(ctx, claim.Run, o)
}
