package outbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sink/spool"
)

// grace is how long a parcel under way outlives its context, so that a shutdown seldom leaves one in doubt.
const grace = 800 * time.Millisecond

// sending takes the open load to its end.
type sending struct {
	*destination
	summary
	file  *spool.File
	block []byte
	// said is a person's answer, until it has been acted on.
	said verdict
}

func (s *sending) run(ctx context.Context) error {
	s.said, s.entry.Question = s.answer(), ""
	if err := s.record(ctx); err != nil {
		return err
	}
	if err := s.mark(); err != nil {
		return err
	}
	killpoint.Reach("outbox.opened")
	if err := s.sendAll(ctx); err != nil {
		return err
	}
	if err := s.finish(ctx); err != nil {
		return err
	}
	killpoint.Reach("outbox.finished")
	if err := s.complete(ctx); err != nil {
		return err
	}
	killpoint.Reach("outbox.completed")
	// The next Open removes a spool that stays.
	_ = s.file.Remove()
	return nil
}

func (s *sending) delivery() *Delivery {
	return &Delivery{Log: s.Log, d: s.destination, checkpoint: s.summary.Checkpoint}
}

func (s *sending) sendAll(ctx context.Context) error {
	lingering, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, stop) })()

	open, start := s.entry.Open, time.Now()
	parcels, rows := open.Parcels, open.Rows
	for open.Offset != s.file.End() && ctx.Err() == nil {
		parcel, next, err := s.read()
		if err != nil {
			return s.unreadable(lingering, err)
		}
		if err := s.deliver(lingering, parcel); err != nil {
			return err
		}
		// The next parcel's intent records this too.
		open.Offset, open.Parcels, open.Rows, open.InDoubt = next, parcel.Number, open.Rows+int64(parcel.Rows), false
		connector.Pulse(ctx)
	}
	if err := s.record(lingering); err != nil {
		return err
	}
	if open.Parcels > parcels {
		s.Log.Info("Sent", "rows", open.Rows-rows, "batches", open.Parcels-parcels, "took", time.Since(start).Round(time.Millisecond))
	}
	return context.Cause(ctx)
}

func (s *sending) read() (parcel Parcel, next int64, err error) {
	open := s.entry.Open
	if s.block, next, err = s.file.Block(s.block, open.Offset); err != nil {
		return parcel, 0, err
	}
	if len(s.block) < rowsSize {
		return parcel, 0, spool.ErrDamaged
	}
	id := sha256.Sum256(fmt.Appendf(nil, "%s %d", open.Name, open.Parcels))
	return s.takeTickets(Parcel{
		ID: fmt.Sprintf("%X", id[:16]), Number: open.Parcels + 1, FirstRow: open.Rows + 1,
		Rows: int(binary.LittleEndian.Uint32(s.block)), Body: s.block[rowsSize:],
	}), next, nil
}

func (s *sending) name(parcel Parcel) string {
	return fmt.Sprintf("batch %d of %d (rows %d to %d)", parcel.Number, s.Parcels, parcel.FirstRow, parcel.FirstRow+int64(parcel.Rows)-1)
}

// deliver returns nil once the parcel needs no more sending.
func (s *sending) deliver(ctx context.Context, parcel Parcel) error {
	said, open := s.said, s.entry.Open
	s.said = ""
	switch {
	case said == skip:
		open.Pending = nil
		s.warn("Left out", "A person chose to leave out %s, which the destination had refused. The rows and totals written include it.", s.name(parcel))
		return nil
	case !open.InDoubt:
	case said == arrived:
		open.settleRefusals()
		s.warn("Unconfirmed", "The destination did not confirm %s. A person said that it arrived.", s.name(parcel))
		return nil
	case said == again:
		s.warn("Sent again", "The destination did not confirm %s. A person chose to send it again.", s.name(parcel))
		open.InDoubt = false
	default:
		switch outcome, err := s.inquire(ctx, parcel); {
		case mayPass(ctx, err):
			return err
		case outcome == Unknown:
			return s.unknown(ctx, parcel, cmp.Or(err, errors.New("an earlier attempt got no answer")))
		case outcome == Arrived:
			s.confirm(parcel)
			return nil
		case outcome == MayDouble:
			s.warn("Sent again", "The destination did not confirm %s, so it was sent again. Its rows may be there twice.", s.name(parcel))
		}
	}
	return s.send(ctx, parcel)
}

func (s *sending) send(ctx context.Context, parcel Parcel) error {
	open := s.entry.Open
	parcel.Repeated, open.InDoubt, open.Pending = open.InDoubt, true, nil
	if err := s.record(ctx); err != nil {
		return err
	}
	killpoint.Reach("outbox.intended")
	err := NotArrived(connector.CheckLease(ctx))
	if err == nil {
		err = s.Receiver.Send(ctx, s.delivery(), parcel)
	}
	switch {
	case err == nil:
		killpoint.Reach("outbox.sent")
		s.confirm(parcel)
		return nil
	case surelyNotArrived(err):
		open.InDoubt = parcel.Repeated
		return s.failed(ctx, parcel, err)
	}
	switch outcome, unanswered := s.inquire(ctx, parcel); {
	case outcome == Arrived:
		s.Log.Info("The reply to "+s.name(parcel)+" failed, but the destination has it", "cause", err.Error())
		s.confirm(parcel)
		return nil
	case mayPass(ctx, unanswered):
		return fmt.Errorf("%s was not confirmed (%s), and asking for it failed: %w", s.name(parcel), err.Error(), unanswered)
	case outcome == Unknown:
		return s.unknown(ctx, parcel, err)
	}
	return s.failed(ctx, parcel, err)
}

func (s *sending) confirm(parcel Parcel) {
	s.entry.Report.Parcels++
	s.entry.Report.Rows += int64(parcel.Rows - s.entry.Open.settleRefusals())
}

func (s *sending) inquire(ctx context.Context, parcel Parcel) (Outcome, error) {
	asker, ok := s.Receiver.(Asker)
	if !ok {
		return Unknown, nil
	}
	outcome, err := asker.Ask(ctx, s.delivery(), parcel)
	if err != nil {
		return Unknown, err
	}
	s.entry.Open.InDoubt = outcome != Missing
	return outcome, nil
}

// mayPass reports whether a later attempt could succeed without a person's answer.
func mayPass(ctx context.Context, err error) bool {
	return err != nil && (ctx.Err() != nil || explain(err).Passing || explain(err).RefusedLogon != "")
}

// failed ends the attempt at a parcel that has not been confirmed.
func (s *sending) failed(ctx context.Context, parcel Parcel, cause error) error {
	open, named := s.entry.Open, fmt.Errorf("%s: %w", s.name(parcel), cause)
	switch {
	case open.Parcels == 0 && !open.InDoubt:
		// Nothing has arrived, so the next attempt may as well read the source, perhaps corrected.
		s.entry.Open = nil
		if err := s.record(ctx); err != nil {
			return err
		}
		return errors.Join(fmt.Errorf("nothing of this load is at the destination: %w", named), diskFault(s.file.Remove()))
	case mayPass(ctx, cause):
		return cmp.Or(s.record(ctx), named)
	case open.InDoubt:
		return s.unknown(ctx, parcel, cause)
	}
	return s.ask(ctx, fmt.Errorf("%w; the %s before it stay at the destination", named, count(open.Rows, "row", "rows")),
		"The rest of the load is kept.", option{again, "Send this batch again"}, option{skip, "Leave this batch out"}, giveUp)
}

func (s *sending) unknown(ctx context.Context, parcel Parcel, cause error) error {
	return s.ask(ctx, &connector.Error{Origin: connector.InDestination, Err: fmt.Errorf("it is unknown whether %s arrived: %w", s.name(parcel), cause)},
		fmt.Sprintf("Nothing is sent until you have looked in %s. The rest of the load is kept.", cmp.Or(s.Where, s.Object.String())),
		option{arrived, "It arrived"}, option{again, "Send it again"}, giveUp)
}

func (s *sending) unreadable(ctx context.Context, cause error) error {
	advice := "Restore the folder work in Spile's data folder, and resume."
	if errors.Is(cause, os.ErrNotExist) {
		advice = "Workers must share the data folder. Resume on one that has the spool."
	}
	return s.ask(ctx, connector.Explain(fmt.Errorf("%s of a load were sent, and this worker cannot read the rest from its spool; reading the source again would send them twice: %w",
		count(s.entry.Open.Rows, "row", "rows"), cause), connector.InSpile), advice, giveUp)
}

func (s *sending) finish(ctx context.Context) error {
	finisher, ok := s.Receiver.(Finisher)
	if !ok {
		return nil
	}
	if s.said == arrived {
		s.warn("Unconfirmed", "The destination did not confirm that the load took effect. A person said that it did.")
		return nil
	}
	checks, err := finisher.Finish(ctx, s.delivery())
	if err == nil || mayPass(ctx, err) {
		s.entry.Report.Finished = checks
		return err
	}
	return s.ask(ctx, err, "The rows are not sent again unless you give the load up.", option{again, "Try again"}, option{arrived, "It took effect"}, giveUp)
}

func (s *sending) complete(ctx context.Context) error {
	done := s.entry.Open.amend(s.summary.Checkpoint)
	done.Receipt.Checks = slices.Concat(done.Receipt.Checks, s.entry.Report.checks())
	s.entry.Done, s.entry.Open = &done, nil
	return s.record(ctx)
}
