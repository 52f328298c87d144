package parquet

import (
	"encoding/binary"
	"math"

	meta "github.com/parquet-go/parquet-go/format"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format"
)

// addValues encodes the values that are not null: as s.indexes into the dictionary if it reports
// true, and otherwise plainly at the end of s.body.
func (c *chunk) addValues(column *batch.Column, s *scratch) (indexed bool) {
	if column.NullCount() == column.Len() {
		return false
	}
	switch c.physical {
	case meta.ByteArray:
		return c.addByteArrays(column, s)
	case meta.FixedLenByteArray:
		size := decimalSize(c.field.Precision)
		for row, value := range column.Decimals {
			if !column.IsNull(row) {
				c.bounds.addDecimal(value)
				s.body = format.AppendBigEndian(s.body, value, size)
			}
		}
		return false
	case meta.Boolean:
		for i, value := range s.numbersOf(column) {
			if i%8 == 0 {
				s.body = append(s.body, 0)
			}
			s.body[len(s.body)-1] |= byte(value) << (i % 8)
		}
		return false
	default:
		return c.addNumbers(s.numbersOf(column), s)
	}
}

// numbersOf returns the values that are not null, each as the 64 bits that Parquet stores.
func (s *scratch) numbersOf(column *batch.Column) []int64 {
	s.numbers = resize(s.numbers, column.Len())
	numbers := s.numbers
	// Only the slice of the column's kind holds anything.
	copy(numbers, column.Int64s)
	for row, value := range column.Int32s {
		numbers[row] = int64(value)
	}
	for row, value := range column.Float64s {
		numbers[row] = int64(math.Float64bits(value))
	}
	for row, value := range column.Decimals {
		numbers[row] = int64(value.LowBits())
	}
	if column.Type.Kind == batch.Timestamp {
		for row, ticks := range numbers {
			numbers[row] = batch.Micros(ticks)
		}
	}
	return withoutNulls(numbers, column)
}

func withoutNulls[T int32 | int64](values []T, column *batch.Column) []T {
	if column.NullCount() == 0 {
		return values
	}
	kept := 0
	for row, value := range values {
		if !column.IsNull(row) {
			values[kept] = value
			kept++
		}
	}
	return values[:kept]
}

func (c *chunk) addNumbers(numbers []int64, s *scratch) (indexed bool) {
	c.bounds.addNumbers(numbers)
	s.indexes = resize(s.indexes, len(numbers))
	if c.dictionary.indexNumbers(s.indexes, numbers, c.physical) {
		return true
	}
	for _, value := range numbers {
		s.body = appendNumber(s.body, value, c.physical)
	}
	return false
}

func appendNumber(dst []byte, value int64, physical meta.Type) []byte {
	if physical == meta.Int32 {
		return binary.LittleEndian.AppendUint32(dst, uint32(value))
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(value))
}

func (c *chunk) addByteArrays(column *batch.Column, s *scratch) (indexed bool) {
	// A null takes no room in the data, so dropping its end leaves the other values as they are.
	s.offsets = append(s.offsets[:0], column.Offsets[1:]...)
	ends := withoutNulls(s.offsets, column)
	s.indexes = resize(s.indexes, len(ends))
	if c.dictionary.indexByteArrays(s.indexes, column.Data, ends, &c.bounds) {
		return true
	}
	start := int32(0)
	for _, end := range ends {
		value := column.Data[start:end]
		c.bounds.addBytes(value)
		s.body, start = appendByteArray(s.body, value), end
	}
	return false
}

func appendByteArray(dst, value []byte) []byte {
	return batch.AppendCut(binary.LittleEndian.AppendUint32(dst, uint32(len(value))), value)
}
