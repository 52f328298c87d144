// Package formattest has the tables that formats and sinks are tested with. Their rows are text,
// as package memorytest writes it.
package formattest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector/memorytest"
)

func decimal(precision, scale int) batch.Type {
	return batch.Type{Kind: batch.Decimal, Precision: precision, Scale: scale}
}

func of(kind batch.Kind) batch.Type { return batch.Type{Kind: kind} }

// Hostile is text that would end a comment, a literal or a cell if it were pasted in.
const Hostile = "=1+1 it's \"x\" \\'); DROP TABLE t; --\n*/ } \r\x00 </b> \\"

// Awkward returns a table of every kind of column, with names and values that formats get wrong.
func Awkward() (*batch.Schema, []string) {
	columns := []struct {
		batch.Field
		values []string
	}{
		{batch.Field{Name: "TEXT", Description: Hostile, Type: batch.Type{Kind: batch.Text, Length: 60}}, []string{
			"", " ", " padded ", "0000004711", "NULL", `\N`, `\.`, `a,b;c`, `"quoted" and ""twice""`, "two\nlines", "cr\r\nlf\r", "tab\there",
			"=SUM(A1)", "'apostrophe", "-", "株式会社 Größe Ωμέγα", "😀👩‍👩‍👧", "\uFEFFmark", "\x01\x1F\x7F\u2028", `back\slash\`, "}{:",
		}},
		{batch.Field{Name: "/BIC/ZAMT", Description: "Net value", Type: decimal(23, 2), SourceType: "CURR 23,2", InfoObject: "ZAMT", Amount: batch.Business, Currency: "WAERS"},
			[]string{"123456789012345678.91", "-999999999999999999999.99", "0.00", "-0.01", "1.28", "-1.28", "-1.29", "184467440737095516.16", "92233720368547758.08"}},
		{batch.Field{Name: "_BIC_ZAMT", Type: decimal(9, 5), Amount: batch.Stored}, []string{"-3.50125", "9999.99999", "-9999.99999", "0.00000"}},
		{batch.Field{Name: "WAERS", Type: batch.Type{Kind: batch.Text, Length: 5}}, []string{"EUR", "JPY", "KWD", ""}},
		{batch.Field{Name: "0CALDAY", Type: of(batch.Date)}, []string{"0001-01-01", "1582-10-10", "1969-12-31", "1970-01-01", "2024-02-29", "9999-12-31"}},
		{batch.Field{Name: "DEC18", Type: decimal(18, 0)}, []string{"999999999999999999", "-999999999999999999", "0"}},
		{batch.Field{Name: "DEC38", Type: decimal(38, 38)}, []string{"0." + strings.Repeat("9", 38), "-0." + strings.Repeat("9", 38)}},
		{batch.Field{Name: "DECFLOAT", Type: of(batch.DecimalText)}, []string{"-314.0", "1.23E+3", "9.999999999999999999999999999999999E+6144"}},
		{batch.Field{Name: "TIME", Type: of(batch.Time)}, []string{"00:00:00", "23:59:59", "24:00:00"}},
		{batch.Field{Name: "INSTANT", Type: of(batch.Timestamp)}, []string{
			"0001-01-01T00:00:00Z", "1969-12-31T23:59:59.9999999Z", "2025-03-14T09:26:53.1234567Z", "9999-12-31T23:59:59.9999999Z",
		}},
		{batch.Field{Name: "RAW", Type: batch.Type{Kind: batch.Bytes, Length: 16}}, []string{"", "00", "0A1B2C3D", "FFFEFDFCFBFAF9F8F7F6F5F4F3F2F100"}},
		{batch.Field{Name: "INT4", Type: of(batch.Int32)}, []string{"-2147483648", "2147483647", "0"}},
		{batch.Field{Name: "INT8", Type: of(batch.Int64)}, []string{"-9223372036854775808", "9223372036854775807", "9007199254740993"}},
		{batch.Field{Name: "FLOAT", Type: of(batch.Float64)}, []string{"0.1", "-1.7976931348623157e+308", "5e-324", "NaN", "+Inf", "-Inf", "1e+21"}},
		{batch.Field{Name: "FLAG", Type: of(batch.Bool)}, []string{"true", "false"}},
		{batch.Field{Name: `Größe, "netto"`, Type: of(batch.Text)}, []string{strings.Repeat("long ", 20_000), "short"}},
		{batch.Field{Name: "NEVER", Type: of(batch.Text)}, nil},
	}
	schema := &batch.Schema{Name: "/BIC/AZODD2", Description: Hostile, Fields: []batch.Field{{Name: "ID", Type: of(batch.Int32), Key: true}}}
	rows := make([]string, 24)
	for row := range rows {
		rows[row] = fmt.Sprint(row)
	}
	for _, column := range columns {
		schema.Fields = append(schema.Fields, column.Field)
		values := append(column.values, memorytest.Null) //nolint:gocritic // Each column has its own list.
		for row := range rows {
			rows[row] += "|" + values[row%len(values)]
		}
	}
	return schema, rows
}

// Ledger is a small schema with an amount.
var Ledger = &batch.Schema{Name: "LEDGER", Fields: []batch.Field{
	{Name: "DOC", Type: batch.Type{Kind: batch.Text, Length: 10}, Key: true},
	{Name: "AMOUNT", Type: decimal(23, 2), Amount: batch.Business, Currency: "WAERS"},
	{Name: "WAERS", Type: batch.Type{Kind: batch.Text, Length: 5}},
	{Name: "BUDAT", Type: of(batch.Date)},
}}

// LedgerRows returns count rows of [Ledger], in order, whose document numbers start at first.
func LedgerRows(first, count int) []string {
	rows := make([]string, count)
	for i := range rows {
		n := first + i
		rows[i] = fmt.Sprintf("%010d|%d.%02d|%s|2024-%02d-%02d", n, n*7919%100_003, n%100, []string{"EUR", "USD"}[n%2], n%12+1, n%28+1)
	}
	return rows
}

// InMicroseconds returns rows as a destination holds them that keeps six digits of a second.
func InMicroseconds(schema *batch.Schema, rows []string) []string {
	return memorytest.Rows(ToMicroseconds(memorytest.Batch(schema, rows...)))
}

// ToMicroseconds drops the seventh digit of a second from a batch, and returns the batch.
func ToMicroseconds(b *batch.Batch) *batch.Batch {
	for _, column := range b.Columns {
		if column.Type.Kind == batch.Timestamp {
			for row, ticks := range column.Int64s {
				column.Int64s[row] = batch.Micros(ticks) * 10
			}
		}
	}
	return b
}

// Passing returns the rows in which screen, which may be nil, finds no fault.
func Passing(schema *batch.Schema, rows []string, screen func(*batch.Batch) []batch.Fault) []string {
	if screen == nil {
		return rows
	}
	return slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return len(screen(memorytest.Batch(schema, row))) > 0 })
}
