//go:build bench

package paths_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sr/srfake"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/interop/kafka/broker"
	"github.com/spile-hq/spile/server/sink/kafka/kafkatest"
)

// firstRecords returns those of a topic that arrive first.
func firstRecords(t *testing.T, address, topic string) []*kgo.Record {
	fetches := kafkatest.Client(t, address, kgo.ConsumeTopics(topic)).PollFetches(t.Context())
	require.NoError(t, fetches.Err())
	return fetches.Records()
}

func meanSize(records []*kgo.Record) (size int) {
	for _, r := range records {
		size += len(r.Key) + len(r.Value)
		for _, header := range r.Headers {
			size += len(header.Key) + len(header.Value)
		}
	}
	return size / len(records)
}

func TestKafka(t *testing.T) {
	rows := contest.Scaled(200_000)
	from, b, schemas := overHTTP(t, sized(typical, rows)), broker.Start(t), srfake.New()
	defer schemas.Close()
	from.extract(t, typicalObject, parquetFile(t), rows)
	job := from.tableJob(t)
	cluster := api.ConnectionSpec{URL: "kafka://" + b.Address + "?registry_url=" + schemas.URL()}
	admin := kadm.NewClient(kafkatest.Client(t, b.Address))
	_, err := admin.CreateTopics(t.Context(), 3, 1, nil, "python", "java")
	require.NoError(t, err)

	// Avro is last, and so meets a broker as warm as its peers do.
	var avro contest.Line
	for _, format := range []string{"json", "protobuf", "connect", "debezium", "avro"} {
		t.Run(format, func(t *testing.T) {
			line := load(t, from.origin, rows, cluster, api.PipelineSpec{To: api.To{Object: "topic:" + format, Options: api.Options{"format": format}}})
			if report(t, contest.Format, "Kafka as "+format, line); format == "avro" {
				avro = line
			}
		})
	}
	t.Run("Python", func(t *testing.T) {
		require.Positive(t, avro.Rows)
		avro.Peer = contest.Peer{Name: "Python", Wall: contest.Script(t, "to_kafka.py", job, "python", b.Address).Wall, Target: 10}
		ends, err := admin.ListEndOffsets(t.Context(), "python")
		require.NoError(t, err)
		var published int64
		ends.Each(func(end kadm.ListedOffset) { published += end.Offset })
		require.GreaterOrEqual(t, published, int64(rows))
		report(t, contest.Destination, "Kafka as Avro, against Python", avro)
	})
	t.Run("Java", func(t *testing.T) {
		require.Positive(t, avro.Rows)
		java, arguments := broker.Java(t, "org.apache.kafka.tools.ProducerPerformance", "--bootstrap-server", b.Address, "--topic", "java",
			"--num-records", fmt.Sprint(rows), "--record-size", fmt.Sprint(meanSize(firstRecords(t, b.Address, "avro"))), "--throughput", "-1",
			"--command-property", "acks=all", "compression.type=snappy", "batch.size=1000000", "linger.ms=10")
		avro.Peer = contest.Peer{Name: "Kafka's producer benchmark", Wall: contest.Program(t, java, arguments...).Wall}
		report(t, contest.Destination, "Kafka as Avro, against random records", avro)
	})
	for _, format := range []string{"json", "avro"} {
		t.Run("from "+format, func(t *testing.T) {
			// The topic holds the rows once for each run that was measured.
			reportSource(t, "Topic as "+format, origin{ConnectionSpec: cluster}, "topic:"+format, rows, "--limit", fmt.Sprint(rows))
		})
	}
}
