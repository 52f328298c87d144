package topic

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/twmb/avro"

	"github.com/spile-hq/spile/server/batch"
)

// flatRecord reads records of simple fields to the same members as [generalAvro], without allocating.
type flatRecord []flatField

type flatField struct {
	member
	// nullBranch is the place of null in a union of two, or -1 if the field is no union.
	nullBranch int64
	read       appendValue
}

// appendValue appends the text of the value that data starts with, and returns how many bytes it had. That is 0 if it is odd in any way.
type appendValue func(dst, data []byte) ([]byte, int)

// flatRecordOf returns nil for any other schema.
func flatRecordOf(root *avro.SchemaNode) (flat flatRecord) {
	for _, field := range root.Fields {
		f, node := flatField{member: member{name: field.Name, Type: avroType(field.Type)}, nullBranch: -1}, field.Type
		if null := slices.IndexFunc(node.Branches, func(b avro.SchemaNode) bool { return b.Type == "null" }); null >= 0 && len(node.Branches) == 2 {
			f.nullBranch, node = int64(null), node.Branches[1-null]
		}
		if f.read = readerOf(node); f.read == nil {
			return nil
		}
		flat = append(flat, f)
	}
	return flat
}

func readerOf(node avro.SchemaNode) appendValue {
	const secondsPerDay = 24 * 60 * 60
	decimal := func(dst []byte, n int64) []byte { return strconv.AppendInt(dst, n, 10) }
	instant := func(at func(int64) time.Time) appendValue {
		return number(math.MaxInt64, func(dst []byte, n int64) []byte { return at(n).UTC().AppendFormat(dst, time.RFC3339Nano) })
	}
	switch node.Type + " " + node.LogicalType {
	case "string ":
		return counted(math.MaxInt, func(dst, value []byte) []byte { return append(dst, value...) })
	case "bytes ":
		return counted(math.MaxInt, appendHex)
	case "bytes decimal":
		if node.Precision <= batch.MaxPrecision {
			return counted(16, func(dst, value []byte) []byte { return appendDecimal(dst, value, node.Scale) })
		}
	case "boolean ":
		return func(dst, data []byte) ([]byte, int) {
			if len(data) == 0 || data[0] > 1 {
				return dst, 0
			}
			return strconv.AppendBool(dst, data[0] == 1), 1
		}
	case "double ":
		return func(dst, data []byte) ([]byte, int) {
			if len(data) < 8 {
				return dst, 0
			}
			return strconv.AppendFloat(dst, math.Float64frombits(binary.LittleEndian.Uint64(data)), 'g', -1, 64), 8
		}
	case "int ":
		return number(math.MaxInt32, decimal)
	case "long ":
		return number(math.MaxInt64, decimal)
	case "int date":
		return number(math.MaxInt32, func(dst []byte, n int64) []byte {
			return time.Unix(n*secondsPerDay, 0).UTC().AppendFormat(dst, time.DateOnly)
		})
	case "long timestamp-millis":
		return instant(time.UnixMilli)
	case "long timestamp-micros":
		return instant(time.UnixMicro)
	}
	return nil
}

func number(most int64, format func(dst []byte, n int64) []byte) appendValue {
	return func(dst, data []byte) ([]byte, int) {
		n, size := binary.Varint(data)
		if size <= 0 || n > most || n < -most {
			return dst, 0
		}
		return format(dst, n), size
	}
}

func counted(longest int, format func(dst, value []byte) []byte) appendValue {
	return func(dst, data []byte) ([]byte, int) {
		length, size := binary.Varint(data)
		if size <= 0 || length < 0 || length > int64(min(longest, len(data)-size)) {
			return dst, 0
		}
		return format(dst, data[size:size+int(length)]), size + int(length)
	}
}

func appendHex(dst, value []byte) []byte {
	const digits = "0123456789ABCDEF"
	for _, b := range value {
		dst = append(dst, digits[b>>4], digits[b&0xf])
	}
	return dst
}

// appendDecimal writes a number in two's complement without trailing zeros.
func appendDecimal(dst, value []byte, scale int) []byte {
	var high, low uint64
	if len(value) > 0 && value[0] >= 0x80 {
		high, low = math.MaxUint64, math.MaxUint64
	}
	for _, b := range value {
		high, low = high<<8|low>>56, low<<8|uint64(b)
	}
	if dst = batch.AppendDecimal(dst, decimal128.New(int64(high), low), scale); scale == 0 {
		return dst
	}
	return bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte("."))
}

// decode reports false for a record that it leaves to [generalAvro] to read or to refuse.
func (flat flatRecord) decode(into *scratch, data []byte) ([]member, bool) {
	members, texts := into.members[:0], into.texts[:0]
	for i := range flat {
		f := &flat[i]
		members = append(members, f.member)
		if f.nullBranch >= 0 {
			branch, size := binary.Varint(data)
			if size != 1 || branch < 0 || branch > 1 {
				return nil, false
			}
			if data, members[i].null = data[1:], branch == f.nullBranch; members[i].null {
				continue
			}
		}
		longer, size := f.read(texts, data)
		if size == 0 {
			return nil, false
		}
		members[i].text, texts, data = longer[len(texts):], longer, data[size:]
	}
	into.members, into.texts = members, texts
	return members, len(data) == 0
}
