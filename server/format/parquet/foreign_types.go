package parquet

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format"
)

// appendFunc adds a value that is not null. After an error the column is unchanged.
type appendFunc func(*batch.Column, *parquet.Value) error

// logicalOf also understands the converted types of older writers.
func logicalOf(e meta.SchemaElement) meta.LogicalTypeValue {
	if e.LogicalType.Value != nil || !e.ConvertedType.Valid {
		return e.LogicalType.Value
	}
	millis, micros := meta.TimeUnit{Value: &meta.MilliSeconds{}}, meta.TimeUnit{Value: &meta.MicroSeconds{}}
	switch e.ConvertedType.V {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &meta.StringType{}
	case deprecated.Decimal:
		return &meta.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}
	case deprecated.Date:
		return &meta.DateType{}
	case deprecated.TimeMillis:
		return &meta.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &meta.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &meta.TimestampType{IsAdjustedToUTC: true, Unit: millis}
	case deprecated.TimestampMicros:
		return &meta.TimestampType{IsAdjustedToUTC: true, Unit: micros}
	case deprecated.Uint32, deprecated.Uint64:
		return &meta.IntType{BitWidth: 64}
	}
	return nil
}

// fieldOf returns no function for an element that cannot be read, which the field's SourceType names.
func fieldOf(e meta.SchemaElement) (batch.Field, appendFunc) {
	field, logical := batch.Field{Name: e.Name, SourceType: e.Type.V.String()}, logicalOf(e)
	if logical != nil {
		field.SourceType = logical.String()
	}
	as := func(kind batch.Kind, read appendFunc) (batch.Field, appendFunc) {
		field.Kind = kind
		return field, read
	}
	switch {
	case e.NumChildren.V > 0 || !e.Type.Valid || e.RepetitionType.V == meta.Repeated:
		field.SourceType = "nested"
		return field, nil
	case e.ConvertedType.Valid && e.ConvertedType.V == deprecated.Interval:
		field.SourceType = "INTERVAL"
		return field, nil
	}
	switch t := logical.(type) {
	case *meta.StringType, *meta.EnumType, *meta.JsonType:
		return as(batch.Text, func(c *batch.Column, v *parquet.Value) error { return c.AppendParsed(v.ByteArray()) })
	case *meta.UUIDType:
		return as(batch.Text, appendUUID)
	case *meta.DateType:
		return as(batch.Date, appendDate)
	case *meta.TimeType:
		return as(batch.Text, timeAppender(t.Unit.Value.Duration()))
	case *meta.TimestampType:
		field.Zoneless = !t.IsAdjustedToUTC
		perSecond := int64(time.Second / t.Unit.Value.Duration())
		return as(batch.Timestamp, func(c *batch.Column, v *parquet.Value) error {
			return appendInstant(c, v.Int64()/perSecond, v.Int64()%perSecond*(1e9/perSecond))
		})
	case *meta.DecimalType:
		if t.Precision < 1 || t.Precision > batch.MaxPrecision || t.Scale < 0 || t.Scale > t.Precision {
			return field, nil
		}
		field.Precision, field.Scale = int(t.Precision), int(t.Scale)
		return as(batch.Decimal, appendDecimal)
	case *meta.IntType:
		if !t.IsSigned && e.Type.V == meta.Int64 {
			field.Precision = 20
			return as(batch.Decimal, func(c *batch.Column, v *parquet.Value) error {
				return add(&c.Decimals, decimal128.FromU64(v.Uint64()))
			})
		} else if !t.IsSigned && t.BitWidth >= 32 {
			return as(batch.Int64, func(c *batch.Column, v *parquet.Value) error { return add(&c.Int64s, int64(v.Uint32())) })
		}
	case nil, *meta.NullType:
	default:
		return field, nil
	}
	return as(physical(e.Type.V))
}

func add[T int32 | int64 | float64 | decimal128.Num](values *[]T, value T) error {
	*values = append(*values, value)
	return nil
}

// julian1970 is the day from which Spark's old time stamps are counted here.
const julian1970 = 2440588

func physical(t meta.Type) (batch.Kind, appendFunc) {
	switch t {
	case meta.Boolean:
		return batch.Bool, func(c *batch.Column, v *parquet.Value) error { return add(&c.Int32s, v.Int32()) }
	case meta.Int32:
		return batch.Int32, func(c *batch.Column, v *parquet.Value) error { return add(&c.Int32s, v.Int32()) }
	case meta.Int64:
		return batch.Int64, func(c *batch.Column, v *parquet.Value) error { return add(&c.Int64s, v.Int64()) }
	case meta.Int96:
		return batch.Timestamp, func(c *batch.Column, v *parquet.Value) error {
			parts := v.Int96()
			nanos := int64(parts[1])<<32 | int64(parts[0])
			return appendInstant(c, (int64(parts[2])-julian1970)*24*60*60+nanos/1e9, nanos%1e9)
		}
	case meta.Float:
		// By way of its shortest digits, so that 0.1 does not become 0.10000000149.
		return batch.Float64, func(c *batch.Column, v *parquet.Value) error {
			var digits [32]byte
			return c.AppendParsed(strconv.AppendFloat(digits[:0], float64(v.Float()), 'g', -1, 32))
		}
	case meta.Double:
		return batch.Float64, func(c *batch.Column, v *parquet.Value) error { return add(&c.Float64s, v.Double()) }
	}
	return batch.Bytes, func(c *batch.Column, v *parquet.Value) error {
		c.AppendBytes(v.ByteArray())
		return nil
	}
}

func appendDecimal(c *batch.Column, v *parquet.Value) (err error) {
	var number decimal128.Num
	switch v.Kind() {
	case parquet.Int32:
		number = decimal128.FromI64(int64(v.Int32()))
	case parquet.Int64:
		number = decimal128.FromI64(v.Int64())
	default:
		if number, err = format.FromBigEndian(v.ByteArray()); err != nil {
			return err
		}
	}
	if !number.FitsInPrecision(int32(c.Type.Precision)) {
		return batch.ErrTooManyDigits
	}
	return add(&c.Decimals, number)
}

// The days of the years 1 to 9999.
const firstDay, lastDay = -719162, 2932896

var errYear = errors.New("outside the years 1 to 9999")

func appendDate(c *batch.Column, v *parquet.Value) error {
	if v.Int32() < firstDay || v.Int32() > lastDay {
		return errYear
	}
	return add(&c.Int32s, v.Int32())
}

func appendInstant(c *batch.Column, seconds, nanos int64) error {
	switch {
	case seconds < firstDay*24*60*60 || seconds >= (lastDay+1)*24*60*60:
		return errYear
	case nanos%100 != 0:
		return errors.New("finer than the 100 ns that a time stamp holds")
	}
	return add(&c.Int64s, batch.TicksOf(time.Unix(seconds, nanos)))
}

// timeAppender gives text, since a column of times holds no fractions of a second.
func timeAppender(unit time.Duration) appendFunc {
	return func(c *batch.Column, v *parquet.Value) error {
		switch day := int64(24 * time.Hour / unit); {
		case v.Int64() < 0 || v.Int64() > day:
			return errors.New("not a time of day")
		case v.Int64() == day:
			c.Data = append(c.Data, "24:00:00"...)
		default:
			c.Data = time.Time{}.Add(time.Duration(v.Int64())*unit).AppendFormat(c.Data, "15:04:05.999999999")
		}
		c.EndValue()
		return nil
	}
}

func appendUUID(c *batch.Column, v *parquet.Value) error {
	id := v.ByteArray()
	if len(id) != 16 {
		return errors.New("not a UUID")
	}
	c.Data = fmt.Appendf(c.Data, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
	c.EndValue()
	return nil
}
