package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
	"github.com/spile-hq/spile/server/sink/kafka/record"
	"github.com/spile-hq/spile/server/sink/spool"
)

// maxSetbacks is how many transactions in a row may be aborted. Each is a quarter of the one before.
const maxSetbacks = 6

// summary ends a spool, and makes it all that is needed to publish a load.
type summary struct {
	Checkpoint connector.Checkpoint `json:"checkpoint"`
	record.Framing
	Records int64 `json:"records"`
}

// publication moves a sealed spool into the topic. Its first transaction is the load's commit
// point: before it the load can be dropped, and after it the load must be finished.
type publication struct {
	d    *destination
	name string
	file *spool.File
	summary
	buffer []byte
}

// run publishes whatever the ledger does not show as published, and then removes the spool.
func (p *publication) run(ctx context.Context) error {
	d := p.d
	largest := d.Options.Int("transaction_mb") << 20
	predecessor, budget := d.ledger.Done.Load, largest
	for setbacks := 0; d.ledger.Done.Load != p.name; connector.Pulse(ctx) {
		if open := d.ledger.Open.Load; d.ledger.Done.Load != predecessor || open != "" && open != p.name {
			return errors.New("another worker has committed for this pipeline meanwhile")
		}
		sent, err := p.transact(ctx, budget)
		if err == nil {
			setbacks, budget = 0, min(max(budget, sent+sent/4), largest)
			continue
		}
		if !wasAborted(err) {
			return err
		}
		if setbacks++; setbacks > maxSetbacks {
			return &connector.Error{
				Origin: connector.InDestination, Passing: true, Err: fmt.Errorf("the brokers keep aborting transactions: %w", err),
				Advice: "Check the brokers' load, and that no copy of this installation runs the same pipeline.",
			}
		}
		budget = sent / 4
		if err := d.claim(ctx); err != nil {
			return err
		}
		d.Log.Warn("Kafka aborted a transaction; going on from the last one that was committed", "cause", err.Error())
	}
	// The load is committed whatever comes of these two: the next run repeats them.
	d.memo.TopicID = d.topic.ID
	if err := errors.Join(p.file.Remove(), d.confirmLease(ctx)); err != nil {
		d.Log.Warn("Could not clean up after the commit", "cause", err.Error())
	}
	return nil
}

// wasAborted reports whether the transaction ran out of time or lost its id, be it to a successor,
// to a stale worker, or by lying idle.
func wasAborted(err error) bool {
	return cluster.IsAny(err, kerr.ProducerFenced, kerr.InvalidProducerEpoch, kerr.InvalidTxnState, kerr.TransactionAbortable,
		kerr.InvalidProducerIDMapping, kerr.UnknownProducerID)
}

// transaction is the records on their way to one commit.
type transaction struct {
	client  *kgo.Client
	bytes   int
	failure atomic.Pointer[error]
	// promise is made once, which spares an allocation per record.
	promise func(*kgo.Record, error)
}

func begin(client *kgo.Client) (*transaction, error) {
	t := &transaction{client: client}
	t.promise = t.note
	return t, client.BeginTransaction()
}

func (t *transaction) note(_ *kgo.Record, err error) {
	if err != nil {
		failure := err
		t.failure.CompareAndSwap(nil, &failure)
	}
}

func (t *transaction) send(ctx context.Context, r *kgo.Record) {
	t.bytes += len(r.Key) + len(r.Value)
	t.client.Produce(ctx, r, t.promise)
}

func (t *transaction) flush(ctx context.Context) error {
	err := t.client.Flush(ctx)
	if failure := t.failure.Load(); failure != nil {
		return *failure
	}
	return err
}

// transact commits about budget bytes of the spool with the ledger's record of that, and returns how many it sent.
func (p *publication) transact(ctx context.Context, budget int) (int, error) {
	d := p.d
	// By then the brokers have aborted it, so they can only be away.
	ctx, cancel := context.WithTimeout(ctx, d.producer.Limit+cluster.Patience)
	defer cancel()
	t, err := begin(d.producer.Client)
	if err != nil {
		return 0, err
	}
	next, err := p.sendChunk(ctx, t, budget)
	if err == nil {
		killpoint.Reach("kafka.sent")
		err = p.commit(ctx, t, next)
	}
	if err != nil {
		if !wasAborted(err) {
			t.abort(ctx)
		}
		return t.bytes, fmt.Errorf("publishing to topic %s: %w", d.topic.Name, err)
	}
	if d.ledger = next; next.Open.Load != "" {
		killpoint.Reach("kafka.chunk")
	} else {
		killpoint.Reach("kafka.published")
	}
	return t.bytes, nil
}

// abort frees the consumers that wait behind a failed transaction. Otherwise the next claim does, or the time limit.
func (t *transaction) abort(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	if t.client.AbortBufferedRecords(ctx) == nil {
		_ = t.client.EndTransaction(ctx, kgo.TryAbort)
	}
}

// sendChunk returns the ledger as it will be once what it sent is committed.
func (p *publication) sendChunk(ctx context.Context, t *transaction, budget int) (next ledger, err error) {
	d := p.d
	host, _ := os.Hostname() // It is only a hint for people.
	open := ledgerEntry{Version: ledgerVersion, TopicID: d.topic.ID, Load: p.name, Offset: max(d.ledger.Open.Offset, spool.Start), Records: d.ledger.Open.Records, Host: host}
	maker := newRecordMaker(d.topic.Name, p.Framing, p.Checkpoint)
	send := func(r *kgo.Record) {
		open.Records++
		t.send(ctx, r)
	}
	// The rest of the time is for the records that are still buffered by then.
	for stop := time.Now().Add(d.producer.Limit / 4); open.Offset < p.file.End() && t.failure.Load() == nil; {
		if p.buffer, open.Offset, err = p.file.Block(p.buffer, open.Offset); err != nil {
			return next, p.unreadable(err)
		}
		for rest := p.buffer; len(rest) > 0; {
			var entry record.Entry
			if entry, rest, err = record.NextEntry(rest); err != nil {
				return next, p.unreadable(err)
			}
			maker.make(entry, send)
		}
		if t.bytes >= budget || time.Now().After(stop) {
			break
		}
	}
	if next = (ledger{Done: d.ledger.Done, Open: open}); open.Offset == p.file.End() {
		if open.Records != p.Records {
			return next, p.unreadable(fmt.Errorf("it should hold %d records, and holds %d", p.Records, open.Records))
		}
		next = ledger{Done: ledgerEntry{
			Version: ledgerVersion, TopicID: d.topic.ID, Load: p.name, Checkpoint: &p.Checkpoint, KeyForm: cmp.Or(p.KeyForm, d.ledger.Done.KeyForm),
		}}
	}
	return next, t.flush(ctx)
}

func (p *publication) commit(ctx context.Context, t *transaction, next ledger) error {
	records, err := p.d.ledgerRecords(next)
	if err != nil {
		return err
	}
	for _, r := range records {
		t.send(ctx, r)
	}
	if err := t.flush(ctx); err != nil {
		return err
	}
	killpoint.Reach("kafka.committing")
	return t.client.EndTransaction(ctx, kgo.TryCommit)
}
