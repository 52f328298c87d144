package xlsx

import (
	"encoding/xml"
	"fmt"
	"strconv"

	"github.com/spile-hq/spile/server/format/typing"
	"github.com/spile-hq/spile/server/source/file/grid"
)

func (w *Workbook) rowsOf(s sheet) grid.Sheet {
	return grid.Sheet{Rows: func(yield func(*grid.Row) error) error {
		return w.walk(s.part, maxSheetBytes, &sheetReader{book: w, yield: yield})
	}}
}

// sheetReader is a [visitor].
type sheetReader struct {
	book  *Workbook
	yield func(*grid.Row) error

	row  grid.Row
	data []byte // of the row's cells
	// The cell being read:
	column            int // from 1
	kind              string
	style             style
	formula, hasValue bool
	value             []byte
}

func (r *sheetReader) start(name string, attributes []xml.Attr) error {
	switch name {
	case "row":
		line, err := strconv.Atoi(attribute(attributes, "r"))
		if err != nil {
			line = r.row.Line + 1
		}
		gap := line - r.row.Line - 1
		r.row.Line, r.row.Cells, r.data, r.column = line, r.row.Cells[:0], r.data[:0], 0
		if gap < 0 {
			return damaged(fmt.Errorf("row %d is out of order", line))
		} else if gap > 0 {
			return r.yield(&grid.Row{Line: line - 1})
		}
	case "c":
		if column := columnOf(attribute(attributes, "r")); column > 0 {
			r.column = column
		} else {
			r.column++
		}
		r.kind, r.style, r.formula, r.hasValue, r.value = attribute(attributes, "t"), style{}, false, false, r.value[:0]
		// A cell without a style has the first.
		if i, _ := strconv.Atoi(attribute(attributes, "s")); i >= 0 && i < len(r.book.styles) {
			r.style = r.book.styles[i]
		}
	case "f":
		r.formula = true
	case "v", "is":
		r.hasValue = true
	}
	return nil
}

// columnOf returns 28 for AB7, and 0 for no reference.
func columnOf(reference string) (column int) {
	for i := 0; i < min(len(reference), 4) && reference[i] >= 'A' && reference[i] <= 'Z'; i++ {
		column = column*26 + int(reference[i]-'A') + 1
	}
	return column
}

func (r *sheetReader) text(text []byte) error {
	if r.value = append(r.value, text...); len(r.value) > grid.MaxRowBytes {
		return grid.TooLong(r.row.Line, "")
	}
	return nil
}

func (r *sheetReader) end(name string) error {
	if name == "row" {
		return r.yield(&r.row)
	} else if name != "c" {
		return nil
	}
	cell := r.cell()
	switch {
	case len(cell.Text) == 0 && cell.Broken == "":
		return nil
	case r.column > typing.MaxColumns:
		return grid.TooWide(r.row.Line)
	case r.column <= len(r.row.Cells):
		return damaged(fmt.Errorf("the cells of row %d are out of order", r.row.Line))
	case len(r.data)+len(cell.Text) > grid.MaxRowBytes:
		return grid.TooLong(r.row.Line, "")
	}
	for len(r.row.Cells) < r.column-1 {
		r.row.Cells = append(r.row.Cells, grid.Cell{})
	}
	start := len(r.data)
	r.data = append(r.data, cell.Text...)
	cell.Text = r.data[start:]
	r.row.Cells = append(r.row.Cells, cell)
	return nil
}

func (r *sheetReader) cell() grid.Cell {
	isText := r.kind == "str" || r.kind == "inlineStr"
	switch {
	case r.formula && len(r.value) == 0 && (!r.hasValue || !isText):
		return grid.Cell{Broken: "the formula was saved without its result; open the file in Excel and save it"}
	case len(r.value) == 0, isText, r.kind == "d":
		return written(r.value)
	case r.kind == "s":
		if text, ok := r.book.strings.at(r.value); ok {
			return written(text)
		}
		return grid.Cell{Text: r.value, Broken: "the workbook lacks the cell's text"}
	case r.kind == "e":
		return grid.Cell{Text: r.value, Broken: "the cell holds an error"}
	case r.kind == "b":
		return written(strconv.AppendBool(r.value[:0], string(r.value) == "1" || string(r.value) == "true"))
	}
	return r.style.cell(r.value, r.formula, r.book.from1904)
}
