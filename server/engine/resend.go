package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// CheckResend refuses a destination to which rejected rows cannot be sent on their own.
func CheckResend(sink connector.Sink, target connector.Target) error {
	if _, fixed := sink.(connector.Fixed); !fixed {
		return connector.Invalid("only rows that were mapped to a destination's own fields can be sent again")
	}
	if target.Write == connector.Replace {
		return connector.Invalid("these rows would replace all that %s holds: run the pipeline again instead", target.Object)
	}
	return nil
}

// planResend prepares to send the rows that an earlier run rejected. They have been through the
// steps, so only the mapping is applied anew, and those that still fail are rejected again.
func (t *Task) planResend(ctx context.Context, destination connector.Destination) (*transfer, error) {
	if err := CheckResend(t.Sink, t.Target); err != nil {
		return nil, err
	}
	var schema *batch.Schema
	err := t.Rejects.Read(ctx, func(s *batch.Schema, _ []byte) error {
		schema = s
		return errEnough
	})
	if err == nil {
		return nil, connector.Invalid("the rejected rows of run %d are gone", t.Options.Resend)
	} else if !errors.Is(err, errEnough) {
		return nil, blame(err, connector.InSpile)
	}
	object, err := connector.ParseObject(t.Spec.From.Object)
	if err != nil {
		return nil, err
	}
	r := &reading{object: object, schema: schema, plan: &connector.Plan{Schema: schema, Read: t.readRejected}}
	if r.columns, err = positions(schema, schema.Names()); err != nil {
		return nil, err
	}
	t.Spec.BadValues = rejectBadValues
	planned := &transfer{Task: t, reading: r, destination: destination}
	if err := planned.addMapping(ctx); err != nil {
		return nil, err
	}
	if schema.Index(batch.OpColumn) >= 0 {
		planned.schema = planned.schema.WithSeq()
	}
	if last := destination.Checkpoint(); last != nil {
		if planned.seq = last.Seq; last.Run == t.Writer.Run {
			planned.committed = &last.Receipt
		}
	}
	return planned, nil
}

func (t *Task) readRejected(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
	return connector.ReadResult{}, t.Rejects.Read(ctx, func(schema *batch.Schema, lines []byte) error {
		b := batch.New(schema)
		for line := range bytes.Lines(lines) {
			if err := appendRejected(b, line); err != nil {
				return blame(fmt.Errorf("reading a rejected row: %w", err), connector.InSpile)
			}
		}
		return out.Emit(ctx, b)
	})
}

// appendRejected gives a row back the faults that it was read with, since null must not stand in for a bad value.
func appendRejected(b *batch.Batch, line []byte) error {
	var rejected api.RejectedRow
	if err := json.Unmarshal(line, &rejected); err != nil {
		return err
	}
	for _, cell := range rejected.Faults {
		if cell.Mapped {
			continue
		}
		fault := batch.Fault{Row: b.Len(), Column: b.Schema.Index(cell.Field), Raw: cell.Raw, Reason: cell.Reason}
		if fault.Column < 0 {
			fault.Column, fault.Reason = 0, cell.Field+": "+cell.Reason
		}
		b.Faults = append(b.Faults, fault)
	}
	for i, field := range b.Schema.Fields {
		if text := rejected.Row[field.Name]; text == nil {
			b.Columns[i].AppendNull()
		} else if err := b.Columns[i].AppendParsed([]byte(*text)); err != nil {
			return fmt.Errorf("field %s: %w", field.Name, err)
		}
	}
	return nil
}

// inPlace returns a resend's checkpoint, which leaves the pipeline where the last one put it.
func inPlace(last, resend *connector.Checkpoint) *connector.Checkpoint {
	if last == nil {
		return resend
	}
	kept := *last
	kept.Writer, kept.Receipt, kept.Seq, kept.Partial = resend.Writer, resend.Receipt, resend.Seq, false
	return &kept
}
