package intake

import (
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// Plan converts the batches of one schema. It is safe for concurrent use.
type Plan struct {
	// Fields are the target's fields that the rows fill, in the order of the converted columns.
	Fields []*Field

	schema *batch.Schema
	cells  []cell
}

// cell appends the internal form of a value, which is given in canonical text and is not null.
type cell func(dst, text []byte, b *batch.Batch, row int) ([]byte, error)

// Plan prepares for rows whose columns are fields of [Target.Schema], in any order, perhaps followed
// by batch.OpColumn and batch.SeqColumn. A column of stored amounts is not shifted.
func (t *Target) Plan(schema *batch.Schema) (*Plan, error) {
	p := &Plan{schema: &batch.Schema{Name: t.Name, Description: t.Description}}
	for _, given := range schema.Fields {
		if given.Name == batch.OpColumn || given.Name == batch.SeqColumn {
			break
		}
		at := slices.IndexFunc(t.Fields, func(f Field) bool { return f.Name == given.Name })
		if at < 0 {
			return nil, connector.Invalid("%s has no field %s", t.Name, given.Name)
		}
		field := &t.Fields[at]
		convert, err := t.cellFor(field, given, schema)
		if err == nil {
			convert, err = t.onlyInternal(field, convert)
		}
		if err != nil {
			return nil, err
		}
		p.Fields, p.cells = append(p.Fields, field), append(p.cells, convert)
		given.Type, given.Amount = batch.Type{Kind: batch.Text}, ""
		p.schema.Fields = append(p.schema.Fields, given)
	}
	return p, nil
}

// Convert returns a new batch whose cells are the text of [abap.Scalar]s, and leaves b alone. Null
// becomes the initial value. A cell that does not fit is a fault, and its row must not be sent.
func (p *Plan) Convert(b *batch.Batch) *batch.Batch {
	out := batch.New(p.schema)
	var text []byte
	for i, convert := range p.cells {
		from, to, initial := &b.Columns[i], &out.Columns[i], initialOf(p.Fields[i])
		for row := range from.Len() {
			if from.IsNull(row) {
				to.AppendBytes(initial)
				continue
			}
			text = from.AppendText(text[:0], row)
			if data, err := convert(to.Data, text, b, row); err != nil {
				out.AppendFault(i, text, err.Error())
			} else {
				to.Data = data
				to.EndValue()
			}
		}
	}
	return out
}
