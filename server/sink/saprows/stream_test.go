package saprows_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sink/kafka/kafkatest"
)

// startStream leaves a run that has sent payment 1, rejected 2, and is in doubt about 3, in the second of its three parts.
func startStream(t *testing.T) (s *site, stuck api.Run) {
	t.Helper()
	s = start(t, sandbox.BW75, "*ID CHAR(1)", api.To{Object: "function:" + create, Options: api.Options{"batch_rows": "10"}, Mapping: api.Mapping{"WAERS": {Constant: "EUR"}}})
	brokers, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "due"))
	require.NoError(t, err)
	t.Cleanup(brokers.Close)
	producer := kafkatest.Client(t, brokers.ListenAddrs()[0], kgo.DefaultProduceTopic("due"))
	for _, payee := range []string{"1", "", "3", "4", "5"} {
		require.NoError(t, producer.ProduceSync(t.Context(), kgo.StringRecord(fmt.Sprintf(`{"payee": %q}`, payee))).FirstErr())
	}
	_, err = s.Client.SaveConnection(t.Context(), "kafka", api.ConnectionInput{ConnectionSpec: api.ConnectionSpec{URL: "kafka://" + brokers.ListenAddrs()[0]}})
	require.NoError(t, err)
	s.spec.From = api.From{Connection: "kafka", Object: "topic:due", Options: api.Options{"batch_rows": "2"}}
	s.spec.Mode, s.spec.BadValues = api.DeltaMode, "reject"
	s.SAP.Inject(sandbox.Fault{Function: commit, DropReply: true, After: 1, Times: 1})
	stuck = s.run("")
	require.Contains(t, stuck.Failure.Detail, "it is unknown whether")
	return s, stuck
}

// requireRest runs the pipeline to its end, and requires that the run which finished the part still has the rejected row.
func (s *site) requireRest(finisher api.Run) {
	s.t.Helper()
	s.succeeds("")
	require.Equal(s.t, []string{"1", "3", "4", "5"}, held(s.SAP.Table("ZPAYMENT"), "PAYEE"))
	rejection, err := s.Client.Rejection(s.t.Context(), finisher.ID)
	require.NoError(s.t, err)
	require.EqualValues(s.t, 1, rejection.Rows)
}

func TestRejectedRowsOutliveARunThatFinishesAPartAndThenFails(t *testing.T) {
	s, stuck := startStream(t)
	s.spec.From.Object = "topic:missing"
	finisher := s.run(s.answer(stuck.Failure, "It arrived"))
	require.Contains(t, finisher.Failure.Detail, "was changed")
	s.spec.From.Object = "topic:due"
	require.NoError(t, s.Client.ResumePipeline(t.Context(), "p"))
	s.requireRest(finisher)
}

func TestAResendThatFinishesAPartKeepsTheRejectedRows(t *testing.T) {
	s, stuck := startStream(t)
	finisher := s.Finish(s.Client.StartRunWith(t.Context(), "p", "", api.RunOptions{Resend: stuck.ID, Answer: s.answer(stuck.Failure, "It arrived")}))
	require.Equal(t, api.RunSucceeded, finisher.Status, "%+v", finisher.Failure)
	require.Contains(t, s.log(finisher), "still to be sent")
	s.requireRest(finisher)
}
