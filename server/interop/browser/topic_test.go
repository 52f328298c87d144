//go:build interop

package browser_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sink/kafka/kafkatest"
)

func TestATopicStreamsIntoAWebServiceDataSource(t *testing.T) {
	d, sap := startDemo(t), sandboxtest.Start(t, sandbox.Options{Catalogue: 1})
	brokers, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(2, "events"))
	require.NoError(t, err)
	t.Cleanup(brokers.Close)
	producer := kafkatest.Client(t, brokers.ListenAddrs()[0], kgo.DefaultProduceTopic("events"))
	send := func(id int) {
		event := fmt.Sprintf(`{"event_id": "E%d", "customer": "4711", "calday": "2026-12-31", "amount": 25000, "currency": "JPY"}`, id)
		require.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord(event)).FirstErr())
	}
	arrived := func(rows int) {
		require.Eventually(t, func() bool { return sap.Events().PSA.Len() == rows }, spiletest.Patience, 20*time.Millisecond)
	}
	send(1)
	_, err = d.client.Apply(t.Context(), api.Config{Connections: map[string]api.ConnectionSpec{
		"bw":     {URL: sap.URL, Password: sap.Password, Options: api.Options{"allow_write": "true", "allowed_functions": "/BIC/CQ*"}},
		"events": {URL: "kafka://" + brokers.ListenAddrs()[0]},
	}}, false)
	require.NoError(t, err)

	b := d.signIn(t)
	b.open(d.url + "/object?connection=events&object=topic:events&option.batch_wait=0s")
	b.click("#send summary")
	b.click(`#send [value="bw"]`)
	b.fill("#target", "datasource:"+sandbox.EventDataSource+"\r")
	b.see("#mapping-preview", "0000004711")
	b.click("main form.stack > .row .primary")
	b.see("main", "As records arrive")
	arrived(1)

	// While BW refuses, the offsets stay where they are.
	mend := sap.Inject(sandbox.Fault{Function: sap.Events().Function, Drop: true})
	send(2)
	send(3)
	require.Eventually(t, func() bool {
		stream, err := d.client.Pipeline(t.Context(), "events")
		return err == nil && stream.LastRun.Failure != nil
	}, spiletest.Patience, 20*time.Millisecond)
	mend()
	arrived(3)
	amounts, err := sap.BusinessValues(sap.Events().PSA.Name)
	require.NoError(t, err)
	for _, row := range amounts {
		require.Regexp(t, `^25000(\.0*)?$`, row[sap.Events().PSA.Type.FieldIndex("AMOUNT")])
	}
}
