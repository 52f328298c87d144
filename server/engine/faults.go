package engine

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

// faultError names the first bad value of a batch. rowsBefore places a row that has no key.
func faultError(object connector.Object, b *batch.Batch, rowsBefore int64) *connector.Error {
	fault := slices.MinFunc(b.Faults, func(a, b batch.Fault) int { return a.Row - b.Row })
	return &connector.Error{
		Origin: connector.InData,
		Err: fmt.Errorf("%s, field %s, %s: %s (received %q)", object, b.Schema.Fields[fault.Column].Name,
			rowName(b, fault.Row, rowsBefore), fault.Reason, fault.Raw),
		Advice:  "Correct the value in the source, leave the column out, or set bad values to reject to put such rows aside.",
		Choices: []connector.Choice{{Label: "set such rows aside", BadValues: rejectBadValues}},
	}
}

func rowName(b *batch.Batch, row int, rowsBefore int64) string {
	var parts []string
	for _, position := range b.Schema.Keys() {
		text := b.Columns[position].Text(row)
		for _, fault := range b.Faults {
			if fault.Row == row && fault.Column == position {
				text = printable(fault.Raw)
			}
		}
		parts = append(parts, b.Schema.Fields[position].Name+"="+text)
	}
	if len(parts) == 0 {
		return fmt.Sprintf("row %d", rowsBefore+int64(row)+1)
	}
	return "key " + strings.Join(parts, " ")
}

// printable escapes text that is not valid Unicode, which JSON would otherwise replace.
func printable(raw string) string {
	if utf8.ValidString(raw) {
		return raw
	}
	quoted := strconv.Quote(raw)
	return quoted[1 : len(quoted)-1]
}

func cellText(column *batch.Column, row int) *string {
	if column.IsNull(row) {
		return nil
	}
	return new(column.Text(row))
}

func rowTexts(b *batch.Batch, row int) map[string]*string {
	texts := make(map[string]*string, len(b.Columns))
	for i := range b.Columns {
		texts[b.Schema.Fields[i].Name] = cellText(&b.Columns[i], row)
	}
	return texts
}

// rejectedLines writes the rows that have faults as JSON Lines. The faults are in the fields of
// mapped, or in the rows' own if that is nil.
func rejectedLines(b *batch.Batch, faults map[int][]batch.Fault, mapped *batch.Schema) ([]byte, error) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, row := range slices.Sorted(maps.Keys(faults)) {
		rejected := api.RejectedRow{Row: rowTexts(b, row)}
		for _, fault := range faults[row] {
			rejected.Faults = append(rejected.Faults, api.RejectedCell{
				Field: cmp.Or(mapped, b.Schema).Fields[fault.Column].Name, Raw: printable(fault.Raw), Reason: fault.Reason, Mapped: mapped != nil,
			})
		}
		if err := encoder.Encode(rejected); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}
