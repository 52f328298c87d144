package database

import (
	"bytes"
	"fmt"
	"io"
	"math/big"
	"strconv"
	"time"
)

// cell writes what a driver hands over as text, into memory that it uses again.
type cell struct {
	text   *[]byte
	buffer []byte
	layout string
}

// decomposer is the exact decimal of database/sql.
type decomposer interface {
	Decompose(buf []byte) (form byte, negative bool, coefficient []byte, exponent int32)
}

// largeObject is a value that HANA's driver fetches on request.
type largeObject interface{ Scan(io.Writer) error }

func newCell(text *[]byte, typeName string) *cell {
	const clock = "15:04:05.999999999"
	c := &cell{text: text, buffer: make([]byte, 0, 32), layout: time.DateOnly + " " + clock}
	switch typeName {
	case "DATE":
		c.layout = time.DateOnly
	case "TIME":
		c.layout = clock
	}
	return c
}

// Scan implements sql.Scanner.
func (c *cell) Scan(value any) error {
	text := c.buffer[:0]
	switch v := value.(type) {
	case nil:
		*c.text = nil
		return nil
	case []byte:
		text = append(text, v...)
	case string:
		text = append(text, v...)
	case int64:
		text = strconv.AppendInt(text, v, 10)
	case uint64:
		text = strconv.AppendUint(text, v, 10)
	case float64:
		text = strconv.AppendFloat(text, v, 'g', -1, 64)
	case float32:
		text = strconv.AppendFloat(text, float64(v), 'g', -1, 32)
	case bool:
		text = strconv.AppendBool(text, v)
	case time.Time:
		text = v.UTC().AppendFormat(text, c.layout)
	case decomposer:
		text = appendDecimal(text, v)
	case largeObject:
		content := bytes.NewBuffer(text)
		if err := v.Scan(content); err != nil {
			return err
		}
		text = content.Bytes()
	default:
		return fmt.Errorf("the driver gave a value of type %T, which Spile cannot read", value)
	}
	c.buffer, *c.text = text, text
	return nil
}

// appendDecimal writes an exponent only where the digits would be too many for any fixed type.
func appendDecimal(text []byte, value decomposer) []byte {
	const mostZeros = 40
	form, negative, coefficient, exponent := value.Decompose(nil)
	if negative {
		text = append(text, '-')
	}
	if form != 0 {
		return append(text, "not finite"...)
	}
	digits, scale := new(big.Int).SetBytes(coefficient).Append(nil, 10), int(-exponent)
	switch {
	case scale > mostZeros || scale < -mostZeros:
		return fmt.Appendf(text, "%sE%+d", digits, exponent)
	case scale <= 0:
		return append(append(text, digits...), bytes.Repeat([]byte("0"), -scale)...)
	}
	digits = append(bytes.Repeat([]byte("0"), max(scale+1-len(digits), 0)), digits...)
	whole := len(digits) - scale
	return append(append(append(text, digits[:whole]...), '.'), digits[whole:]...)
}
