//go:build interop

package push_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sink/kafka/kafkatest"
)

// edit changes the lane's pipeline.
func (l *lane) edit(change func(*api.PipelineSpec)) {
	saved, err := l.Pipeline(l.t.Context(), pipeline)
	require.NoError(l.t, err)
	change(&saved.Spec)
	l.MustApply(api.Config{Pipelines: map[string]api.PipelineSpec{pipeline: saved.Spec}})
}

// stream makes the pipeline a continuous one from a topic, whose records have the given format. For each
// step it kills a run of two parts, adds a record, and gives check what a new worker should have and has sent.
func (l *lane) stream(format string, steps []string, check func(step string, want, got []string)) {
	brokers, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "in"))
	require.NoError(l.t, err)
	l.t.Cleanup(brokers.Close)
	producer, sent := kafkatest.Client(l.t, brokers.ListenAddrs()[0], kgo.DefaultProduceTopic("in")), 0
	produce := func() string {
		sent++
		require.NoError(l.t, producer.ProduceSync(l.t.Context(), kgo.StringRecord(fmt.Sprintf(format, sent))).FirstErr())
		return strconv.Itoa(sent)
	}
	l.MustApply(api.Config{Connections: map[string]api.ConnectionSpec{"kafka": {URL: "kafka://" + brokers.ListenAddrs()[0]}}})
	for n, step := range steps {
		want := []string{produce(), produce(), produce()}
		if n == 0 {
			l.edit(func(spec *api.PipelineSpec) {
				spec.From = api.From{Connection: "kafka", Object: "topic:in", Options: api.Options{"batch_rows": "2", "batch_wait": "0s"}}
				spec.Mode, spec.Schedule = api.DeltaMode, "continuous"
			})
		}
		require.Equal(l.t, -1, l.Worker(spiletest.KillAt(step)).Wait(), step)
		want = append(want, produce())
		successor := l.Worker()
		var got []string
		require.Eventually(l.t, func() bool {
			got = append(got, l.arrived()...)
			return slices.Contains(got, want[len(want)-1])
		}, spiletest.Patience, 10*time.Millisecond, step)
		last, err := l.Pipeline(l.t.Context(), pipeline)
		require.NoError(l.t, err)
		l.Ends(last.LastRun.ID, api.RunSucceeded)
		require.Zero(l.t, l.Ends(l.Start(pipeline), api.RunSucceeded).Receipt.Written, step)
		successor.Stop()
		check(step, want, append(got, l.arrived()...))
	}
}

func TestAKilledStreamLoadsAnADSOOnceAndInOrder(t *testing.T) {
	l := newDSOLane(t)
	steps, parts := []string{"outbox.spooled", "adso.sent", "adso.activated", "outbox.completed", "engine.recorded"}, 0
	l.stream(`{"DOC_NUMBER": %d, "S_ORD_ITEM": 10}`, steps, func(step string, want, got []string) {
		require.Equal(t, want, got, step)
		// The run without rows has made no request and started no chain.
		parts += 2
		require.Len(t, l.sap.Chains().Runs(sandbox.ActivationChain), parts, step)
		require.Len(t, l.sap.WriteInterface(sandbox.WritableDSO).Requests(), 2*parts, step)
		require.Equal(t, 2*parts, l.sap.Table("/BIC/AZSTAGE_SO2").Len(), step)
	})
}

func newEventLane(t *testing.T) *lane {
	t.Helper()
	l := newLane(t, sandbox.BW75, "*EVENT_ID CHAR(10); KIND CHAR(10)", api.To{Object: "datasource:" + sandbox.EventDataSource, Options: api.Options{}})
	l.watch(l.sap.Events().PSA, "EVENT_ID")
	return l
}

func TestAKilledStreamRepeatsAtMostADataSourcesUnconfirmedBatch(t *testing.T) {
	l := newEventLane(t)
	l.stream(`{"EVENT_ID": %d}`, []string{"outbox.opened", "outbox.sent", "engine.committed"}, func(step string, want, got []string) {
		if step == "outbox.sent" {
			want = slices.Insert(want, 0, want[0])
		}
		require.Equal(t, want, got, step)
	})
}

func TestAKilledResendSendsItsRowsOnce(t *testing.T) {
	l := newEventLane(t)
	for _, step := range []string{"outbox.spooled", "outbox.opened", "outbox.completed"} {
		l.edit(func(spec *api.PipelineSpec) {
			spec.BadValues, spec.To.Mapping = "reject", api.Mapping{"CURRENCY": {Constant: "eur"}}
		})
		worker := l.Worker()
		rejecting := l.Ends(l.Start(pipeline), api.RunSucceeded)
		worker.Stop()
		require.EqualValues(t, 2, rejecting.Receipt.Rejected)

		l.edit(func(spec *api.PipelineSpec) { spec.To.Mapping = nil })
		resend, err := l.StartRunWith(t.Context(), pipeline, "", api.RunOptions{Resend: rejecting.ID})
		require.NoError(t, err)
		require.Equal(t, -1, l.Worker(spiletest.KillAt(step)).Wait(), step)
		worker = l.Worker()
		require.EqualValues(t, 2, l.Ends(resend.ID, api.RunSucceeded).Receipt.Written, step)
		worker.Stop()
		require.ElementsMatch(t, both, l.arrived(), step)
		_, err = l.StartRunWith(t.Context(), pipeline, "", api.RunOptions{Resend: rejecting.ID, AcceptStale: true})
		require.ErrorContains(t, err, "already", step)
	}
}
