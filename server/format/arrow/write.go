// Package arrow writes rows as an Arrow IPC file, uncompressed so that readers can map it into memory.
package arrow

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format"
)

// Format is the Arrow IPC file.
var Format = format.Format{
	Name: "arrow", Title: "Arrow", Ending: ".arrow", MediaType: "application/vnd.apache.arrow.file", NewWriter: newWriter, Read: read,
}

// Stream is the Arrow IPC stream, which can be read as it arrives. Spile only writes it.
var Stream = format.Format{Name: "arrow", Title: "Arrow", MediaType: "application/vnd.apache.arrow.stream", NewWriter: newStreamWriter}

func schemaOf(schema *batch.Schema) *arrow.Schema {
	fields := make([]arrow.Field, len(schema.Fields))
	for i, field := range schema.Fields {
		properties := format.Properties(field, "spile.")
		if description := format.Describe(field); description != "" {
			properties["description"] = description
		}
		fields[i] = arrow.Field{Name: field.Name, Type: typeOf(field.Type), Nullable: true, Metadata: arrow.MetadataFrom(properties)}
	}
	return arrow.NewSchema(fields, nil)
}

func typeOf(t batch.Type) arrow.DataType {
	switch t.Kind {
	case batch.Bytes:
		return arrow.BinaryTypes.Binary
	case batch.Bool:
		return arrow.FixedWidthTypes.Boolean
	case batch.Int32:
		return arrow.PrimitiveTypes.Int32
	case batch.Int64:
		return arrow.PrimitiveTypes.Int64
	case batch.Float64:
		return arrow.PrimitiveTypes.Float64
	case batch.Decimal:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case batch.Date:
		return arrow.FixedWidthTypes.Date32
	case batch.Timestamp:
		return arrow.FixedWidthTypes.Timestamp_us
	default:
		return arrow.BinaryTypes.String
	}
}

// records is what a file and a stream have in common.
type records interface {
	Write(arrow.RecordBatch) error
	io.Closer
}

type writer struct {
	records
	schema *arrow.Schema
}

func newWriter(w io.Writer, schema *batch.Schema, _ int) (format.Writer, error) {
	converted := schemaOf(schema)
	file, err := ipc.NewFileWriter(w, ipc.WithSchema(converted))
	return writer{file, converted}, err
}

func newStreamWriter(w io.Writer, schema *batch.Schema, _ int) (format.Writer, error) {
	converted := schemaOf(schema)
	return writer{ipc.NewWriter(w, ipc.WithSchema(converted)), converted}, nil
}

func (writer) Buffered() int { return 0 }

func (w writer) Write(b *batch.Batch) error {
	if b.Len() == 0 {
		return nil
	}
	arrays := make([]arrow.Array, len(b.Columns))
	for i := range b.Columns {
		c := &b.Columns[i]
		buffers := []*memory.Buffer{nil}
		if c.NullCount() > 0 {
			buffers[0] = memory.NewBufferBytes(bitmap(c.Len(), func(row int) bool { return !c.IsNull(row) }))
		}
		for _, values := range valueBuffers(c) {
			buffers = append(buffers, memory.NewBufferBytes(values))
		}
		arrays[i] = array.MakeFromData(array.NewData(w.schema.Field(i).Type, c.Len(), buffers, nil, c.NullCount(), 0))
	}
	return w.records.Write(array.NewRecordBatch(w.schema, arrays, int64(b.Len())))
}

// valueBuffers shares the column's memory, except for the two kinds that Arrow holds differently.
func valueBuffers(c *batch.Column) [][]byte {
	switch c.Type.Kind {
	case batch.Bool:
		return [][]byte{bitmap(c.Len(), func(row int) bool { return c.Int32s[row] != 0 })}
	case batch.Timestamp:
		micros := make([]int64, c.Len())
		for row, ticks := range c.Int64s {
			micros[row] = batch.Micros(ticks)
		}
		return [][]byte{arrow.GetBytes(micros)}
	case batch.Int32, batch.Date:
		return [][]byte{arrow.GetBytes(c.Int32s)}
	case batch.Int64:
		return [][]byte{arrow.GetBytes(c.Int64s)}
	case batch.Float64:
		return [][]byte{arrow.GetBytes(c.Float64s)}
	case batch.Decimal:
		return [][]byte{arrow.GetBytes(c.Decimals)}
	default:
		return [][]byte{arrow.GetBytes(c.Offsets), c.Data}
	}
}

func bitmap(rows int, isSet func(row int) bool) []byte {
	bits := make([]byte, bitutil.BytesForBits(int64(rows)))
	for row := range rows {
		if isSet(row) {
			bitutil.SetBit(bits, row)
		}
	}
	return bits
}
