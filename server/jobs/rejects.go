package jobs

import (
	"context"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/store"
)

// rejects is an engine.Rejects in the job database, where every process finds the rows.
type rejects struct {
	store *store.Store
	claim store.Claim
}

func (r rejects) Keep(ctx context.Context, piece engine.RejectedPiece) (bool, error) {
	kept, err := r.store.KeepRejected(ctx, r.claim.Writer, store.RejectedPiece{
		Writer: piece.Writer, Schema: piece.Schema, Before: piece.Before, Lines: piece.Lines, Rows: piece.Rows, Dry: r.claim.Run.Options.DryRun,
	}, store.RejectedRoom)
	return kept, databaseFault(err)
}

func (r rejects) Adopt(ctx context.Context, run string) error {
	return databaseFault(r.store.AdoptRejected(ctx, r.claim.Writer, run))
}

func (r rejects) Read(ctx context.Context, yield func(*batch.Schema, []byte) error) error {
	run := r.claim.Run.Options.Resend
	rejection, err := r.store.Rejection(ctx, run, 0)
	if err != nil {
		return databaseFault(err)
	}
	var stopped error
	err = r.store.ReadRejected(ctx, run, func(lines []byte) error {
		stopped = yield(rejection.Schema, lines)
		return stopped
	})
	if stopped != nil {
		return stopped
	}
	return databaseFault(err)
}
