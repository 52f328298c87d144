package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/engine/mapping"
)

// mapper takes a reading's rows to the fields of a connector.Fixed.
type mapper struct {
	*mapping.Program
	// converter is nil unless the sink is connector.Strict.
	converter connector.Converter
}

func checkMapping(to api.To, sink connector.Sink) error {
	if _, fixed := sink.(connector.Fixed); !fixed && len(to.Mapping)+len(to.Ignore) > 0 {
		return connector.Invalid("%s takes the columns as they are, so it has no mapping: shape them with steps", to.Object)
	}
	return mapping.Check(to.Mapping)
}

func (r *reading) match(ctx context.Context, spec api.PipelineSpec, sink connector.Fixed, target connector.Target) (*mapping.Match, error) {
	fields, err := sink.Fields(ctx, target)
	if err != nil {
		return nil, blame(fmt.Errorf("reading the fields of %s: %w", target.Object, err), connector.InDestination)
	}
	return mapping.NewMatch(mapping.Input{
		Columns: r.schema, Fields: fields, To: spec.To, Changes: spec.Mode == deltaMode, Additive: spec.Images == additiveImages,
		ReadsStored: slices.ContainsFunc(r.plan.Schema.Fields, func(f batch.Field) bool { return f.Amount == batch.Stored }),
	}), nil
}

func newMapper(ctx context.Context, match *mapping.Match, sink connector.Sink, target connector.Target) (m *mapper, err error) {
	m = new(mapper)
	if m.Program, err = match.Compile(); err != nil {
		return nil, err
	}
	if strict, ok := sink.(connector.Strict); ok {
		m.converter, err = strict.Converter(ctx, target, m.Schema)
	}
	return m, blame(err, connector.InDestination)
}

// addMapping puts the mapping after the steps, if the destination has fields of its own.
func (t *transfer) addMapping(ctx context.Context) error {
	fixed, ok := t.Sink.(connector.Fixed)
	if !ok {
		return nil
	}
	match, err := t.reading.match(ctx, t.Spec, fixed, t.Target)
	if err != nil {
		return err
	}
	if err := match.Complete(); err != nil && match.Problem == nil {
		return err
	}
	if t.mapper, err = newMapper(ctx, match, t.Sink, t.Target); err != nil {
		return err
	}
	t.schema = t.mapper.Schema
	return nil
}

// apply returns the mapped rows with the faults of every cell that cannot be sent, and the rows as
// they would be sent, which is nil if the sink does not tell.
func (m *mapper) apply(b *batch.Batch) (mapped, converted *batch.Batch) {
	if mapped = m.Apply(b); m.converter != nil {
		converted = m.converter.Convert(mapped)
		mapped.Faults = append(mapped.Faults, converted.Faults...)
	}
	return mapped, converted
}

// writeMapped is write for a destination with fixed fields. Rejected rows are kept as they were before the mapping.
func (t *transfer) writeMapped(ctx context.Context, b *batch.Batch) error {
	mapped, converted := t.mapper.apply(b)
	defer func() { mapped.Release() }()
	if converted != nil {
		converted.Release()
	}
	if len(mapped.Faults) > 0 {
		faults := mapped.FaultsByRow()
		if err := t.rejectMapped(ctx, b, faults); err != nil {
			return err
		}
		fitting := rowsWithout(b.Len(), faults)
		all := mapped
		b, mapped = b.Take(fitting), mapped.Take(fitting)
		defer b.Release()
		all.Release()
	}
	if b.Len() == 0 {
		return nil
	}
	start, out := time.Now(), mapped
	if t.schema.Index(batch.SeqColumn) >= 0 {
		out = numbered(mapped, t.schema, t.seq)
		t.seq += int64(b.Len())
	}
	if err := t.keys.Add(out); err != nil {
		return err
	}
	if err := t.send(ctx, b, out); err != nil {
		return blame(err, connector.InDestination)
	}
	t.part.written.Add(out)
	t.Meter.update(func(p *api.Progress) {
		p.Written += int64(out.Len())
		addTime(p, stepWrite, time.Since(start))
	})
	killpoint.Reach("engine.wrote")
	return nil
}

func rowsWithout(count int, faults map[int][]batch.Fault) []int32 {
	rows := make([]int32, 0, count)
	for row := range count {
		if faults[row] == nil {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
