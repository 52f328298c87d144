package saprows

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sink/outbox"
)

const (
	// mostMessages bounds what one call adds to the run's log, and mostQuoted what it puts into an error.
	mostMessages = 100
	mostQuoted   = 5
	namingFields = 3
)

// Report logs what a call returned, each message with the row that it names. It fails if one is an error.
func (t *Table) Report(delivery *outbox.Delivery, parcel outbox.Parcel, request *rfc.Request, output abap.Struct) error {
	rows := request.Input.Rows(t.Parameter.Name)
	var failures []string
	for n, message := range rfc.Messages(t.Function, output) {
		text := message.String()
		if message.Row >= 1 && message.Row <= len(rows) && (message.Parameter == "" || strings.EqualFold(message.Parameter, t.Parameter.Name)) {
			place := fmt.Sprintf("row %d (%s)", parcel.FirstRow+int64(message.Row)-1, t.describe(rows[message.Row-1]))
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
		Origin: connector.InData, Err: errors.New(t.Function.Name + " refused: " + strings.Join(failures, "; ")),
		Advice: "Correct the rows, or what SAP misses for them. The run's log has the messages.",
	}
}

// describe names a row by its first values, since its number alone means little in a source without an order.
func (t *Table) describe(row abap.Struct) string {
	var values []string
	for _, field := range t.Fields {
		if value := row.Text(field.Name); value != "" && len(values) < namingFields {
			values = append(values, fmt.Sprintf("%s=%.40s", field.Name, value))
		}
	}
	return strings.Join(values, ", ")
}
