package service

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/store"
)

var (
	readRejected    = rule{"rejected.read", auth.Operator}
	discardRejected = rule{"rejected.discard", auth.Operator}
)

const shownRejected = 20

var errEnoughRows = errors.New("enough rows")

// Rejection describes the rejected rows that are kept of an ended run, and shows the first.
func (s *Service) Rejection(ctx context.Context, id int64) (api.Rejection, error) {
	run, kept, err := s.openRejected(ctx, id, "")
	if err != nil {
		return api.Rejection{}, err
	}
	rejection := api.Rejection{Run: id, Rows: kept.Rows, ResentBy: kept.ResentBy, First: []api.RejectedRow{}}
	if rejection.CanSend = s.checkResend(ctx, s.store, run, kept) == nil; rejection.CanSend {
		rejection.Risk = resendRisk(kept)
	}
	err = s.eachRejected(ctx, id, func(row api.RejectedRow) error {
		if rejection.First = append(rejection.First, row); len(rejection.First) == shownRejected {
			return errEnoughRows
		}
		return nil
	})
	if errors.Is(err, errEnoughRows) {
		err = nil
	}
	return rejection, err
}

func (s *Service) openRejected(ctx context.Context, id int64, file string) (run api.Run, kept store.Rejection, err error) {
	if run, err = readRejected.onRun(ctx, s.store, id); err != nil {
		return run, kept, err
	}
	if kept, err = s.store.Rejection(ctx, id, 0); err != nil {
		return run, kept, err
	}
	return run, kept, readRejected.audit(ctx, s.store, run.Pipeline, store.Details{Run: id, File: file})
}

func (s *Service) eachRejected(ctx context.Context, id int64, yield func(api.RejectedRow) error) error {
	return s.store.ReadRejected(ctx, id, func(lines []byte) error {
		for line := range bytes.Lines(lines) {
			var row api.RejectedRow
			if err := json.Unmarshal(line, &row); err != nil {
				return err
			}
			if err := yield(row); err != nil {
				return err
			}
		}
		return nil
	})
}

// DiscardRejected deletes a run's rejected rows, which frees their room.
func (s *Service) DiscardRejected(ctx context.Context, id int64) error {
	if err := discardRejected.somewhere(ctx); err != nil {
		return err
	}
	return s.store.InTx(ctx, func(tx *store.Store) error {
		run, err := discardRejected.onRun(ctx, tx, id)
		if err != nil {
			return err
		}
		if err := tx.DiscardRejected(ctx, id); err != nil {
			return err
		}
		return discardRejected.audit(ctx, tx, run.Pipeline, store.Details{Run: id})
	})
}

// checkRunOptions refuses options that contradict each other.
func checkRunOptions(options api.RunOptions) error {
	switch {
	case options.DryRun && options != (api.RunOptions{DryRun: true}):
		return invalid("dry_run", "a dry run changes nothing, so it takes no other option")
	case options.Resend != 0 && (options.Reinitialize || options.AcceptSchema || options.AcceptDeletes):
		return invalid("resend", "a resend does not read the source, so it cannot re-initialise or accept its changes")
	}
	return nil
}

// claimRejected gives a resend its rows. The pipeline is locked, since the run has just been queued in tx.
func (s *Service) claimRejected(ctx context.Context, tx *store.Store, resend api.Run) error {
	if resend.Options.Resend == 0 {
		return nil
	}
	run, err := readRejected.onRun(ctx, tx, resend.Options.Resend)
	if err != nil {
		return err
	}
	if run.Pipeline != resend.Pipeline {
		return invalid("resend", "run %d belongs to pipeline %s", run.ID, run.Pipeline)
	}
	kept, err := tx.Rejection(ctx, run.ID, resend.ID)
	if err != nil || kept.ResentBy == resend.ID { // The request was repeated with its key.
		return err
	}
	if err := s.checkResend(ctx, tx, run, kept); err != nil {
		return err
	}
	if risk := resendRisk(kept); risk != "" && !resend.Options.AcceptStale {
		return NewProblem(http.StatusConflict, risk, "Compare the rows with the destination. To send them all the same, set accept_stale.")
	}
	return tx.ClaimRejected(ctx, resend)
}

func (s *Service) checkResend(ctx context.Context, st *store.Store, run api.Run, kept store.Rejection) error {
	switch {
	case run.Options.DryRun:
		return invalid("resend", "run %d was a dry run: run the pipeline to send its rows", run.ID)
	case kept.ResentBy != 0:
		return NewProblem(http.StatusConflict, fmt.Sprintf("the rejected rows of run %d were given to run %d already", run.ID, kept.ResentBy), "Rows that it rejects again are kept with that run.")
	}
	pipeline, err := st.Pipeline(ctx, run.Pipeline)
	if err != nil {
		return err
	}
	to := pipeline.Spec.To
	if to.Connection != run.Spec.To.Connection || to.Object != run.Spec.To.Object {
		return invalid("resend", "the pipeline has had another destination since run %d", run.ID)
	}
	link, err := s.openToCheck(ctx, st, to.Connection)
	if err != nil {
		return err
	}
	defer link.Close()
	sink, target, err := link.Target(to)
	if err != nil {
		return err
	}
	return at("resend", engine.CheckResend(sink, target))
}

// resendRisk says what sending old rows now could harm, or is empty.
func resendRisk(kept store.Rejection) string {
	switch {
	case kept.Schema.Index(batch.OpColumn) >= 0 && !kept.Schema.Additive && len(kept.Schema.Keys()) > 0:
		return "these are changes, and each would overwrite any later change of its key that has been loaded"
	case kept.Overtaken:
		return "a later run has sent rows or is about to, so these could arrive twice or overwrite newer ones"
	}
	return ""
}
