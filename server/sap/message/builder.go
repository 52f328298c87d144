package message

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/st"
)

// MaxSize is the most bytes of one message, as rows and as XML.
const MaxSize = 32 << 20

var errTooLarge = fmt.Errorf("it is larger than %d MB", MaxSize>>20)

// Message is one header with its items. It is valid until the function that was given it returns.
type Message struct {
	// Rows is how many rows it was made of, and Items is that or 0.
	Rows, Items int
	XML         []byte

	builder *Builder
	batch   *batch.Batch
	first   int
}

// Key names the message by its header, or by its number if each row is one.
func (m Message) Key() string {
	if len(m.builder.key) == 0 {
		return fmt.Sprintf("number %d", m.builder.count)
	}
	return m.batch.Describe(m.first, m.builder.key)
}

// Builder turns rows into messages in one pass. It holds only the rows of the message under way.
//
// That rows were out of order shows only in [Builder.Finish], so no message may be sent before that.
type Builder struct {
	writer *st.RowWriter
	emit   func(Message) error
	// key identifies a message. header holds the other columns that all its rows must agree in.
	key, header []int
	// presence holds the columns that are all null in the row of a header without items.
	presence []int

	held  *batch.Batch
	keys  *keyCheck
	xml   document
	rows  []int32
	count int64
}

// NewBuilder compiles the layout for a schema. workDir takes the keys that do not fit in memory.
func NewBuilder(layout Layout, schema *batch.Schema, workDir string, emit func(Message) error) (*Builder, error) {
	key, err := layout.key(schema)
	if err != nil {
		return nil, err
	}
	writer, err := layout.bind(schema, key)
	if err != nil {
		return nil, err
	}
	b := &Builder{writer: writer, emit: emit, key: key, held: batch.New(schema), keys: newKeyCheck(schema, key, workDir)}
	b.header = slices.DeleteFunc(slices.Clone(writer.Header), func(column int) bool { return slices.Contains(key, column) })
	b.presence = slices.DeleteFunc(slices.Clone(writer.Items), func(column int) bool {
		return slices.Contains(key, column) || slices.Contains(b.header, column)
	})
	if numbers := schema.Index(batch.ItemColumn); numbers >= 0 {
		b.presence = []int{numbers}
	}
	return b, nil
}

// Write takes the next rows, and emits the messages that they complete. It does not keep the batch.
func (b *Builder) Write(rows *batch.Batch) error {
	first := 0
	if b.held.Len() > 0 {
		first = b.run(b.held, 0, rows, 0)
		if err := b.hold(rows, 0, first); err != nil || first == rows.Len() {
			return err
		}
		if err := b.release(); err != nil {
			return err
		}
	}
	for first < rows.Len() {
		end := b.run(rows, first, rows, first+1)
		if end == rows.Len() {
			return b.hold(rows, first, end)
		}
		if err := b.render(rows, first, end); err != nil {
			return err
		}
		first = end
	}
	return nil
}

// run returns the first row from next on whose key is not that of the model row.
func (b *Builder) run(model *batch.Batch, row int, rows *batch.Batch, next int) int {
	for end := rows.Len(); len(b.key) > 0 && next < end && differing(model, row, rows, next, b.key) < 0; {
		next++
	}
	return next
}

// differing returns a column in which two rows differ, or -1.
func differing(a *batch.Batch, i int, b *batch.Batch, j int, columns []int) int {
	for _, column := range columns {
		if a.Columns[column].Compare(i, &b.Columns[column], j) != 0 {
			return column
		}
	}
	return -1
}

func (b *Builder) hold(rows *batch.Batch, first, end int) error {
	b.rows = b.rows[:0]
	for row := first; row < end; row++ {
		b.rows = append(b.rows, int32(row))
	}
	for i := range b.held.Columns {
		b.held.Columns[i].AppendRows(&rows.Columns[i], b.rows)
	}
	if b.held.Size() > MaxSize {
		return Message{builder: b, batch: b.held}.fault(errTooLarge, "Group by more columns.")
	}
	return nil
}

func (b *Builder) release() error {
	defer b.held.Truncate(0)
	return b.render(b.held, 0, b.held.Len())
}

func (m Message) fault(cause error, advice string) error {
	return &connector.Error{Origin: connector.InData, Err: fmt.Errorf("message %s: %w", m.Key(), cause), Advice: advice}
}

func (b *Builder) render(rows *batch.Batch, first, end int) error {
	b.count++
	m := Message{Rows: end - first, builder: b, batch: rows, first: first}
	if err := b.inspect(&m); err != nil {
		return err
	}
	if err := b.keys.add(rows, first); err != nil {
		return err
	}
	b.xml = b.xml[:0]
	if err := b.writer.Write(&b.xml, rows, first, m.Items); err != nil {
		if _, bad := errors.AsType[*st.ValueError](err); bad {
			return m.fault(err, "Correct the value in the source, or with a step.")
		}
		return m.fault(err, "")
	}
	m.XML = b.xml
	return b.emit(m)
}

// inspect counts the items, and refuses rows that are not one header with its items.
func (b *Builder) inspect(m *Message) error {
	const regroup = "Check that " + GroupByOption + " names the whole key of the header."
	rows := m.batch
	for _, column := range b.key {
		if rows.Columns[column].IsNull(m.first) {
			return m.fault(fmt.Errorf("a row has no %s, so it belongs to no header", rows.Schema.Fields[column].Name), "Correct the row in the source.")
		}
	}
	if !b.writer.Loops && m.Rows > 1 {
		return m.fault(fmt.Errorf("it has %d rows, and the template has no tt:loop over %s", m.Rows, st.ItemsRoot), regroup)
	}
	for row := m.first; row < m.first+m.Rows; row++ {
		if column := differing(rows, m.first, rows, row, b.header); column >= 0 {
			return m.fault(fmt.Errorf("its rows differ in the header column %s", rows.Schema.Fields[column].Name), regroup)
		}
		if len(b.presence) == 0 || slices.ContainsFunc(b.presence, func(column int) bool { return !rows.Columns[column].IsNull(row) }) {
			m.Items++
		}
	}
	if m.Rows > 1 && m.Items < m.Rows {
		return m.fault(errors.New("one of its rows holds no item, as when a header comes twice"),
			regroup+" If an item can be all null, add a column "+batch.ItemColumn+" that is null only for a header without items.")
	}
	if !b.writer.Loops {
		m.Items = 0
	}
	return nil
}

// Finish emits the last message, and fails if the rows of any message were not together.
func (b *Builder) Finish(ctx context.Context) error {
	if b.held.Len() > 0 {
		if err := b.release(); err != nil {
			return err
		}
	}
	return b.keys.finish(ctx)
}

// Close gives back memory and disk.
func (b *Builder) Close() error { return b.keys.sorter.Close() }

// document is the XML of one message.
type document []byte

func (d *document) Write(p []byte) (int, error) {
	if len(*d)+len(p) > MaxSize {
		return 0, errTooLarge
	}
	*d = append(*d, p...)
	return len(p), nil
}
