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
	_, err := t.ReportRows(delivery, parcel, request, output, nil)
	return err
}

// ReportRows is [Table.Report] for a call that holds the parcel's rows at the given places, or all if
// those are nil. It also returns the errors that name a row, by its place.
func (t *Table) ReportRows(delivery *outbox.Delivery, parcel outbox.Parcel, request *rfc.Request, output abap.Struct, places []int) (map[int]string, error) {
	rows, refused := request.Input.Rows(t.Parameter.Name), map[int]string{}
	var failures []string
	for n, message := range rfc.Messages(t.Function, output) {
		text := message.String()
		if message.Row >= 1 && message.Row <= len(rows) && (message.Parameter == "" || strings.EqualFold(message.Parameter, t.Parameter.Name)) {
			index := message.Row - 1
			if places != nil {
				index = places[index]
			}
			if message.Failed() {
				refused[index] = strings.TrimPrefix(refused[index]+"; "+text, "; ")
			}
			place := fmt.Sprintf("row %d (%s)", parcel.FirstRow+int64(index), t.describe(rows[message.Row-1]))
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
		return nil, nil
	}
	if more := len(failures) - mostQuoted; more > 0 {
		failures = append(failures[:mostQuoted], fmt.Sprintf("and %d more", more))
	}
	return refused, &connector.Error{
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
