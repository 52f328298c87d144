package database

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/spile-hq/spile/server/batch"
)

// decoder adds a cell to a column, or says why it is a bad value.
type decoder func(to *batch.Column, cell []byte) error

var (
	errNoDate  = errors.New("not a date in the years 1 to 9999")
	errNoStamp = errors.New("not a time stamp in the years 1 to 9999")
	errTooFine = errors.New("finer than the 100 ns that a time stamp holds")
)

func decoderOf(column *Column) decoder {
	switch {
	case column.Unreadable:
		err := fmt.Errorf("values of type %s cannot be read", column.SourceType)
		return func(*batch.Column, []byte) error { return err }
	case column.Kind == batch.Date:
		return zeroAsNull(column, decodeDate)
	case column.Kind == batch.Timestamp:
		return zeroAsNull(column, decodeStamp)
	case column.Kind == batch.Bytes && !column.Hex:
		return func(to *batch.Column, cell []byte) error {
			to.AppendBytes(cell)
			return nil
		}
	case column.Padded:
		return func(to *batch.Column, cell []byte) error { return to.AppendParsed(bytes.TrimRight(cell, " ")) }
	}
	return (*batch.Column).AppendParsed
}

// zeroAsNull reads 0000-00-00 as SAP's initial date is read, in the databases that have it.
func zeroAsNull(column *Column, decode decoder) decoder {
	if column.Unset == "" {
		return decode
	}
	return func(to *batch.Column, cell []byte) error {
		if len(bytes.TrimLeft(cell, "0-:. ")) > 0 {
			return decode(to, cell)
		}
		to.AppendNull()
		return nil
	}
}

func decodeDate(to *batch.Column, cell []byte) error {
	days, ok := parseDate(cell)
	if !ok {
		return errNoDate
	}
	to.Int32s = append(to.Int32s, days)
	return nil
}

func decodeStamp(to *batch.Column, cell []byte) error {
	ticks, err := parseStamp(cell)
	if err == nil {
		to.Int64s = append(to.Int64s, ticks)
	}
	return err
}

func parseDate(text []byte) (int32, bool) {
	if len(text) != len("2006-01-02") || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	return batch.DaysOf(digits(text[:4]), digits(text[5:7]), digits(text[8:]))
}

// parseStamp reads 2006-01-02 15:04:05 in UTC, with up to nine decimals and perhaps +00.
func parseStamp(text []byte) (int64, error) {
	const whole, mostDecimals = len("2006-01-02 15:04:05"), 9
	text = bytes.TrimSuffix(text, []byte("+00"))
	if len(text) < whole || len(text) > whole+1+mostDecimals || text[10] != ' ' || text[13] != ':' || text[16] != ':' {
		return 0, errNoStamp
	}
	days, ok := parseDate(text[:10])
	hour, minute, second, nanos := digits(text[11:13]), digits(text[14:16]), digits(text[17:whole]), 0
	if fraction := text[whole:]; len(fraction) > 0 {
		ok, nanos = ok && len(fraction) > 1 && fraction[0] == '.', digits(fraction[1:])
		for range mostDecimals + 1 - len(fraction) {
			nanos *= 10
		}
	}
	switch {
	case !ok || min(hour, minute, second, nanos) < 0 || hour > 23 || minute > 59 || second > 59:
		return 0, errNoStamp
	case nanos%100 != 0:
		return 0, errTooFine
	}
	return (int64(days)*86400+int64(hour*3600+minute*60+second))*batch.TicksPerSecond + int64(nanos/100), nil
}

// digits returns the number that text spells, or -1.
func digits(text []byte) (n int) {
	for _, c := range text {
		if c < '0' || c > '9' {
			return -1
		}
		n = n*10 + int(c-'0')
	}
	return n
}
