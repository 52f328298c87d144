package providers

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/spile-hq/spile/server/sandbox/content"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const lineWidth = 250

// DSOFunction is BAPI_ODSO_READ_DATA_UC. The names of the payload and the filler are stand-ins.
var DSOFunction = ddic.Function("BAPI_ODSO_READ_DATA_UC", "Read the data of a DataStore object",
	`I ODSOBJECT CHAR(30); I? SELECTALLINFOOBJECTS CHAR; I? MAXROWS INT4; I? CODEPAGE NUMC(4); I? UNICODE CHAR; E NUMROWS INT4; E RETURN BAPIRET2
	T? INFOOBJECTLIST BAPI6116IOLS; T? ORDERBY BAPI6116IOLS; T? SELECTIONCRITERIA BAPI6116SLIO; T? DATALAYOUT BAPI6116DALO; T? RESULTDATA BAPI6116DAUC`,
	rfc.BAPIRET2,
	ddic.Structure("BAPI6116IOLS", `INFOOBJECT CHAR(30)`),
	ddic.Structure("BAPI6116SLIO", `INFOOBJECT CHAR(30); SIGN CHAR; OPTION CHAR(2); LOW CHAR(45); HIGH CHAR(45)`),
	ddic.Structure("BAPI6116DALO", `INFOOBJECT CHAR(30); TYPE CHAR; OFFSET NUMC(6); LENGTH NUMC(6)`),
	ddic.Structure("BAPI6116DAUC", `CONTINUATION CHAR; FILLER CHAR(5); DATA CHAR(250)`))

// ReadDSO answers [DSOFunction], or says what is wrong with the call.
func (t Target) ReadDSO(ctx context.Context, input abap.Struct) (output abap.Struct, complaint string, err error) {
	all, wanted := input.Text("SELECTALLINFOOBJECTS") != "", t.infoObjects(input.Rows("INFOOBJECTLIST"), "INFOOBJECT")
	ranges, ok := t.ranges(input.Rows("SELECTIONCRITERIA"), "INFOOBJECT", "OPTION")
	switch {
	case all == (len(wanted) > 0):
		return nil, "Select either all InfoObjects or a list of them", nil
	case slices.Contains(wanted, nil):
		return nil, "An InfoObject is not part of the DataStore object", nil
	case !ok:
		return nil, "Invalid selection", nil
	case all:
		wanted = t.InfoObjects
	}
	order := t.infoObjects(input.Rows("ORDERBY"), "INFOOBJECT")
	if slices.ContainsFunc(order, func(o *content.InfoObject) bool { return !slices.Contains(wanted, o) || o.Type == "KYF" }) {
		return nil, "Only selected characteristics can be sorted by", nil
	}
	most := ddic.Int(input, "MAXROWS")
	limit := most
	if len(order) > 0 {
		limit = 0
	}
	rows, err := t.rows(ctx, t.Tables[0], wanted, ranges, limit)
	for _, object := range slices.Backward(order) {
		column := slices.Index(wanted, object)
		slices.SortStableFunc(rows, func(a, b []string) int { return strings.Compare(a[column], b[column]) })
	}
	if most > 0 {
		rows = rows[:min(len(rows), most)]
	}
	var lines abap.Table
	for _, row := range rows {
		lines = t.appendRecord(lines, wanted, row)
	}
	return abap.Struct{"NUMROWS": ddic.Number(len(rows)), "DATALAYOUT": t.layout(wanted), "RESULTDATA": lines}, "", err
}

// infoObjects has nil for a name that the target lacks.
func (t Target) infoObjects(rows []abap.Struct, field string) (objects []*content.InfoObject) {
	for _, row := range rows {
		objects = append(objects, t.infoObject(row.Text(field)))
	}
	return objects
}

func (q Quirks) width(t *abap.Type) int {
	switch {
	case isNumber(t) && q.BinaryNumbers:
		return t.Size()
	case isNumber(t):
		return t.Length + 2
	}
	return t.Length
}

func (t Target) layout(wanted []*content.InfoObject) (layout abap.Table) {
	offset, unit := 0, 1
	if t.Quirks.ByteOffsets {
		unit = 2
	}
	for _, object := range wanted {
		length := unit * t.Quirks.width(object.Column.Type)
		layout = append(layout, abap.Struct{
			"INFOOBJECT": abap.Scalar(object.Name), "TYPE": abap.Scalar(object.Column.Type.Kind), "OFFSET": ddic.Digits(offset, 6), "LENGTH": ddic.Digits(length, 6),
		})
		offset += length
	}
	return layout
}

func (t Target) appendRecord(lines abap.Table, wanted []*content.InfoObject, row []string) abap.Table {
	var record strings.Builder
	for i, object := range wanted {
		width, text := t.Quirks.width(object.Column.Type), t.Quirks.written(object.Column.Type, row[i])
		if isNumber(object.Column.Type) {
			text = fmt.Sprintf("%*.*s", width, width, text)
		}
		record.WriteString(text + strings.Repeat(" ", max(width-abap.UTF16Len(text), 0)))
	}
	continues := false
	for line := range slices.Chunk(utf16.Encode([]rune(record.String())), lineWidth) {
		lines = append(lines, abap.Struct{"CONTINUATION": ddic.Flag(continues), "DATA": abap.Scalar(strings.TrimRight(lineText(line), " "))})
		continues = true
	}
	return lines
}

// lineText keeps the halves of a character that the line's ends cut through.
func lineText(units []uint16) string {
	half := func(unit uint16) string {
		return string([]byte{0xE0 | byte(unit>>12), 0x80 | byte(unit>>6)&0x3F, 0x80 | byte(unit)&0x3F})
	}
	var head, tail string
	if units[0]&0xFC00 == 0xDC00 {
		head, units = half(units[0]), units[1:]
	}
	if last := len(units) - 1; last >= 0 && units[last]&0xFC00 == 0xD800 {
		tail, units = half(units[last]), units[:last]
	}
	return head + string(utf16.Decode(units)) + tail
}
