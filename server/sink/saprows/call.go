package saprows

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sink/outbox"
)

// ErrRefused is in the chain of the error for a call that returned error messages.
var ErrRefused = errors.New("refused")

const (
	// mostMessages bounds what one call adds to the run's log, and mostQuoted what it puts into an error.
	mostMessages = 100
	mostQuoted   = 5
	namingFields = 3
)

// Call sends one parcel to a table.
type Call struct {
	// Refused holds SAP's errors by the index of their row in the parcel. The next [Call.Run] leaves those rows out.
	Refused map[int]string

	table    *Table
	delivery *outbox.Delivery
	parcel   outbox.Parcel
	records  []map[string]abap.Scalar
}

// NewCall reads a parcel that [Table.Packer] made.
func (t *Table) NewCall(delivery *outbox.Delivery, parcel outbox.Parcel) (*Call, error) {
	c := &Call{Refused: map[int]string{}, table: t, delivery: delivery, parcel: parcel}
	if err := json.Unmarshal(parcel.Body, &c.records); err != nil {
		return nil, fmt.Errorf("reading the spooled rows: %w", err)
	}
	return c, nil
}

// Run calls the function, unless no row is left. An error message in its reply is an [ErrRefused].
func (c *Call) Run(ctx context.Context, caller rfc.Caller) error {
	var rows abap.Table
	var indexes []int
	for i, record := range c.records {
		if _, refused := c.Refused[i]; refused {
			continue
		}
		row := make(abap.Struct, len(record))
		for name, value := range record {
			row[name] = value
		}
		rows, indexes = append(rows, row), append(indexes, i)
	}
	if rows == nil {
		return nil
	}
	input := abap.Struct{c.table.Parameter.Name: rows}
	maps.Copy(input, c.table.Input)
	output, err := caller.Call(ctx, &rfc.Request{Function: c.table.Function, Input: input})
	if err != nil {
		return Blame(err)
	}
	return c.report(rfc.Messages(c.table.Function, output), indexes)
}

// report logs each message with the row that it names. indexes leads from the call's rows to the parcel's.
func (c *Call) report(messages []rfc.Message, indexes []int) error {
	t, delivery, parcel := c.table, c.delivery, c.parcel
	var failures []string
	for n, message := range messages {
		text := message.String()
		if message.Row >= 1 && message.Row <= len(indexes) && (message.Parameter == "" || strings.EqualFold(message.Parameter, t.Parameter.Name)) {
			index := indexes[message.Row-1]
			if message.Failed() {
				c.Refused[index] = strings.TrimPrefix(c.Refused[index]+"; "+text, "; ")
			}
			place := fmt.Sprintf("row %d (%s)", parcel.FirstRow+int64(index), t.describe(c.records[index]))
			if message.Field != "" {
				place += ", field " + message.Field
			}
			text = place + ": " + text
		}
		if message.Failed() {
			failures = append(failures, text)
		}
		switch {
		case n >= mostMessages:
		case message.Failed() || message.Type == "W":
			delivery.Log.Warn("SAP says: "+text, "batch", parcel.Number)
		default:
			delivery.Log.Info("SAP says: "+text, "batch", parcel.Number)
		}
	}
	if len(failures) == 0 {
		return nil
	}
	if more := len(failures) - mostQuoted; more > 0 {
		failures = append(failures[:mostQuoted], fmt.Sprintf("and %d more", more))
	}
	return &connector.Error{
		Origin: connector.InData, Err: fmt.Errorf("%s %w: %s", t.Function.Name, ErrRefused, strings.Join(failures, "; ")),
		Advice: "Correct the rows, or what SAP misses for them. The run's log has the messages.",
	}
}

// LogBounds tells a person by which rows to recognise the parcel.
func (c *Call) LogBounds() {
	c.delivery.Log.Warn("Look for these rows in SAP", "batch", c.parcel.Number,
		"first", c.table.describe(c.records[0]), "last", c.table.describe(c.records[len(c.records)-1]))
}

// describe names a row by its first values, since its number alone means little in a source without an order.
func (t *Table) describe(row map[string]abap.Scalar) string {
	var values []string
	for _, field := range t.Fields {
		if value := row[field.Name]; value != "" && len(values) < namingFields {
			values = append(values, fmt.Sprintf("%s=%.40s", field.Name, value))
		}
	}
	return strings.Join(values, ", ")
}
