package topic

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// maxBatchRows keeps a preview with a condition from decoding far more than it shows.
const maxBatchRows = 4096

var (
	errNewField = errors.New("a record has a field that the read does not know")
	ops         = []batch.Op{batch.Insert, batch.Update, batch.Delete, batch.Before, batch.Reverse, batch.Add}
)

// rows turns records into a batch.
type rows struct {
	schema  *batch.Schema
	request connector.ReadRequest
	// columns finds the records' own fields, which come first in the schema.
	columns map[string]int
	// blamed is the column that carries the fault of a whole record. The engine heeds only those that are asked for.
	blamed     int
	batch      *batch.Batch
	tombstones int
	scratch    scratch
}

func newRows(schema *batch.Schema, request connector.ReadRequest, ownFields int) *rows {
	r := &rows{schema: schema, request: request, columns: map[string]int{}, batch: batch.New(schema)}
	for i, field := range schema.Fields[:ownFields] {
		r.columns[field.Name] = i
	}
	for _, name := range slices.Backward(slices.Concat(request.Key, request.Columns)) {
		r.blamed = max(0, schema.Index(name))
	}
	return r
}

// column returns that of a record's field, or -1. Most records have their fields in the columns' order.
func (r *rows) column(place int, name string) int {
	if place < len(r.columns) && r.schema.Fields[place].Name == name {
		return place
	}
	if column, known := r.columns[name]; known {
		return column
	}
	return -1
}

func (r *rows) full() bool {
	return r.batch.Len() >= maxBatchRows || r.batch.Len()%64 == 0 && r.batch.Size() >= batch.TargetSize
}

// handOver returns the rows so far, or nil if there are none.
func (r *rows) handOver() *batch.Batch {
	if r.batch.Len() == 0 {
		return nil
	}
	full := r.batch
	r.batch = batch.New(r.schema)
	return full
}

// add makes a row of a record. If mayStop is set, one with an unknown field gives [errNewField] rather than a bad value.
func (r *rows) add(ctx context.Context, schemas *schemas, record *kgo.Record, mayStop bool) (added bool, err error) {
	op, data := batch.Insert, record.Value
	var members []member
	var bad error
	switch keyed := r.request.Delta && len(r.request.Key) > 0; {
	case data == nil && !keyed:
		r.tombstones++
		return false, nil
	case data == nil:
		op, data = batch.Delete, record.Key
		members, bad, err = r.keyOf(ctx, schemas, data)
	case keyed:
		op = batch.Update
		fallthrough
	default:
		members, bad, err = schemas.decode(ctx, &r.scratch, data)
	}
	if err != nil {
		return false, err
	}
	for place := range members {
		m := &members[place]
		if r.column(place, m.name) < 0 && !m.null {
			if mayStop {
				return false, errNewField
			}
			members, bad = nil, fmt.Errorf("its field %q is in no sampled record; declare it in the option types", m.name)
			break
		}
		if m.name == ownPrefix+batch.OpColumn && slices.Contains(ops, batch.Op(m.text)) {
			op = batch.Op(m.text)
		}
	}
	r.append(record, op, members, data, bad)
	return true, nil
}

// keyOf reads the key of a tombstone: an object with the key's fields, or the value of its only one.
func (r *rows) keyOf(ctx context.Context, schemas *schemas, data []byte) (key []member, bad, err error) {
	members, bad, err := schemas.decode(ctx, &r.scratch, data)
	if names := r.request.Key; len(names) == 1 && len(data) > 0 {
		if bad != nil && data[0] != 0 && data[0] != '{' {
			members, bad = []member{{text: data}}, nil
			if unquoted, err := strconv.Unquote(string(data)); err == nil && data[0] == '"' {
				members[0].text = []byte(unquoted)
			}
		}
		if len(members) == 1 && members[0].name == "" {
			members[0].name = names[0]
		}
	}
	for _, name := range r.request.Key {
		i := slices.IndexFunc(members, func(m member) bool { return m.name == name })
		if i < 0 {
			return nil, errors.Join(fmt.Errorf("it is a tombstone whose key has no %s", name), bad), err
		}
		key = append(key, members[i])
	}
	return key, nil, err
}

func (r *rows) append(record *kgo.Record, op batch.Op, members []member, raw []byte, bad error) {
	b, row := r.batch, r.batch.Len()
	fault := func(column int, raw []byte, cause error) {
		b.AppendFault(column, bytes.ToValidUTF8(raw, []byte("\uFFFD")), fmt.Sprintf("record %d of partition %d: %v", record.Offset, record.Partition, cause))
	}
	put := func(column int, text []byte) {
		if b.Columns[column].Len() > row {
			return
		}
		if err := b.Columns[column].AppendParsed(text); err != nil {
			fault(column, text, err)
		}
	}
	if bad != nil {
		fault(r.blamed, raw, bad)
	}
	for place := range members {
		if m := &members[place]; !m.null {
			put(r.column(place, m.name), m.text)
		}
	}
	if first := len(r.columns); r.request.Options.Bool(metadataOption) {
		put(first, strconv.AppendInt(nil, int64(record.Partition), 10))
		put(first+1, strconv.AppendInt(nil, record.Offset, 10))
		put(first+2, record.Timestamp.UTC().AppendFormat(nil, time.RFC3339Nano))
	}
	if r.request.Delta {
		put(len(b.Columns)-1, []byte(op))
	}
	for i := range b.Columns {
		if b.Columns[i].Len() == row {
			b.Columns[i].AppendNull()
		}
	}
}
