package topic

import (
	"context"
	"errors"
	"maps"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/spile-hq/spile/server/connector"
)

var (
	committed = kgo.FetchIsolationLevel(kgo.ReadCommitted())
	// noGaps fails a read that retention overtakes.
	noGaps = kgo.ConsumeResetOffset(kgo.NoResetOffset())

	errEnough = errors.New("enough records")
)

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	unread, err := s.survey(ctx, request.Subject, request.Position)
	if err != nil {
		return nil, err
	}
	plan := &connector.Plan{Schema: unread.schema(request.Options), Residual: request.Where, OnlyNewKeys: len(request.Key) == 0}
	if request.Delta {
		plan.Schema = plan.Schema.WithOp()
	}
	plan.Read = func(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
		r := &reading{source: s, request: request, unread: unread, out: out, at: unread.position, rows: newRows(plan.Schema, request, len(unread.Fields))}
		r.at.Next = maps.Clone(r.at.Next)
		return r.read(ctx)
	}
	return plan, nil
}

type reading struct {
	*source
	request connector.ReadRequest
	unread  *stretch
	out     connector.Output
	rows    *rows
	// at is the position after the last record taken.
	at position
	// taken counts the rows of the run, and uncommitted those since its last commit.
	taken, uncommitted int64
}

func (r *reading) read(ctx context.Context) (connector.ReadResult, error) {
	r.out.Expect(r.unread.length())
	// A key may repeat from the first record on, which it must not in a first load. So that is an empty one.
	if r.request.Delta && len(r.request.Position) == 0 && len(r.request.Key) > 0 {
		if err := r.out.(connector.Committer).Commit(ctx, connector.ReadResult{Position: r.at.encode(), EndsFirstLoad: true}); err != nil {
			return connector.ReadResult{}, err
		}
	}
	// What goes wrong downstream keeps its own explanation.
	var stopped error
	err := r.cluster.Scan(ctx, r.unread.topic, r.unread.Next, r.unread.ends, func(record *kgo.Record) error {
		stopped = r.take(ctx, record)
		return stopped
	}, committed, noGaps)
	switch {
	case err == nil:
		maps.Copy(r.at.Next, r.unread.ends)
	case stopped == nil:
		return connector.ReadResult{}, r.explain(r.unread.topic, err)
	case !errors.Is(stopped, errEnough):
		return connector.ReadResult{}, stopped
	}
	if r.rows.tombstones > 0 {
		r.request.Log.Warn("Passed over tombstones, which only a delta with a key can turn into deletes", "records", r.rows.tombstones)
	}
	return connector.ReadResult{Position: r.at.encode()}, r.flush(ctx)
}

func (r *reading) take(ctx context.Context, record *kgo.Record) error {
	if record.Attrs.IsControl() {
		return nil
	}
	if r.request.Delta && r.uncommitted >= int64(r.request.Options.Int(rowsOption)) {
		if err := r.commit(ctx); err != nil {
			return err
		}
	}
	added, err := r.rows.add(ctx, r.schemas, record, r.request.Delta && r.taken > 0)
	if errors.Is(err, errNewField) {
		r.request.Log.Info("The run ends before a record with a new field, which the next run adds", "partition", record.Partition, "offset", record.Offset)
		return errEnough
	}
	if r.at.Next[record.Partition] = record.Offset + 1; err != nil || !added {
		return err
	}
	r.taken++
	r.uncommitted++
	switch {
	case r.request.Where == nil && r.taken == r.request.Limit:
		return errEnough
	case r.rows.full():
		return r.flush(ctx)
	}
	return nil
}

func (r *reading) commit(ctx context.Context) error {
	if err := r.flush(ctx); err != nil {
		return err
	}
	r.uncommitted = 0
	return r.out.(connector.Committer).Commit(ctx, connector.ReadResult{Position: r.at.encode(), EndsFirstLoad: true})
}

func (r *reading) flush(ctx context.Context) error {
	if b := r.rows.handOver(); b != nil {
		return r.out.Emit(ctx, b)
	}
	return nil
}
