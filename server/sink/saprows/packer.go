// Package saprows is what the destinations share that send flat rows to SAP. A parcel of theirs is a
// JSON array with one object for each row, in SAP's internal forms.
package saprows

import (
	"context"
	"fmt"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/jsonl"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/intake"
	"github.com/spile-hq/spile/server/sink/outbox"
)

// Layout says how rows become parcels.
type Layout struct {
	Object connector.Object
	Plan   *intake.Plan
	// Name, if set, gives the name under which a field is sent.
	Name func(field string) string
	// Numbers writes numbers without quotes.
	Numbers bool
	// MostRows and MostBytes bound a parcel. A row counts as its JSON, but at least as RowBytes.
	// Without MostRows the rows may belong together, and a load that needs a second parcel is refused.
	MostRows, MostBytes, RowBytes int
	// Mode names the field that takes D for a delete. Without one a delete is refused, unless SkipDeletes is set.
	Mode        string
	SkipDeletes bool
	// InsertsOnly refuses every other change.
	InsertsOnly bool
}

// CheckChanges refuses differences, which SAP would take for whole values.
func CheckChanges(object connector.Object, schema *batch.Schema) error {
	if schema.Additive {
		return connector.Invalid("%s takes whole rows, not the differences of an additive delta", object)
	}
	return nil
}

// WouldCut refuses to spread rows over several calls of a function, for the reason given.
func WouldCut(object connector.Object, reason string) error {
	refusal := connector.Invalid("%s, and if %s makes one document of its table, it would make several", reason, object)
	refusal.Advice = "If each row stands for itself, set the destination's option " + RowsOption + ", for example to 1000."
	return refusal
}

type packer struct {
	Layout
	add outbox.AddFunc
	// op is the position of the column of changes, or -1.
	op     int
	keys   [][]byte
	quoted []bool
	mode   []byte

	row, body  []byte
	rows, size int
	seen       int64
}

// NewPacker returns a packer for rows of the schema that the layout's plan was made for.
func NewPacker(layout Layout, schema *batch.Schema, add outbox.AddFunc) outbox.Packer {
	p := &packer{Layout: layout, add: add, op: schema.Index(batch.OpColumn)}
	key := func(name string) []byte {
		if p.Name != nil {
			name = p.Name(name)
		}
		return append(jsonl.AppendString([]byte{','}, []byte(name)), ':')
	}
	for _, field := range p.Plan.Fields {
		p.keys, p.quoted = append(p.keys, key(field.Name)), append(p.quoted, !p.Numbers || !isNumber(field.Type.Kind))
	}
	if p.Mode != "" && p.op >= 0 {
		p.mode = key(p.Mode)
	}
	return p
}

func isNumber(kind abap.Kind) bool {
	switch kind {
	case abap.Packed, abap.Float, abap.Int1, abap.Int2, abap.Int4, abap.Int8:
		return true
	}
	return false
}

func (p *packer) Write(ctx context.Context, b *batch.Batch) error {
	converted := p.Plan.Convert(b)
	defer converted.Release()
	if len(converted.Faults) > 0 {
		fault := converted.Faults[0]
		return &connector.Error{Origin: connector.InData, Err: fmt.Errorf("row %d, field %s: %s", p.seen+int64(fault.Row)+1, p.Plan.Fields[fault.Column].Name, fault.Reason)}
	}
	for row := range b.Len() {
		p.seen++
		op := batch.Insert
		if p.op >= 0 {
			op = b.Columns[p.op].Op(row)
		}
		deletes := op == batch.Delete || op == batch.Reverse
		switch {
		case p.InsertsOnly && op != batch.Insert:
			return p.refuse(op, "It adds up whatever it is sent. Load the changes into a standard aDSO.")
		case p.Omits(b, row):
			continue
		case deletes && p.mode == nil:
			return p.refuse(op, "Set the destination's option deletes to skip if they do not matter there.")
		}
		p.encode(converted, row, deletes)
		if err := p.take(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Omits implements [outbox.Omitter].
func (p *packer) Omits(b *batch.Batch, row int) bool {
	if p.op < 0 {
		return false
	}
	op := b.Columns[p.op].Op(row)
	return op == batch.Before || p.SkipDeletes && (op == batch.Delete || op == batch.Reverse)
}

func (p *packer) refuse(op batch.Op, advice string) error {
	return &connector.Error{
		Origin: connector.InSettings, Advice: "Nothing of this load was sent. " + advice,
		Err: fmt.Errorf("row %d is a change of the kind %s, which %s cannot take", p.seen, op, p.Object),
	}
}

func (p *packer) encode(converted *batch.Batch, row int, deletes bool) {
	text := p.row[:0]
	for i, key := range p.keys {
		if text = append(text, key...); p.quoted[i] {
			text = jsonl.AppendString(text, converted.Columns[i].Bytes(row))
		} else {
			text = append(text, converted.Columns[i].Bytes(row)...)
		}
	}
	if text = append(text, p.mode...); deletes {
		text = append(text, `"D"`...)
	} else if p.mode != nil {
		text = append(text, `""`...)
	}
	text[0] = '{'
	text = append(text, '}')
	p.row = text
}

// take adds the encoded row to a parcel that has room for it.
func (p *packer) take(ctx context.Context) error {
	size := max(len(p.row), p.RowBytes)
	if p.rows > 0 && (p.rows == p.MostRows || p.size+size > p.MostBytes) {
		if p.MostRows == 0 {
			return WouldCut(p.Object, fmt.Sprintf("only %d rows fit into one call", p.rows))
		}
		if err := p.Flush(ctx); err != nil {
			return err
		}
	}
	p.body = append(append(p.body, ','), p.row...)
	p.rows, p.size = p.rows+1, p.size+size
	return nil
}

func (p *packer) Flush(context.Context) error {
	if p.rows == 0 {
		return nil
	}
	p.body[0] = '['
	err := p.add(p.rows, append(p.body, ']'))
	p.body, p.rows, p.size = p.body[:0], 0, 0
	return err
}
