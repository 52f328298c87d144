package engine_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/engine"
)

// fixedSink has one field, a date, and loads that keep no rejected rows.
type fixedSink struct{ *memorytest.Sink }

func (fixedSink) Fields(context.Context, connector.Target) (*batch.Schema, error) {
	return &batch.Schema{Fields: []batch.Field{{Name: "DAY", Type: batch.Type{Kind: batch.Date}}}}, nil
}

func (s fixedSink) Open(context.Context, connector.WriteRequest) (connector.Destination, error) {
	return s, nil
}

func (s fixedSink) Begin(ctx context.Context, schema *batch.Schema) (connector.Load, error) {
	load, err := s.Sink.Begin(ctx, schema)
	return struct{ connector.Load }{load}, err
}

type fullRejects struct{ engine.Rejects }

func (fullRejects) Keep(context.Context, engine.RejectedPiece) (bool, error) { return false, nil }

func TestARowIsNotRejectedWithoutRoomToKeepIt(t *testing.T) {
	t.Parallel()
	source := &memorytest.Source{Schema: &batch.Schema{Fields: []batch.Field{{Name: "day", Type: batch.Type{Kind: batch.Text}}}}, Rows: []string{"20261231", "soon"}}
	sink := fixedSink{new(memorytest.Sink)}
	task := engine.Task{
		Spec: api.PipelineSpec{From: api.From{Object: "rows:days"}, BadValues: "reject"},
		From: source.Link(), Sink: sink, Target: connector.Target{Write: connector.Append}, Rejects: fullRejects{},
	}
	_, err := engine.Run(t.Context(), task)
	require.ErrorContains(t, err, "no room for more rejected rows")

	task.Options.DryRun = true
	checkpoint, err := engine.Run(t.Context(), task)
	require.NoError(t, err)
	require.EqualValues(t, 1, checkpoint.Receipt.Rejected)
	require.True(t, source.Request.DryRun)
	require.Empty(t, sink.Rows)
}
