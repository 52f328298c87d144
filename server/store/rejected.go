package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// RejectedRoom is how many bytes of rejected rows a pipeline's runs may keep. Its last dry run may keep as many.
const RejectedRoom = 64 << 20

// RejectedPiece is some rejected rows of one run.
type RejectedPiece struct {
	Schema *batch.Schema
	// Before counts the run's earlier rejected rows.
	Before int64
	Lines  []byte
	Rows   int
	Dry    bool
	// Writer is the run that began the load, as destinations know it.
	Writer string
}

const isDry = `(options->>'dry_run' IS NOT NULL)`

// KeepRejected stores a piece for the run that holds the lease, in place of what an earlier attempt
// stored from there on. It reports false if that would take more than room bytes.
func (s *Store) KeepRejected(ctx context.Context, w connector.Writer, piece RejectedPiece, room int64) (kept bool, err error) {
	err = s.InTx(ctx, func(tx *Store) error {
		run, err := scanValue[int64](tx.db.QueryRow(ctx, `SELECT run_id FROM leases WHERE `+held+` FOR UPDATE`, w.PipelineID, w.Epoch))
		if err != nil {
			return orLost(err)
		}
		if _, err := tx.db.Exec(ctx, `DELETE FROM rejected_rows WHERE run_id = $1 AND before >= $2`, run, piece.Before); err != nil {
			return err
		}
		if !piece.Dry {
			if err := tx.dropUncommitted(ctx, w.PipelineID, run); err != nil {
				return err
			}
		}
		// Rows that this run is sending again make way for those of them that it rejects again.
		used, err := scanValue[int64](tx.db.QueryRow(ctx, `
			SELECT coalesce(sum(octet_length(lines)), 0) FROM rejections j JOIN rejected_rows USING (run_id) JOIN runs r ON r.id = j.run_id
			WHERE j.pipeline_id = $1 AND j.resent_by IS DISTINCT FROM $2
				AND (r.id = $2 OR NOT `+isDry+` AND NOT $3)`, w.PipelineID, run, piece.Dry))
		if kept = used+int64(len(piece.Lines)) <= room; err != nil || !kept {
			return err
		}
		if _, err := tx.db.Exec(ctx, `INSERT INTO rejections VALUES ($1, $2, $3, $4) ON CONFLICT (run_id) DO UPDATE SET writer = $3, schema = $4`, run, w.PipelineID, piece.Writer, piece.Schema); err != nil {
			return err
		}
		_, err = tx.db.Exec(ctx, `INSERT INTO rejected_rows VALUES ($1, $2, $3, $4)`, run, piece.Before, piece.Rows, piece.Lines)
		return err
	})
	return kept, err
}

// AdoptRejected gives the rows that are kept under another connector.Writer.Run to the run that holds the lease.
func (s *Store) AdoptRejected(ctx context.Context, w connector.Writer, from string) error {
	// Several runs may have tried to finish one load, and the last of them has its rows.
	_, err := s.db.Exec(ctx, `
		WITH l AS (SELECT run_id FROM leases WHERE `+held+` FOR UPDATE)
		UPDATE rejections j SET run_id = l.run_id, resent_by = NULL, overtaken = false FROM l WHERE j.pipeline_id = $1 AND j.writer = $3 AND j.run_id <> l.run_id`, w.PipelineID, w.Epoch, from)
	return err
}

// committedPiece holds for the pieces that their run's receipt counts.
const committedPiece = `before < (SELECT coalesce((receipt->>'rejected')::bigint, 0) FROM runs WHERE id = rejected_rows.run_id)`

// dropUncommitted is for a run that has opened the destination, after which no earlier load can be finished.
func (s *Store) dropUncommitted(ctx context.Context, pipeline string, before int64) error {
	_, err := s.db.Exec(ctx, `DELETE FROM rejected_rows
		WHERE run_id IN (SELECT run_id FROM rejections WHERE pipeline_id = $1 AND run_id < $2) AND NOT `+committedPiece, pipeline, before)
	return err
}

// settleRejected drops what the end of a run makes useless: the rejected rows of earlier dry runs,
// or else those that it has sent again and those that were never committed.
func (s *Store) settleRejected(ctx context.Context, claim Claim, o Outcome) error {
	run, pipeline := claim.Run.ID, claim.Writer.PipelineID
	if claim.Run.Options.DryRun {
		_, err := s.db.Exec(ctx, `DELETE FROM rejections j USING runs r WHERE j.pipeline_id = $1 AND r.id = j.run_id AND r.id < $2 AND `+isDry, pipeline, run)
		return err
	}
	if o.Commit == nil {
		return nil
	}
	// A run may have finished another's load in place of its own, so the checkpoint tells what was sent.
	if _, err := s.db.Exec(ctx, `
		WITH sent AS (DELETE FROM rejected_rows WHERE run_id = $3)
		UPDATE rejections SET resent_by = CASE WHEN run_id = $3 THEN $2::bigint END
		WHERE pipeline_id = $1 AND (run_id = $3 OR resent_by = $2)`, pipeline, run, o.Commit.Resent); err != nil {
		return err
	}
	return s.dropUncommitted(ctx, pipeline, run+1)
}

// Rejection is what is kept of an ended run's rejected rows.
type Rejection struct {
	Schema *batch.Schema
	Rows   int64
	// ResentBy is the run that is to send them again, or has. It is 0 once that has ended without a commit.
	ResentBy int64
	// Overtaken means that a later run has loaded rows, or may yet.
	Overtaken bool
}

// Rejection fails with [ErrNotFound] unless the run has ended and rows of it are, or were, kept.
// The run asking, which may be 0, does not count as a later one.
func (s *Store) Rejection(ctx context.Context, run, asking int64) (r Rejection, err error) {
	err = s.db.QueryRow(ctx, `
		SELECT schema, (SELECT coalesce(sum(rows), 0) FROM rejected_rows WHERE run_id = $1 AND `+committedPiece+`),
			coalesce((SELECT id FROM runs WHERE id = j.resent_by AND (`+isOpen+` OR receipt IS NOT NULL)), 0),
			j.overtaken OR EXISTS (SELECT FROM runs WHERE pipeline_id = j.pipeline_id AND id > $1 AND id <> $2 AND NOT `+isDry+`
				AND (`+isOpen+` OR (progress->>'written')::bigint > 0 OR (receipt->>'written')::bigint > 0))
		FROM rejections j WHERE run_id = $1 AND NOT EXISTS (SELECT FROM runs WHERE id = $1 AND `+isOpen+`)`,
		run, asking).Scan(&r.Schema, &r.Rows, &r.ResentBy, &r.Overtaken)
	if errors.Is(err, pgx.ErrNoRows) || err == nil && r.Rows == 0 && r.ResentBy == 0 {
		return r, fmt.Errorf("rejected rows of run %d: %w", run, ErrNotFound)
	}
	return r, err
}

// ReadRejected yields a run's rejected rows in order, one piece in memory at a time.
func (s *Store) ReadRejected(ctx context.Context, run int64, yield func(lines []byte) error) error {
	for before := int64(-1); ; {
		var lines []byte
		err := s.db.QueryRow(ctx, `SELECT before, lines FROM rejected_rows WHERE run_id = $1 AND before > $2 AND `+committedPiece+`
			ORDER BY before LIMIT 1`, run, before).Scan(&before, &lines)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err == nil {
			err = yield(lines)
		}
		if err != nil {
			return err
		}
	}
}

// ClaimRejected gives a run's rejected rows to the run that is to send them. The caller has found
// them unclaimed, in the transaction that queued that run and so holds the pipeline's lock.
func (s *Store) ClaimRejected(ctx context.Context, resend api.Run) error {
	_, err := s.db.Exec(ctx, `UPDATE rejections SET resent_by = $2 WHERE run_id = $1`, resend.Options.Resend, resend.ID)
	return err
}

// DiscardRejected deletes a run's rejected rows, unless another run has them to send.
func (s *Store) DiscardRejected(ctx context.Context, run int64) error {
	return s.InTx(ctx, func(tx *Store) error {
		if err := tx.lockPipelineOf(ctx, run); err != nil {
			return err
		}
		kept, err := tx.Rejection(ctx, run, 0)
		if err != nil {
			return err
		}
		if kept.ResentBy != 0 {
			return conflict("the rejected rows of run %d were given to run %d to send again", run, kept.ResentBy)
		}
		_, err = tx.db.Exec(ctx, `DELETE FROM rejections WHERE run_id = $1`, run)
		return err
	})
}
