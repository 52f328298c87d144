package xi_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/plain"
	"github.com/spile-hq/spile/server/sap/st"
	"github.com/spile-hq/spile/server/servertest"
	"github.com/spile-hq/spile/server/sink/xi"
)

var orders = []string{
	`<Order><Header id="0001"><NAME>A &amp; B</NAME></Header><Item><POS>01</POS></Item><Item><POS>02</POS></Item></Order>`,
	`<Order><Header id="0002"><NAME>None</NAME></Header></Order>`,
	`<Order><Header id="0003"><NAME>C</NAME></Header><Item><POS>01</POS></Item></Order>`,
}

// scene is a pipeline from a header and an item table to the adapter.
type scene struct {
	*servertest.Server
	t    *testing.T
	spec api.PipelineSpec
}

func start(t *testing.T, options api.Options) *scene {
	t.Parallel()
	registry := servertest.Registry()
	registry.Sinks = append(registry.Sinks, xi.Kind)
	s := &scene{Server: servertest.Start(t, servertest.Options{Config: server.Config{Registry: registry}}), t: t}
	s.SAP.AddTable("ZHEAD", "*ID NUMC(4); NAME CHAR(9)", []string{"0001", "A & B"}, []string{"0002", "None"}, []string{"0003", "C"})
	s.SAP.AddTable("ZITEM", "*ID NUMC(4); *POS NUMC(2)", []string{"0001", "01"}, []string{"0001", "02"}, []string{"0003", "01"})
	_, err := s.Client.SaveConnection(t.Context(), "pi", api.ConnectionInput{ConnectionSpec: api.ConnectionSpec{
		URL: s.SAP.URL, Password: s.SAP.Password, Options: api.Options{"allow_write": "true"},
	}})
	require.NoError(t, err)
	generated, err := s.Client.GenerateTemplates(t.Context(), api.MessageTypes{Table: "Order | | @id=ID NAME | POS"})
	require.NoError(t, err)
	s.spec = api.PipelineSpec{
		From: api.From{Connection: "sap", Object: "table:ZHEAD", Items: &api.Items{Object: "table:ZITEM"}},
		To: api.To{Connection: "pi", Object: "xi:SalesOrder_Out", Options: api.Options{
			"namespace": plain.Namespace, "service": plain.Service, "template": generated.Templates[0].Template,
		}},
	}
	maps.Copy(s.spec.To.Options, options)
	return s
}

func (s *scene) save() error {
	stored, _ := s.Client.Pipeline(s.t.Context(), "orders")
	_, err := s.Client.SavePipeline(s.t.Context(), "orders", api.PipelineInput{Spec: s.spec, Revision: stored.Revision})
	return err
}

func (s *scene) run(options api.RunOptions) api.Run {
	require.NoError(s.t, s.save())
	return s.Finish(s.Client.StartRunWith(s.t.Context(), "orders", "", options))
}

func (s *scene) received() (bodies []string) {
	for _, m := range s.SAP.PlainAdapter().Messages() {
		require.Empty(s.t, m.Failure)
		bodies = append(bodies, strings.TrimPrefix(string(m.Body), st.Declaration))
	}
	return bodies
}

// ids collects the message id of every request.
func (s *scene) ids() *[]string {
	var ids []string
	s.SAP.BeforeCall(func(call sandbox.Call) {
		if call.Function == plain.Call {
			ids = append(ids, call.Request.URL.Query().Get("msgguid"))
		}
	})
	return &ids
}

func TestMessagesArriveInOrderAndTheLogShowsTheTimes(t *testing.T) {
	s := start(t, api.Options{"qos": "eoio", "queue": "orders"})
	run := s.run(api.RunOptions{DryRun: true})
	require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
	require.Empty(t, s.received())

	run = s.run(api.RunOptions{})
	require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
	require.Equal(t, orders, s.received())
	require.Equal(t, "ORDERS", s.SAP.PlainAdapter().Messages()[0].Queue)
	log, err := s.Client.RunLog(t.Context(), run.ID, api.Paging{})
	require.NoError(t, err)
	require.Regexp(t, `Read [^}]*took.*Rendered [^}]*messages=3 items=3[^}]*took.*Sent [^}]*took`, fmt.Sprint(log.Items))
}

func TestAMessageKeepsItsIDAcrossRetries(t *testing.T) {
	s := start(t, nil)
	ids := s.ids()
	s.SAP.Inject(sandbox.Fault{Function: plain.Call, After: 1, Times: 1, Status: http.StatusServiceUnavailable})
	run := s.run(api.RunOptions{})
	require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
	require.Equal(t, orders, s.received())
	require.Len(t, *ids, 4)
	require.Equal(t, (*ids)[1], (*ids)[2])
	require.Equal(t, "EO", s.SAP.PlainAdapter().Messages()[0].QoS)
}

func TestALostReplyIsPossiblyDelivered(t *testing.T) {
	for qos, want := range map[string]string{"EO": "possibly delivered", "BE": "it is unknown whether"} {
		t.Run(qos, func(t *testing.T) {
			s := start(t, api.Options{"qos": qos})
			s.SAP.Inject(sandbox.Fault{Function: plain.Call, After: 1, Times: 1, DropReply: true})
			run := s.run(api.RunOptions{})
			require.Equal(t, api.RunFailed, run.Status)
			require.Contains(t, run.Failure.Detail, want)
			require.Equal(t, orders[:2], s.received(), "nothing overtakes the message in doubt")
			run = s.run(api.RunOptions{Answer: run.Failure.Answers[0].Answer})
			require.Equal(t, api.RunSucceeded, run.Status, "%+v", run.Failure)
			require.Equal(t, orders, s.received())
		})
	}
}

func TestOnly200IsSuccess(t *testing.T) {
	s := start(t, api.Options{"qos": "BE"})
	for want, fault := range map[string]sandbox.Fault{
		"HTTP 204": {Status: http.StatusNoContent}, "HTTP 404": {Status: http.StatusNotFound}, "HTTP 500: NO_AGREEMENT": {Exception: "NO_AGREEMENT"},
	} {
		fault.Function, fault.Times = plain.Call, 1
		s.SAP.Inject(fault)
		run := s.run(api.RunOptions{})
		require.Equal(t, api.RunFailed, run.Status)
		require.Contains(t, run.Failure.Detail, want)
		require.Empty(t, s.received())
	}
	s.SAP.PlainAdapter().Define(plain.Interface{Namespace: plain.Namespace, Name: "SalesOrder_Out", Service: plain.Service,
		Receive: func(plain.Message) error { return errors.New("customer is blocked") }})
	require.Contains(t, s.run(api.RunOptions{}).Failure.Detail, "customer is blocked")
}

func TestNothingIsSentOfABadLoad(t *testing.T) {
	s := start(t, nil)
	s.spec.To.Connection = "sap"
	require.Contains(t, s.run(api.RunOptions{}).Failure.Detail, "does not allow writing")

	s.spec.To.Connection = "pi"
	require.NoError(t, s.SAP.Table("ZHEAD").Put([]string{"0004", "bell\a"}))
	for _, dry := range []bool{true, false} {
		require.Contains(t, s.run(api.RunOptions{DryRun: dry}).Failure.Detail, "HEADER.NAME: it holds the character U+0007")
	}
	require.Empty(t, s.received())

	s.spec.BadValues = "reject"
	require.ErrorContains(t, s.save(), "would be missing from its message")
	s.spec.BadValues, s.spec.To.Options["qos"] = "", "EOIO"
	require.ErrorContains(t, s.save(), "EOIO needs the option queue")
	s.spec.From.Items, s.spec.To.Options["qos"], s.spec.Mode = nil, "EO", api.DeltaMode
	require.ErrorContains(t, s.save(), "would be short")
}

func TestThePreviewShowsMessagesOrThePlaceOfAFault(t *testing.T) {
	s := start(t, nil)
	preview, err := s.Client.PreviewMessages(t.Context(), api.MessagePreviewRequest{Spec: s.spec})
	require.NoError(t, err)
	require.Equal(t, api.Message{Key: "ID=0001", Items: 2, XML: st.Declaration + orders[0]}, preview.Messages[0])
	require.Len(t, preview.Messages, 3)

	s.spec.To.Options["template"] = strings.Replace(s.spec.To.Options["template"], `"POS"`, `"POSS"`, 1)
	preview, err = s.Client.PreviewMessages(t.Context(), api.MessagePreviewRequest{Spec: s.spec})
	require.NoError(t, err)
	require.Equal(t, &api.TemplateFault{Line: 13, Column: 11, Message: "there is no POSS in ITEMS (known: ID, NAME, _item, POS)"}, preview.Fault)
	require.Empty(t, s.received())
}
