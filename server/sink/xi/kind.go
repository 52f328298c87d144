// Package xi is the destination xi:INTERFACE: header and item rows as XML messages to the plain HTTP
// adapter of SAP XI and PI.
package xi

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sap/message"
	"github.com/spile-hq/spile/server/sap/sapsystem"
	"github.com/spile-hq/spile/server/sap/xi"
	"github.com/spile-hq/spile/server/sink/outbox"
)

// Kind declares the destination.
var Kind = connector.SinkKind{
	System: sapsystem.Kind.Name, Kind: "xi", Title: "XI/PI interfaces", Writes: []connector.WriteMode{connector.Append}, Groups: true,
	Options: slices.Concat([]connector.Option{
		{Name: "namespace", Label: "Namespace", Type: connector.TextOption, Required: true, Help: "Of the sender's interface."},
		{Name: "service", Label: "Sender service", Type: connector.TextOption, Required: true, Help: "The business system or component that sends."},
		{Name: "qos", Label: "Quality of service", Type: connector.ChoiceOption, Default: xi.ExactlyOnce,
			Choices: []string{xi.ExactlyOnce, xi.ExactlyOnceInOrder, xi.BestEffort},
			Help:    "EO is exactly once, and EOIO also in order. BE waits for the receiver's answer, and knows no repeat."},
		{Name: "queue", Label: "Queue", Type: connector.TextOption, Help: "For EOIO: up to 16 capital letters, digits, - and _."},
		{Name: "party", Label: "Sender party", Type: connector.TextOption, Advanced: true, Help: "If the service belongs to one."},
		{Name: "agency", Label: "Agency", Type: connector.TextOption, Advanced: true, Help: "Who issued the party's name, if not XI."},
		{Name: "scheme", Label: "Scheme", Type: connector.TextOption, Advanced: true, Help: "The kind of the party's name, if not XIParty."},
	}, message.Options),
	Check: check,
	New:   func(system connector.System) connector.Sink { return sink{system.(*sapsystem.System)} },
}

var queueName = regexp.MustCompile(`^[A-Z0-9_-]{1,16}$`)

func senderOf(target connector.Target) xi.Sender {
	option := func(name string) string { return strings.TrimSpace(target.Options[name]) }
	return xi.Sender{
		Namespace: option("namespace"), Interface: target.Object.Name, Service: option("service"), QoS: option("qos"),
		Party: option("party"), Agency: option("agency"), Scheme: option("scheme"), Queue: strings.ToUpper(option("queue")),
	}
}

func check(target connector.Target) error {
	switch sender := senderOf(target); {
	case sender.QoS == xi.ExactlyOnceInOrder && !queueName.MatchString(sender.Queue):
		return connector.Invalid("EOIO needs the option queue: up to 16 capital letters, digits, - and _")
	case sender.QoS != xi.ExactlyOnceInOrder && sender.Queue != "":
		return connector.Invalid("the option queue keeps the order only with qos EOIO")
	}
	_, err := message.LayoutOf(target.Options)
	return err
}

type sink struct{ system *sapsystem.System }

func (s sink) Open(ctx context.Context, request connector.WriteRequest) (connector.Destination, error) {
	if err := s.system.CheckWrite(); err != nil {
		return nil, err
	}
	r := &receiver{system: s.system, request: request, sender: senderOf(request.Target)}
	opened, err := outbox.Open(ctx, request, outbox.Config{
		WorkDir: s.system.WorkDir(), Receiver: r, Where: "transaction SXMB_MONI",
		// With the quality in it, a message that went out without an id is never repeated as if it had one.
		System: fmt.Sprintf("%s (%s)", s.system.Place(), r.sender.QoS),
	})
	if err != nil {
		return nil, err
	}
	return destination{opened, r}, nil
}

type destination struct {
	connector.Destination
	receiver *receiver
}

func (d destination) Close() error { return errors.Join(d.receiver.close(), d.Destination.Close()) }
