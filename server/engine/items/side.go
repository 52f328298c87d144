package items

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/batch/filter"
	"github.com/spile-hq/spile/server/batch/spill"
	"github.com/spile-hq/spile/server/connector"
)

var errEnough = errors.New("enough rows")

// side is the rows of one object in the order of their key: as they come if the source can order them,
// and otherwise sorted here.
type side struct {
	object   connector.Object
	plan     *connector.Plan
	residual *filter.Matcher
	limit    int64
	// expect, if set, hears how many rows will come.
	expect func(int64)
	// schema describes the wanted columns, which columns finds in the plan's batches.
	schema  *batch.Schema
	columns []int
	// key is what is joined on. order begins with it.
	key   []int
	order []spill.Key

	// stream is nil unless the rows are taken as they come. It is closed once streamErr is set.
	stream    chan *batch.Batch
	streamErr error
	stop      func()

	mu         sync.Mutex
	sorter     *spill.Sorter
	sorted     *batch.Schema
	read, kept int64
	// firstKeys holds the first key column of the rows within limit.
	firstKeys []string

	// current is nil at the end, and row is the next one in it.
	current *batch.Batch
	row     int
}

func planSide(ctx context.Context, source connector.Source, request connector.ReadRequest, key, thenBy []string) (*side, error) {
	order := slices.Concat(key, slices.DeleteFunc(slices.Clone(thenBy), func(name string) bool { return slices.Contains(key, name) }))
	// A preview does not make the source sort a whole table.
	if !request.Preview {
		request.Order = order
	}
	plan, err := source.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	s := &side{object: request.Object, plan: plan, limit: request.Limit}
	for _, name := range request.Columns {
		if s.columns = append(s.columns, plan.Schema.Index(name)); plan.Schema.Index(name) < 0 {
			return nil, fmt.Errorf("the rows of %s lack the field %s", s.object, name)
		}
	}
	s.schema = plan.Schema.Project(s.columns)
	s.sorted = s.schema.With(batch.Field{Name: "_faults", Type: batch.Type{Kind: batch.Text}})
	for i, name := range order {
		if s.order = append(s.order, spill.Key{Column: s.schema.Index(name)}); i < len(key) {
			s.key = append(s.key, s.schema.Index(name))
		}
	}
	if plan.Residual != nil {
		s.residual, err = filter.Compile(plan.Residual, plan.Schema)
	}
	return s, err
}

// load reads and sorts all rows, and goes to the first.
func (s *side) load(ctx context.Context, workDir string) error {
	s.sorter = spill.NewSorter(s.sorted, s.order, spill.Options{Dir: workDir})
	if err := s.readAll(ctx); err != nil {
		return err
	}
	return s.nextBatch(ctx)
}

// open is load that holds no rows if the source orders them. Only one side may be opened, since two
// reads at a time could wait for each other's connection.
func (s *side) open(ctx context.Context, workDir string) error {
	if !s.plan.Ordered {
		return s.load(ctx, workDir)
	}
	s.stream = make(chan *batch.Batch, 1)
	ctx, s.stop = context.WithCancel(ctx)
	go func() {
		defer close(s.stream)
		s.streamErr = s.readAll(ctx)
	}()
	return s.nextBatch(ctx)
}

func (s *side) readAll(ctx context.Context) error {
	result, err := s.plan.Read(ctx, s)
	switch {
	case s.isFull():
	case err != nil:
		return err
	case result.CountBinds && result.Count != nil && *result.Count != s.read:
		return fmt.Errorf("%s counts %d rows, but %d were read", s.object, *result.Count, s.read)
	}
	return nil
}

func (s *side) isFull() bool { return s.limit > 0 && s.kept >= s.limit }

func (s *side) nextBatch(ctx context.Context) (err error) {
	if s.current != nil {
		s.current.Release()
	}
	if s.row = 0; s.stream != nil {
		if s.current = <-s.stream; s.current == nil {
			return s.streamErr
		}
	} else if s.current, err = s.sorter.Next(ctx); errors.Is(err, io.EOF) {
		s.current, err = nil, nil
	}
	return err
}

func (s *side) close() {
	if s.stream != nil {
		s.stop()
		for unread := range s.stream {
			unread.Release()
		}
	}
	if s.sorter != nil {
		_ = s.sorter.Close() // Nothing in its files is needed any more.
	}
}

// Expect implements [connector.Output].
func (s *side) Expect(rows int64) {
	if s.expect != nil {
		s.expect(rows)
	}
}

// Emit implements [connector.Output].
func (s *side) Emit(ctx context.Context, b *batch.Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	connector.Pulse(ctx)
	if s.read += int64(b.Len()); s.residual != nil {
		b = b.Keep(s.residual.Passes(b))
	}
	if s.limit > 0 {
		b.Truncate(int(s.limit - s.kept))
	}
	wanted := b.Project(s.schema, s.columns)
	for row := 0; s.limit > 0 && row < b.Len(); row++ {
		if first := &wanted.Columns[s.key[0]]; !first.IsNull(row) {
			s.firstKeys = append(s.firstKeys, first.Text(row))
		}
	}
	s.kept += int64(b.Len())
	rows := &batch.Batch{Schema: s.sorted, Columns: append(slices.Clip(wanted.Columns), packFaults(wanted))}
	if s.stream != nil && rows.Len() > 0 {
		// The memory of b goes on in rows.
		s.stream <- rows
		return ctx.Err()
	}
	defer b.Release()
	if s.stream != nil {
		return ctx.Err()
	}
	if err := s.sorter.Add(rows); err != nil {
		return connector.Explain(err, connector.InSpile)
	}
	if s.isFull() {
		return errEnough
	}
	return ctx.Err()
}

// packFaults puts each row's faults into a cell, so that they stay with it through the sort.
func packFaults(b *batch.Batch) (packed batch.Column) {
	packed.Reset(batch.Type{Kind: batch.Text})
	faults := b.FaultsByRow()
	for row := range b.Len() {
		for _, fault := range faults[row] {
			packed.Data = fmt.Appendf(packed.Data, "%d %s %s\n", fault.Column, strconv.Quote(fault.Raw), strconv.Quote(fault.Reason))
		}
		packed.EndValue()
	}
	return packed
}

// faults returns those of a row of the current batch.
func (s *side) faults(row int32) (faults []batch.Fault) {
	for line := range strings.Lines(string(s.current.Columns[len(s.columns)].Bytes(int(row)))) {
		var fault batch.Fault
		_, _ = fmt.Sscanf(line, "%d %q %q", &fault.Column, &fault.Raw, &fault.Reason) // It is what packFaults wrote.
		faults = append(faults, fault)
	}
	return faults
}

func (s *side) hasFaults() bool { return len(s.current.Columns[len(s.columns)].Data) > 0 }

func (s *side) describe() string { return s.current.Describe(s.row, s.key) }
