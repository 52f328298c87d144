package xi

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/rfc"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sap/xi"
	"github.com/spile-hq/spile/server/sink/outbox"
)

// receiver sends one message at a time, and none before the last is settled, which keeps EOIO's order.
type receiver struct {
	system  *sapsystem.System
	request connector.WriteRequest
	sender  xi.Sender
	packer  *packer
}

func (r *receiver) Send(ctx context.Context, _ *outbox.Delivery, parcel outbox.Parcel) error {
	cause := r.system.SendMessage(ctx, r.sender, parcel.ID, parcel.Body)
	if cause == nil {
		return nil
	}
	if r.sender.QoS != xi.BestEffort {
		cause = fmt.Errorf("message id %s: %w", parcel.ID, cause)
	}
	answer, answered := errors.AsType[*xi.Error](cause)
	failure := &connector.Error{Origin: connector.InDestination, Err: cause}
	switch {
	case rfc.Is(cause, rfc.Invalid):
		return outbox.NotArrived(cause)
	case !answered:
		return cause
	case answer.Status < http.StatusInternalServerError && answer.Status >= http.StatusBadRequest, answer.Status == http.StatusNoContent:
		failure.Passing = answer.Status == http.StatusRequestTimeout || answer.Status == http.StatusTooManyRequests
		failure.Advice = "Check in SICF that " + xi.Path + " is active, and that the user may send messages."
		return outbox.NotArrived(failure)
	case parcel.Repeated && (answer.Code != "" || answer.Status == http.StatusInternalServerError):
		failure.Err = fmt.Errorf("possibly delivered, since the adapter refuses an id that it has already as it does any other message: %w", cause)
	case answer.Code != "":
		failure.Advice = "Check the namespace, interface and service against the sender agreement. Transaction SXMB_MONI may show more."
		return outbox.NotArrived(failure)
	default:
		// A proxy or the web server gave up, perhaps while the adapter went on.
		failure.Passing = answer.Status >= http.StatusInternalServerError
	}
	return failure
}

// Ask implements [outbox.Asker]. The adapter cannot be asked, but it takes no id twice.
func (r *receiver) Ask(context.Context, *outbox.Delivery, outbox.Parcel) (outbox.Outcome, error) {
	if r.sender.QoS == xi.BestEffort {
		return outbox.Unknown, nil
	}
	return outbox.Deduplicated, nil
}
