package openhub

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw"
	"github.com/spile-hq/spile/server/sap/columns"
)

// unitSize is the bytes of one UTF-16 unit.
const unitSize = 2

// layout says where each field of a table lies in a record: field i from byte bounds[i] to bounds[i+1].
type layout struct {
	fields []abap.Field
	bounds []int
}

// layoutOf checks SAP's DATALAYOUT against the dictionary. The names of its columns are unconfirmed,
// so each is known by what it holds: the fields' names, offsets, and lengths that fill the gaps.
func layoutOf(table *abap.Type, rowType *abap.Type, rows []abap.Struct) (*layout, error) {
	if len(rows) != len(table.Fields) {
		return nil, mismatch("a package has %d fields, and table %s has %d", len(rows), table.Name, len(table.Fields))
	}
	named := slices.ContainsFunc(rowType.Fields, func(column abap.Field) bool {
		return slices.EqualFunc(rows, table.Fields, func(row abap.Struct, field abap.Field) bool { return row.Text(column.Name) == field.Name })
	})
	if !named {
		return nil, mismatch("a package does not name the fields of %s in their order", table.Name)
	}
	var bounds []int
	for _, offsets := range numbers(rowType, rows, "OFFS") {
		for _, lengths := range numbers(rowType, rows, "LEN") {
			if found := tile(offsets, lengths); found != nil && bounds != nil && !slices.Equal(found, bounds) {
				return nil, mismatch("the layout of a package gives the last field of %s two lengths", table.Name)
			} else if found != nil {
				bounds = found
			}
		}
	}
	if bounds == nil {
		return nil, mismatch("the offsets and lengths in a package of %s leave gaps or overlap", table.Name)
	}
	// The package number shows whether offsets count characters or bytes.
	if i := table.FieldIndex(bw.PackageField); i >= 0 && bounds[i+1]-bounds[i] == table.Fields[i].Type.Length {
		for i := range bounds {
			bounds[i] *= unitSize
		}
	}
	for i, field := range table.Fields {
		size := bounds[i+1] - bounds[i]
		isText := slices.Contains([]abap.Kind{abap.Char, abap.Numc, abap.Date, abap.Time}, field.Type.Kind)
		if size%unitSize != 0 || field.Type.Deep() || isText && size != unitSize*field.Type.Length {
			return nil, mismatch("a package gives %s %d bytes, which does not fit its type %s", field.Name, size, field.Type)
		}
	}
	return &layout{fields: table.Fields, bounds: bounds}, nil
}

// numbers returns the values of each numeric column whose name holds a word.
func numbers(rowType *abap.Type, rows []abap.Struct, word string) (found [][]int) {
	for _, column := range rowType.Fields {
		var values []int
		for _, row := range rows {
			if n, err := strconv.ParseUint(row.Text(column.Name), 10, 24); err == nil {
				values = append(values, int(n))
			}
		}
		if strings.Contains(column.Name, word) && len(values) == len(rows) {
			found = append(found, values)
		}
	}
	return found
}

// tile returns the bounds of fields that follow each other from 0 on, or nil if they do not.
func tile(offsets, lengths []int) []int {
	bounds := []int{0}
	for i, offset := range offsets {
		if offset != bounds[i] || lengths[i] == 0 {
			return nil
		}
		bounds = append(bounds, offset+lengths[i])
	}
	return bounds
}

func (l *layout) size() int { return l.bounds[len(l.fields)] }

// cell appends a field's text. It refuses a number that is not written out with its decimal point.
func (l *layout) cell(dst, record []byte, i int) ([]byte, error) {
	dst = appendUTF8(dst, record[l.bounds[i]:l.bounds[i+1]])
	t := l.fields[i].Type
	if t.Kind == abap.Packed && t.Decimals > 0 && len(columns.Trim(dst)) > 0 && !bytes.ContainsRune(dst, '.') {
		return nil, mismatch("a package holds %s without a decimal point", l.fields[i].Name)
	}
	return dst, nil
}

// appendUTF8 converts UTF-16LE. Half a surrogate pair stays invalid, so that it is found as a bad value.
func appendUTF8(dst, text []byte) []byte {
	for ; len(text) > 0; text = text[unitSize:] {
		r := rune(binary.LittleEndian.Uint16(text))
		if utf16.IsSurrogate(r) && len(text) >= 2*unitSize {
			if pair := utf16.DecodeRune(r, rune(binary.LittleEndian.Uint16(text[unitSize:]))); pair != utf8.RuneError {
				r, text = pair, text[unitSize:]
			}
		}
		if utf16.IsSurrogate(r) {
			dst = append(dst, 0xE0|byte(r>>12), 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
		} else {
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}
