package parquet

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format"
)

// maxPageBytes is the most that a page may unpack to.
const maxPageBytes = 256 << 20

// File is the layout of a file that any program may have written.
type File struct {
	Schema *batch.Schema
	Rows   int64

	columns []foreignColumn
	// leaves are the root and then one element for each chunk of a row group.
	leaves []meta.SchemaElement
}

// foreignColumn has either a way to read its leaf, or a reason why there is none.
type foreignColumn struct {
	leaf       int
	appendTo   appendFunc
	unreadable string
}

// guard turns a decoder's panic over damaged bytes into an error.
func guard(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the Parquet file is damaged: %v", cause)
	}
}

// Inspect reads a file's footer. The schema gets the given name.
func Inspect(file *io.SectionReader, name string, maxColumns int) (f *File, err error) {
	defer guard(&err)
	var found footer
	f = &File{Schema: &batch.Schema{Name: name}}
	if err := found.readFrom(file, func(group *meta.RowGroup) error { f.Rows += group.NumRows; return nil }); err != nil {
		return nil, fmt.Errorf("the Parquet file is damaged or cut off: %w", err)
	}
	switch {
	case len(found.Schema) < 2:
		return nil, errors.New("it has no columns")
	case int(found.Schema[0].NumChildren.V) > maxColumns:
		return nil, fmt.Errorf("it has more than %d columns", maxColumns)
	}
	f.leaves = found.Schema[:1:1]
	for rest := found.Schema[1:]; len(rest) > 0; {
		top, column := rest[0], foreignColumn{leaf: len(f.leaves) - 1}
		for open := 1; open > 0 && len(rest) > 0; rest = rest[1:] {
			if open += int(rest[0].NumChildren.V) - 1; rest[0].NumChildren.V == 0 {
				f.leaves = append(f.leaves, rest[0])
			}
		}
		if f.Schema.Index(top.Name) >= 0 {
			return nil, fmt.Errorf("it has two columns named %q", top.Name)
		}
		var field batch.Field
		if field, column.appendTo = fieldOf(top); column.appendTo == nil {
			field.Type, column.unreadable = batch.Type{Kind: batch.Text}, "Spile cannot read Parquet's "+field.SourceType+" columns"
		}
		f.Schema.Fields, f.columns = append(f.Schema.Fields, field), append(f.columns, column)
	}
	f.adoptOwnSchema(found)
	return f, nil
}

// adoptOwnSchema brings back the keys, currencies and descriptions of a file that Spile wrote.
func (f *File) adoptOwnSchema(found footer) {
	at := slices.IndexFunc(found.KeyValues, func(entry meta.KeyValue) bool { return entry.Key == format.SchemaKey })
	var own batch.Schema
	if at < 0 || json.Unmarshal([]byte(found.KeyValues[at].Value), &own) != nil || checkSchema(found.Schema, &own) != nil {
		return
	}
	for i, field := range own.Fields {
		if kind := f.Schema.Fields[i].Kind; kind == field.Kind || kind == batch.Text && field.Kind.HeldAsText() {
			// In a file of changes a key repeats.
			field.Key = field.Key && own.Index(batch.OpColumn) < 0
			f.Schema.Fields[i] = field
		}
	}
}

// Unreadable says why a column cannot be read, or returns "". Each of its cells would be a fault.
func (f *File) Unreadable(column int) string { return f.columns[column].unreadable }

// Read adds each row, with the given columns in rising order, to the batch that next returns, and then calls added.
func (f *File) Read(file *io.SectionReader, columns []int, next func() *batch.Batch, added func() error) (err error) {
	defer guard(&err)
	var leaves []int
	for _, position := range columns {
		if f.Unreadable(position) == "" {
			leaves = append(leaves, f.columns[position].leaf)
		}
	}
	var stopped error
	err = new(footer).readFrom(file, func(group *meta.RowGroup) error {
		if group.NumRows == 0 {
			return nil
		}
		chunks, err := f.openChunks(file, group, leaves)
		if err != nil {
			return err
		}
		defer func() {
			for i := range chunks {
				chunks[i].close()
			}
		}()
		for range group.NumRows {
			if err := f.appendRow(next(), columns, chunks); err != nil {
				return err
			}
			if stopped = added(); stopped != nil {
				return stopped
			}
		}
		return nil
	})
	if stopped != nil || err == nil {
		return stopped
	}
	return fmt.Errorf("the Parquet file cannot be read: %w", err)
}

func (f *File) appendRow(b *batch.Batch, columns []int, chunks []chunkReader) error {
	for i, position := range columns {
		column := &f.columns[position]
		if column.unreadable != "" {
			b.AppendFault(i, nil, column.unreadable)
			continue
		}
		value, err := chunks[0].next()
		if chunks = chunks[1:]; err != nil {
			return fmt.Errorf("column %s: %w", f.Schema.Fields[position].Name, err)
		}
		if value.IsNull() {
			b.Columns[i].AppendNull()
		} else if err := column.appendTo(&b.Columns[i], value); err != nil {
			b.AppendFault(i, []byte(value.String()), err.Error())
		}
	}
	return nil
}

func (f *File) openChunks(file *io.SectionReader, group *meta.RowGroup, leaves []int) ([]chunkReader, error) {
	if len(leaves) == 0 {
		return nil, nil
	}
	opened, err := openRowGroup(file, f.leaves, group, leaves)
	if err != nil {
		return nil, err
	}
	for _, leaf := range leaves {
		if err := checkPages(file, &group.Columns[leaf].MetaData); err != nil {
			return nil, err
		}
	}
	chunks := make([]chunkReader, len(leaves))
	for i, chunk := range opened.ColumnChunks() {
		chunks[i].pages = chunk.Pages()
	}
	return chunks, nil
}

// checkPages looks at each page's header first, because the library takes as much memory as that asks for.
func checkPages(file *io.SectionReader, chunk *meta.ColumnMetaData) error {
	start := chunk.DataPageOffset
	if chunk.DictionaryPageOffset > 0 {
		start = min(start, chunk.DictionaryPageOffset)
	}
	buffer := bufio.NewReaderSize(nil, 256)
	for end := start + chunk.TotalCompressedSize; start < end; {
		section := io.NewSectionReader(file, start, end-start)
		buffer.Reset(section)
		var header meta.PageHeader
		if err := thrift.NewDecoder(compact.NewReader(buffer)).Decode(&header); err != nil {
			return fmt.Errorf("a page's header is damaged: %w", err)
		}
		if header.CompressedPageSize < 0 || max(header.CompressedPageSize, header.UncompressedPageSize) > maxPageBytes {
			return fmt.Errorf("a page unpacks to more than %d MiB", maxPageBytes>>20)
		}
		read, _ := section.Seek(0, io.SeekCurrent) // It only tells the position.
		start += read - int64(buffer.Buffered()) + int64(header.CompressedPageSize)
	}
	return nil
}

// chunkReader holds one page of a column at a time.
type chunkReader struct {
	pages  parquet.Pages
	page   parquet.Page
	values parquet.ValueReader
	buffer [128]parquet.Value
	left   []parquet.Value
}

func (c *chunkReader) next() (*parquet.Value, error) {
	for len(c.left) == 0 {
		if c.values == nil {
			parquet.Release(c.page)
			var err error
			if c.page, err = c.pages.ReadPage(); errors.Is(err, io.EOF) {
				return nil, errors.New("it has fewer values than rows")
			} else if err != nil {
				return nil, err
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(c.buffer[:])
		if c.left = c.buffer[:n]; errors.Is(err, io.EOF) {
			c.values = nil
		} else if err != nil {
			return nil, err
		}
	}
	value := &c.left[0]
	c.left = c.left[1:]
	return value, nil
}

func (c *chunkReader) close() {
	parquet.Release(c.page)
	_ = c.pages.Close() // They were only read.
}
