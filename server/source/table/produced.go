package table

import (
	"context"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/columns"
	"github.com/spile-hq/spile/server/sap/currency"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const storedOption = "sends_stored_amounts"

// AmountOptions are the settings of a source whose rows one call produces.
var AmountOptions = append(slices.DeleteFunc(slices.Clone(Options), func(o connector.Option) bool { return o.Name == pageOption }), StoredAmountsOption)

// StoredAmountsOption settles the doubt of [Object.MaybeShifted].
var StoredAmountsOption = connector.Option{Name: storedOption, Label: "It sends stored amounts", Type: connector.BoolOption, Default: "false", Advanced: true,
	Help: "Confirms that the function or query sends 100 JPY as 1.00 in CURR fields. Until then, an amount that depends on this stops the run."}

// Producer yields every row of an object, with a cell for each of its fields. The rows count only
// if it then succeeds.
type Producer func(ctx context.Context, yield rfc.RowFunc) error

// PlanProduced prepares a read of rows that one call produces, such as a function's. Their amounts
// are treated as a table's are, and conditions are left to the engine.
func (t *Tables) PlanProduced(ctx context.Context, object *Object, request connector.ReadRequest, produce Producer) (*connector.Plan, error) {
	r, plan, err := t.begin(ctx, object, request)
	if err != nil {
		return nil, err
	}
	r.out = r.schema
	plan.Schema, plan.Residual = r.out, request.Where
	plan.Read = func(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
		return connector.ReadResult{}, r.receive(ctx, produce, out)
	}
	return plan, nil
}

// previewBytes bounds the rows that a preview with a condition holds back.
const previewBytes = 16 * batch.TargetSize

func (r *read) receive(ctx context.Context, produce Producer, out connector.Output) error {
	stored := &batch.Schema{Name: r.out.Name, Fields: make([]batch.Field, len(r.table.Fields))}
	decoders := make([]columns.Decoder, len(stored.Fields))
	for i := range stored.Fields {
		stored.Fields[i], _ = columns.FieldOf(&r.table.Fields[i]) // The shape has checked it.
		decoders[i] = columns.DecoderFor(r.table.Fields[i].Type)
	}
	emit := func(b *batch.Batch) error {
		if err := r.complete(ctx, b); err != nil {
			return err
		}
		return out.Emit(ctx, b)
	}
	// A limited read ends once it has its rows, so they wait until the call is known to have succeeded.
	// So do those whose currency takes another call, which might wait for this one's place forever.
	limit, hold := r.request.Limit, r.request.Limit > 0 || len(r.added) > 0
	var held []*batch.Batch
	b, rows, size := batch.New(stored), int64(0), 0
	err := produce(ctx, func(cells [][]byte) error {
		if rows++; limit > 0 && rows > limit && (r.request.Where == nil || r.request.Preview && size > previewBytes) {
			return nil
		}
		for i, cell := range cells {
			if err := decoders[i](&b.Columns[i], cell); err != nil {
				b.AppendFault(i, cell, err.Error())
			}
		}
		if rows%32 != 0 || b.Size() < batch.TargetSize {
			return nil
		}
		full := b
		b, size = batch.New(stored), size+full.Size()
		if hold {
			held = append(held, full)
			return nil
		}
		return emit(full)
	})
	if b.Len() > 0 {
		held = append(held, b)
	}
	for _, b := range held {
		if err == nil {
			err = emit(b)
		}
	}
	return err
}

// checkDoubt refuses the amounts of a column that depend on whether SAP has shifted them. A preview marks them.
func (r *read) checkDoubt(b *batch.Batch, column int, places []int) error {
	if !r.inDoubt {
		return nil
	}
	amounts, field := &b.Columns[column], r.out.Fields[column]
	for row, amount := range amounts.Decimals {
		if places[row] == amounts.Type.Scale || places[row] == currency.Unknown || amount.Sign() == 0 {
			continue
		}
		name := "an unknown currency"
		if field.Currency != "" {
			name = string(b.Columns[r.out.Index(field.Currency)].Bytes(row))
		}
		doubt := doubtAbout(r.request.Object, field.Name, name)
		if !r.request.Preview {
			return doubt
		}
		b.Spoil(column, row, doubt.Error())
	}
	return nil
}

func doubtAbout(object connector.Object, amount, currency string) error {
	return &connector.Error{
		Origin: connector.InSettings,
		Err:    fmt.Errorf("%s sends %s in %s, and does not say whether it has moved the decimal point for that currency", object, amount, currency),
		Advice: "Preview it with the amounts as stored, and compare one such row with what SAP's own screens show.",
		Choices: []connector.Choice{
			{Label: "They differ from SAP's screens, so shift them", Options: connector.Options{storedOption: "true"}},
			{Label: "They equal SAP's screens, so take them as they come", Amounts: string(batch.Stored)},
		},
	}
}
