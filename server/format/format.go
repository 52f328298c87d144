// Package format says what a data format is, and holds what the formats share. Each format is a
// package below this one.
package format

import (
	"errors"
	"io"

	"github.com/spile-hq/spile/server/batch"
)

// Format is one way to hold rows in a file.
type Format struct {
	Name      string
	Title     string
	Ending    string // with its dot
	MediaType string
	// NewWriter starts a file. The writer holds back about buffer bytes at most.
	NewWriter func(w io.Writer, schema *batch.Schema, buffer int) (Writer, error)
	// Read yields the given columns, in rising order, of a file that this format's writer made from
	// schema. It yields one batch at a time, which is valid until yield returns.
	Read func(file *io.SectionReader, schema *batch.Schema, columns []int, yield func(*batch.Batch) error) error
	// Screen returns the cells that the format cannot hold, which no writer may be given. It is nil if it holds all.
	Screen func(*batch.Batch) []batch.Fault
}

// Misfits is [Format.Screen] for any format.
func (f Format) Misfits(b *batch.Batch) []batch.Fault {
	if f.Screen == nil {
		return nil
	}
	return f.Screen(b)
}

// Writer writes one file.
type Writer interface {
	// Write does not keep the batch.
	Write(b *batch.Batch) error
	// Buffered returns about how many bytes of the file are still held back.
	Buffered() int
	// Close ends the file. It does not close what the file is written to.
	Close() error
}

// ErrOtherSchema is the error of [Format.Read] for a file that was not made from the given schema.
var ErrOtherSchema = errors.New("the file does not have the expected schema")

// SchemaKey is the entry of a file's metadata that holds its [batch.Schema] as JSON.
const SchemaKey = "spile.schema"

// Tally reads a file's rows and amounts into tally.
func (f Format) Tally(file *io.SectionReader, schema *batch.Schema, tally *batch.Tally) error {
	return f.Read(file, schema, TalliedColumns(schema), func(b *batch.Batch) error {
		tally.Add(b)
		return nil
	})
}

// TalliedColumns returns the columns that must be read for a tally: the amounts with their currencies, or else any one.
func TalliedColumns(schema *batch.Schema) []int {
	if columns := schema.Tallied(); len(columns) > 0 {
		return columns
	}
	return []int{0}
}

// TicksPerMicro turns the microseconds that binary formats keep back into a [batch.Timestamp].
const TicksPerMicro = batch.TicksPerSecond / 1_000_000

// ReadAll is [Format.Read] for every column.
func (f Format) ReadAll(file *io.SectionReader, schema *batch.Schema, yield func(*batch.Batch) error) error {
	return f.Read(file, schema, AllColumns(schema), yield)
}

// AllColumns returns the position of every field.
func AllColumns(schema *batch.Schema) []int {
	columns := make([]int, len(schema.Fields))
	for i := range columns {
		columns[i] = i
	}
	return columns
}
