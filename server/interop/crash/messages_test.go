//go:build interop

package crash

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/plain"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

func TestEachMessageArrivesOnceAndInOrderWhereverItsWorkerDies(t *testing.T) {
	t.Parallel()
	sap := sandboxtest.Start(t, sandbox.Options{})
	sap.AddTable("ZHEAD", "*ID NUMC(1)", []string{"1"}, []string{"2"}, []string{"3"})
	sap.AddTable("ZITEM", "*ID NUMC(1); *POS NUMC(1)", []string{"1", "1"}, []string{"1", "2"}, []string{"3", "1"})
	spile := spiletest.Install(t)
	spile.MustApply(api.Config{
		Connections: map[string]api.ConnectionSpec{"sap": {URL: sap.URL, Password: sap.Password, Options: api.Options{"allow_write": "true"}}},
		Pipelines: map[string]api.PipelineSpec{"orders": {
			From: api.From{Connection: "sap", Object: "table:ZHEAD", Items: &api.Items{Object: "table:ZITEM"}},
			To: api.To{Connection: "sap", Object: "xi:SalesOrder_Out",
				Options: api.Options{"namespace": plain.Namespace, "service": plain.Service, "qos": "EOIO", "queue": "ORDERS"}},
		}},
	})
	seen := 0
	arrivedOnce := func(step string) {
		messages := sap.PlainAdapter().Messages()[seen:]
		seen += len(messages)
		require.Len(t, messages, 3, step)
		for i, items := range []int{2, 0, 1} {
			require.Contains(t, string(messages[i].Body), fmt.Sprintf("<HEADER><ID>%d</ID>", i+1), step)
			require.Equal(t, items, strings.Count(string(messages[i].Body), "<item>"), step)
		}
	}
	steps := spile.Steps("orders")
	require.Subset(t, steps, []string{"outbox.spooled", "outbox.intended", "outbox.sent", "outbox.completed"})
	arrivedOnce("no kill")
	for _, step := range steps {
		if step != "outbox.sent" {
			spile.Crash("orders", step, func() {})
			arrivedOnce(step)
		}
	}
	spile.Replace("orders", "outbox.intended", func() {})
	arrivedOnce("a worker that wakes after it was replaced")

	// The adapter has the message and the journal does not know: the repeat is refused, and a person is asked.
	victim, id := spile.Worker(spiletest.KillAt("outbox.sent")), spile.Start("orders")
	require.Equal(t, -1, victim.Wait())
	spile.Worker()
	failure := spile.Ends(id, api.RunFailed).Failure
	require.Contains(t, failure.Detail, "possibly delivered")
	require.Contains(t, failure.Detail, sap.PlainAdapter().Messages()[seen].ID)
	answered, err := spile.StartRunWith(t.Context(), "orders", "", api.RunOptions{Answer: failure.Answers[0].Answer})
	require.NoError(t, err)
	spile.Ends(answered.ID, api.RunSucceeded)
	arrivedOnce("outbox.sent")
}
