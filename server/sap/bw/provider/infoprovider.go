package provider

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/bw/split"
	"github.com/spile-hq/spile/server/sap/readtable"
	"github.com/spile-hq/spile/server/sap/rfc"
)

// InfoProviderFunction reads any InfoProvider.
const InfoProviderFunction = "RSDRI_INFOPROV_READ_RFC"

type infoProviderCall struct {
	Request
	client   *rfc.Client
	function *rfc.Function
	input    abap.Struct
	// id, name and value are the positions of a line's fields.
	id, name, value int
	// positions finds a column by its InfoObject or its own name.
	positions map[string]int
}

// ReadInfoProvider emits one row for each combination of the request's characteristics, with the
// key figures aggregated over it. keyDate, as YYYYMMDD, picks time-dependent master data; empty is SAP's today.
func ReadInfoProvider(ctx context.Context, client *rfc.Client, request Request, keyDate string, emit readtable.EmitFunc) error {
	function, err := client.Function(ctx, InfoProviderFunction)
	if err != nil {
		return err
	}
	rangeRow, err := rowType(function, "I_T_RANGE", "CHANM", "SIGN", "COMPOP", "LOW", "HIGH")
	if err != nil {
		return err
	}
	line, err := rowType(function, "E_T_RFCDATAV", "ID", "IOBJNM", "VALUE")
	if err != nil {
		return err
	}
	c := &infoProviderCall{
		Request: request, client: client, function: function, positions: map[string]int{},
		id: line.FieldIndex("ID"), name: line.FieldIndex("IOBJNM"), value: line.FieldIndex("VALUE"),
	}
	if err := c.prepare(line.Fields[c.value].Type.Length, keyDate); err != nil {
		return err
	}
	if err := request.run(ctx, call{fetch: c.fetch, rangeRow: rangeRow, rowBytes: line.Size() * len(request.Columns)}, emit); err != nil {
		return explain(request.Provider, err)
	}
	return nil
}

func (c *infoProviderCall) prepare(valueWidth int, keyDate string) error {
	keyFigureRow, err := rowType(c.function, "I_T_SFK", "KYFNM")
	if err != nil {
		return err
	}
	var characteristics, keyFigures abap.Table
	for i, column := range c.Columns {
		name := column.InfoObject.Name
		if valueWidth > 0 && column.Type.Length > valueWidth {
			return mismatch("it has room for %d characters of a value, and %s is %s", valueWidth, name, column.Type)
		}
		c.positions[column.Name] = i
		if !column.InfoObject.IsKeyFigure() {
			characteristics = append(characteristics, abap.Struct{"CHANM": abap.Scalar(name)})
			continue
		}
		row := abap.Struct{"KYFNM": abap.Scalar(name)}
		if keyFigureRow.FieldIndex("AGGR") >= 0 {
			row["AGGR"] = abap.Scalar(column.InfoObject.Aggregation)
		}
		keyFigures = append(keyFigures, row)
	}
	for i, column := range c.Columns {
		c.positions[column.InfoObject.Name] = i
	}
	c.input = abap.Struct{"I_INFOPROV": abap.Scalar(c.Provider), "I_RESULTTYPE": abap.Scalar("V"), "I_T_SFC": characteristics, "I_T_SFK": keyFigures}
	// Left to their defaults, these would leave out the requests that are not rolled up, and convert amounts.
	for name, value := range map[string]abap.Scalar{"I_ROLLUP_ONLY": "", "I_USE_AGGREGATES": "", "I_CURRENCY_CONVERSION": "", "I_USE_DB_AGGREGATION": "X"} {
		if c.function.Parameter(name) == nil {
			return mismatch("%s has no parameter %s", InfoProviderFunction, name)
		}
		c.input[name] = value
	}
	if keyDate != "" {
		c.input["I_REFERENCE_DATE"] = abap.Scalar(keyDate)
	}
	return nil
}

func (c *infoProviderCall) fetch(ctx context.Context, ranges []split.Range, most int) (*split.Page, error) {
	input, page := maps.Clone(c.input), split.NewPage(len(c.Columns))
	input["I_MAXROWS"], input["I_T_RANGE"] = number(most), c.rangeRows(ranges, "CHANM", "COMPOP")
	beyond := false
	output, err := c.client.Call(ctx, &rfc.Request{Function: c.function, Input: input, ReadOnly: true,
		Streams: map[string]rfc.RowFunc{"E_T_RFCDATAV": func(cells [][]byte) error {
			id, err := strconv.Atoi(string(cells[c.id]))
			if err != nil || id < 1 {
				return mismatch("its records are not counted from 1")
			}
			// The limit can hold for each part of a provider on its own.
			if id > most {
				beyond = true
				return nil
			}
			return c.take(page, id-1, cells)
		}},
	})
	if err != nil {
		return nil, err
	}
	for row := range page.Len() {
		for i := range c.Columns {
			if !page.IsSet(row, i) {
				return nil, mismatch("a record lacks %s", c.Columns[i].InfoObject.Name)
			}
		}
	}
	ended := output.Text("E_END_OF_DATA") != ""
	page.Cut = beyond || page.Len() == most || page.Len() > 0 && !ended
	page.Partial = output.Text("E_SPLIT_OCCURRED") != ""
	return page, aggregate(page, c.Columns)
}

func (c *infoProviderCall) take(page *split.Page, row int, cells [][]byte) error {
	position, known := c.positions[string(cells[c.name])]
	if !known {
		return mismatch("it holds %q, which was not asked for", cells[c.name])
	}
	for page.Len() <= row {
		page.AddRow()
	}
	column := &c.Columns[position]
	value, err := column.value(cells[c.value])
	switch {
	case err != nil:
		return err
	case page.IsSet(row, position):
		return mismatch("a record has two values of %s", column.InfoObject.Name)
	case isText(column.Type) && !isInternal(column, value):
		return mismatch("a value of %s is not in the internal form of %s", column.InfoObject.Name, column.Type)
	}
	page.Set(row, position, value)
	return nil
}

// isInternal reports whether a value can be one as BW stores it, with its leading zeros and no separators.
func isInternal(column *Column, value []byte) bool {
	t := column.Type
	if len(value) == t.Length || len(value) == 0 {
		return true
	}
	if t.Kind != abap.Char || abap.UTF16Len(value) > t.Length {
		return false
	}
	return column.ConversionExit != "ALPHA" || len(bytes.Trim(value, "0123456789")) > 0
}

func explain(provider string, err error) error {
	explained := connector.Explain(fmt.Errorf("reading %s: %w", provider, err), connector.InSource)
	switch key := rfc.KeyOf(err); {
	case key == "NO_AUTHORIZATION":
		explained.Advice = "Give the SAP user the right to display the data of " + provider + " in BW, such as S_RS_ICUBE for an InfoCube."
	case slices.Contains([]string{"ILLEGAL_INPUT", "ILLEGAL_INPUT_SFC", "ILLEGAL_INPUT_SFK"}, key):
		explained.Advice = "BW does not offer " + provider + " as an InfoProvider with these InfoObjects."
	}
	return explained
}
