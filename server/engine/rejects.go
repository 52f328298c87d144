package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// Rejects keeps the rejected rows of destinations that cannot.
type Rejects interface {
	// Keep durably stores a piece, and drops what was stored from its place on. It reports false if there is no room.
	Keep(ctx context.Context, piece RejectedPiece) (bool, error)
	// Adopt takes over the rows that are kept under another connector.Writer.Run, if any still are.
	Adopt(ctx context.Context, run string) error
	// Read yields the lines that [api.RunOptions.Resend] names, in pieces, with the schema of their rows.
	Read(ctx context.Context, yield func(schema *batch.Schema, lines []byte) error) error
}

// RejectedPiece is some rejected rows, as JSON Lines of api.RejectedRow.
type RejectedPiece struct {
	// Writer is the connector.Writer.Run that began their load.
	Writer string
	Schema *batch.Schema
	// Before counts the run's earlier rejected rows.
	Before int64
	Lines  []byte
	Rows   int
}

// rejectMapped sets rows of b aside for faults in the destination's fields.
func (t *transfer) rejectMapped(ctx context.Context, b *batch.Batch, faults map[int][]batch.Fault) error {
	if t.Spec.BadValues != rejectBadValues {
		row := slices.Min(slices.Collect(maps.Keys(faults)))
		fault := faults[row][0]
		return &connector.Error{
			Origin: connector.InData,
			Err: fmt.Errorf("%s, field %s, %s: %s (given %q)", t.Target.Object, t.schema.Fields[fault.Column].Name,
				rowName(b, row, t.part.written.Rows), fault.Reason, fault.Raw),
			Advice:  "Correct the value or the mapping, or set bad values to reject to put such rows aside. A dry run lists them all.",
			Choices: []connector.Choice{{Label: "set such rows aside", BadValues: rejectBadValues}},
		}
	}
	lines, err := rejectedLines(b, faults, t.schema)
	if err != nil {
		return err
	}
	return t.setAside(ctx, lines, len(faults))
}

// setAside gives rejected rows to whoever keeps them.
func (t *transfer) setAside(ctx context.Context, lines []byte, rows int) error {
	before := t.part.rejected
	if t.committed != nil {
		before += t.committed.Rejected
	}
	t.part.rejected += int64(rows)
	if keeper, ok := t.part.load.(connector.RejectKeeper); ok {
		return blame(keeper.Reject(ctx, lines, rows), connector.InDestination)
	}
	if t.Rejects != nil && !t.rejectsFull {
		kept, err := t.Rejects.Keep(ctx, RejectedPiece{t.Writer.Run, t.reading.schema, before, lines, rows})
		if err != nil {
			return blame(err, connector.InSpile)
		}
		t.rejectsFull = !kept
	}
	switch {
	case t.Options.DryRun:
	case t.mapper == nil || t.Rejects == nil:
		for line := range strings.Lines(string(lines)) {
			t.Log.Warn("Rejected a row", "row", strings.TrimSpace(line))
		}
	case t.rejectsFull:
		return noRoom()
	}
	return nil
}

func noRoom() error {
	return &connector.Error{
		Origin: connector.InData, Err: errors.New("there is no room for more rejected rows of this pipeline, and none may be lost"),
		Advice: "Find the cause with a dry run and correct it. Send again or discard the rejected rows of earlier runs.",
	}
}

// adoptRejects makes the rejected rows of a load this run's, if the destination has made the load so.
func (t *Task) adoptRejects(ctx context.Context, last *connector.Checkpoint) error {
	if t.Rejects == nil || last == nil || last.Run != t.Writer.Run || last.RejectedBy == "" || last.RejectedBy == last.Run {
		return nil
	}
	return blame(t.Rejects.Adopt(ctx, last.RejectedBy), connector.InSpile)
}
