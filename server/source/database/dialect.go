// Package database reads the tables, views and queries of SQL databases. What sets a database apart
// is a [Dialect] and a [Session], which the packages below this one supply. docs/databases.md
// describes the guarantees.
package database

import (
	"context"
	"strings"

	"github.com/spile-hq/spile/server/batch"
)

// Dialect is the SQL of one kind of database.
type Dialect struct {
	Syntax Syntax
	Quote  func(name string) string
	// Placeholder marks parameter n, counted from 1. Every parameter is bound as text.
	Placeholder func(n int) string
	// Top and Limit are formats that cut a result short, after SELECT or at the end. One is set.
	Top, Limit string
	// NullsFirst follows a term of ORDER BY if nulls would otherwise come last.
	NullsFirst string
	// ExactText means that LIKE and ORDER BY are exact on the operand of a text, however long it is.
	ExactText bool
	// UpperCase means that a name without quotes is in upper case.
	UpperCase bool
	// OneSchema means that the connection names the schema, and a table's name does not.
	OneSchema bool
	// Tables selects schema, name, class, comment, and 1 for the default schema. It ends in a
	// condition, in which NameColumn can be added.
	Tables, NameColumn string
	// Details returns what the catalogue knows about a table's columns beyond their types.
	Details func(ctx context.Context, s Session, table Table) ([]Detail, error)
	// Now selects the time in UTC.
	Now string
	// Identity selects the database's name, and something that tells its server from others.
	Identity string
}

// Database is an open connection as this package needs it.
type Database struct {
	*Dialect
	// Address is where the connection leads, and holds no secret.
	Address string
	// Prefix goes before the name of every table.
	Prefix string
	// Connect logs on and begins a transaction that is never committed, read-only where there are
	// such. With snapshot it fails unless a statement will see the rows of one moment.
	Connect func(ctx context.Context, snapshot bool) (Session, error)
}

// Session is one logon. Its errors say whose fault they are.
type Session interface {
	// Columns describes the result of a statement that returns no rows.
	Columns(ctx context.Context, statement string) ([]Column, error)
	// Query hands each row over as text, in which nil is null. The cells are valid during the call.
	// An error of row, or the end of ctx, stops the statement in the database and spoils the session.
	Query(ctx context.Context, statement string, args []string, row func(cells [][]byte) error) error
	Close()
}

// Column is a field with the way to read and compare it. In its SQL, {} stands for the quoted name.
type Column struct {
	batch.Field
	// Unreadable marks a type whose values would not arrive right.
	Unreadable bool
	// Select is what to select, if not the column itself.
	Select string
	// Hex means that bytes arrive as hexadecimal text.
	Hex bool
	// Padded means that trailing blanks are not part of the value.
	Padded bool
	// Operand compares and sorts exactly as the values that are read do. It is empty if nothing does.
	Operand string
	// Parameter turns the bound text, written ?, into a value for Operand.
	Parameter string
	// Unset holds for the values, other than null, that are read as null.
	Unset string
	// Collated marks text whose own equality finds at least the values with the same bytes.
	Collated bool
}

// Plain returns a column that is read as it comes and never compared by the database.
func Plain(kind batch.Kind) Column { return Column{Field: batch.Field{Type: batch.Type{Kind: kind}}} }

// Comparable returns a column that the database compares exactly with the given parameter.
func Comparable(kind batch.Kind, parameter string) Column {
	column := Plain(kind)
	column.Operand, column.Parameter = "{}", parameter
	return column
}

// Characters returns a column of text under a collation. A length of 0 means no limit.
func Characters(length int64) Column {
	column := Plain(batch.Text)
	column.Length, column.Collated = int(length), true
	return column
}

// Number returns a column for a decimal type, whose scale may be negative or exceed its precision.
func Number(precision, scale int64, parameter string) Column {
	precision, scale = max(precision-min(scale, 0), scale), max(scale, 0)
	if precision < 1 || precision > batch.MaxPrecision {
		return Comparable(batch.DecimalText, parameter)
	}
	column := Comparable(batch.Decimal, parameter)
	column.Precision, column.Scale = int(precision), int(scale)
	return column
}

// WallClock returns a column of time stamps without a zone.
func WallClock(parameter string) Column {
	column := Comparable(batch.Timestamp, parameter)
	column.Zoneless = true
	return column
}

// TimeOfDay returns a column for a time with so many decimals. A batch.Time has none, so others are text.
func TimeOfDay(decimals int64) Column {
	if decimals == 0 {
		return Plain(batch.Time)
	}
	return Plain(batch.Text)
}

// Unreadable returns a column that a run refuses.
func Unreadable() Column {
	column := Plain(batch.Text)
	column.Unreadable = true
	return column
}

// Selecting returns the column read through an expression.
func (c Column) Selecting(expression string) Column {
	c.Select = expression
	return c
}

// QuoteWith returns a Dialect.Quote that doubles the closing mark inside a name.
func QuoteWith(opening, closing string) func(string) string {
	return func(name string) string {
		return opening + strings.ReplaceAll(name, closing, closing+closing) + closing
	}
}

// QuestionMark is the Dialect.Placeholder of databases that do not number their parameters.
func QuestionMark(int) string { return "?" }

// spell writes a column's SQL with its name.
func (d *Dialect) spell(sql string, column *Column) string {
	return strings.ReplaceAll(sql, "{}", d.Quote(column.Name))
}

// Rows returns a small result, with empty text for a null.
func Rows(ctx context.Context, s Session, statement string, args ...string) (rows [][]string, err error) {
	err = s.Query(ctx, statement, args, func(cells [][]byte) error {
		rows = append(rows, texts(cells))
		return nil
	})
	return rows, err
}

func texts(cells [][]byte) []string {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = string(cell)
	}
	return row
}
