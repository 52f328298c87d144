package openhub

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const (
	lineWidth       = 250
	technicalFields = 3
)

// byteOrders holds the code pages that the sandbox writes.
var byteOrders = map[string]binary.AppendByteOrder{"": binary.LittleEndian, "4103": binary.LittleEndian, "4102": binary.BigEndian}

// width is the characters that a value takes in a record. How SAP writes numbers there is
// unconfirmed; here they are as ABAP moves them into text, with the sign last.
func width(t *abap.Type) int {
	switch t.Kind {
	case abap.Char, abap.Numc, abap.Date, abap.Time:
		return t.Length
	case abap.Raw:
		return 2 * t.Length
	case abap.Packed:
		return t.Length + 3
	}
	return 42
}

func (d *Destination) firstField(input abap.Struct) int {
	if input.Text("SKIP_TECKEY") == "" || d.SemanticKey {
		return 0
	}
	return technicalFields
}

func (d *Destination) layout(first int) abap.Table {
	var layout []abap.Struct
	unit, offset := 1, 0
	if d.quirks.ByteOffsets {
		unit = 2
	}
	for _, field := range d.Table.Type.Fields[first:] {
		length := unit * width(field.Type)
		layout = append(layout, abap.Struct{
			"FIELDNAME": abap.Scalar(field.Name), "TYPE": abap.Scalar(field.Type.Kind), "OFFSET": ddic.Digits(offset, 6),
			"INTLEN": ddic.Digits(field.Type.Size(), 6), "OUTPUTLEN": ddic.Digits(length, 6), "DECIMALS": ddic.Digits(field.Type.Decimals, 6),
		})
		offset += length
	}
	if d.quirks.Layout != nil {
		layout = d.quirks.Layout(layout)
	}
	return ddic.Table(layout)
}

func (d *Destination) record(row []string, first int) []uint16 {
	var record []uint16
	for i, field := range d.Table.Type.Fields[first:] {
		text, size := row[first+i], width(field.Type)
		if kind := field.Type.Kind; kind == abap.Packed || kind == abap.Int4 {
			digits, negative := strings.CutPrefix(text, "-")
			if d.quirks.ImpliedDecimals {
				digits = strings.Replace(digits, ".", "", 1)
			}
			if text = fmt.Sprintf("%*s", size-1, digits); negative {
				text += "-"
			}
		}
		record = append(record, utf16.Encode([]rune(text + strings.Repeat(" ", max(size-abap.UTF16Len(text), 0))))[:size]...)
	}
	return record
}

// lines cuts a record into the values of DATA.
func lines(record []uint16, raw bool, order binary.AppendByteOrder) (lines []string) {
	if !raw {
		for line := range slices.Chunk(record, lineWidth) {
			lines = append(lines, strings.TrimRight(string(utf16.Decode(line)), " "))
		}
		return lines
	}
	for line := range slices.Chunk(record, lineWidth/2) {
		var data []byte
		for _, unit := range line {
			data = order.AppendUint16(data, unit)
		}
		lines = append(lines, fmt.Sprintf("%X%s", data, strings.Repeat("00", lineWidth-len(data))))
	}
	return lines
}

func (h *Hub) read(input abap.Struct, raw bool) rfc.Reply {
	d, r, order := h.find(input.Text("OHDEST")), h.request(input), byteOrders[input.Text("ENCODING")]
	switch {
	case d == nil:
		return noDestination(input)
	case r == nil || r.to != d:
		return refuse("Request " + input.Text("REQUESTID") + " does not exist")
	case order == nil:
		return refuse("Code page " + input.Text("ENCODING") + " is not supported")
	case r.isLocked() && d.quirks.EmptyWhenLocked:
		return rfc.Reply{}
	case r.isLocked():
		return r.refuseLocked()
	}
	var rows [][]string
	for i, part := range r.packages {
		if wanted := ddic.Int(input, "PACKETID"); wanted == 0 || wanted == i+1 {
			rows = append(rows, part...)
		}
	}
	slices.Reverse(rows) // SAP promises no order.
	first, perRecord := d.firstField(input), 0
	var data abap.Table
	for _, row := range rows {
		record := lines(d.record(row, first), raw, order)
		for i, line := range record {
			data = append(data, abap.Struct{"CONTINUATION": ddic.Flag(i > 0), "DATA": abap.Scalar(line)})
		}
		perRecord = len(record)
	}
	return rfc.Reply{Output: abap.Struct{
		"NUMROWS": ddic.Number(len(rows)), "LINES_PER_RECORD": ddic.Number(perRecord), "NUMB_OF_PACKETS": ddic.Number(len(r.packages)),
		"DATALAYOUT": d.layout(first), "RESULTDATA": data,
	}}
}
