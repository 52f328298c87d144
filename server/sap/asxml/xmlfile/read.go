package xmlfile

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format"
)

// rowBreak cannot stand in a value, where a line break can.
const rowBreak = rowEnd + "\n"

// read expects the writer's exact layout.
func read(file *io.SectionReader, schema *batch.Schema, columns []int, yield func(*batch.Batch) error) error {
	all, err := elementsOf(schema)
	if err != nil {
		return err
	}
	end := file.Size() - int64(len(footer))
	if end < 0 || format.Expect(io.NewSectionReader(file, end, int64(len(footer))), []byte(footer)) != nil {
		return errors.New("the document is cut short")
	}
	body := io.NewSectionReader(file, 0, end)
	if err := format.Expect(body, []byte(header)); err != nil {
		return err
	}
	rows := format.Lines(body, func(data []byte) int {
		if at := bytes.LastIndex(data, []byte(rowBreak)); at >= 0 {
			return at + len(rowEnd)
		}
		return -1
	})
	return format.RowReader{Next: rows, Decode: all.decodeRow}.Read(schema, columns, yield)
}

func (all elements) decodeRow(data []byte, columns []*batch.Column) ([]byte, error) {
	data, found := bytes.CutPrefix(data, []byte(rowStart))
	if !found {
		return nil, errors.New("it is no item")
	}
	for i, e := range all {
		rest, present := bytes.CutPrefix(data, []byte(e.start))
		if !present {
			if columns[i] != nil {
				columns[i].AppendNull()
			}
			continue
		}
		length := max(0, bytes.IndexByte(rest, '<'))
		if data, found = bytes.CutPrefix(rest[length:], []byte(e.end)); !found {
			return nil, fmt.Errorf("field %d is not closed", i+1)
		}
		if columns[i] != nil {
			if err := appendValue(columns[i], rest[:length]); err != nil {
				return nil, fmt.Errorf("field %d: %w", i+1, err)
			}
		}
	}
	if data, found = bytes.CutPrefix(data, []byte(rowBreak)); !found {
		return nil, errors.New("the item does not end after its last field")
	}
	return data, nil
}

func appendValue(column *batch.Column, text []byte) error {
	switch {
	case column.Type.Kind == batch.Bytes:
		raw, err := base64.StdEncoding.AppendDecode(nil, text)
		column.AppendBytes(raw)
		return err
	case bytes.IndexByte(text, '&') >= 0:
		text = []byte(html.UnescapeString(string(text)))
	}
	return column.AppendParsed(text)
}
