package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
	"github.com/spile-hq/spile/server/sink/spool"
)

type destination struct {
	sink
	connector.WriteRequest
	topic, checkpoints cluster.Topic
	// folder holds the spools of this pipeline and topic.
	folder   string
	producer cluster.Producer
	// ledger is what the checkpoint topic holds.
	ledger ledger
	memo   memo
	// rows counts the rows of this attempt.
	rows int64
	load *load
}

// memo is the entry in the journal. It only serves to tell a lost checkpoint from a new pipeline.
type memo struct {
	// TopicID is that of the topic which the pipeline last committed to.
	TopicID string `json:"kafka_topic_id,omitempty"`
}

func (s sink) Open(ctx context.Context, request connector.WriteRequest) (connector.Destination, error) {
	switch {
	case request.Writer.PipelineID == "" || s.cluster.WorkDir == "":
		return nil, connector.Invalid("only a server's pipeline can write to Kafka")
	case request.Object.Name == s.cluster.CheckpointTopic:
		return nil, connector.Invalid("topic %s holds Spile's checkpoints; choose another", request.Object.Name)
	case formatOf(request.Target).Registered && s.cluster.Registry == nil:
		return nil, connector.Invalid("format %s needs a schema registry: set registry_url on the connection", request.Options["format"])
	}
	d := &destination{sink: s, WriteRequest: request}
	d.folder = connector.StateFolder(s.cluster.WorkDir, request.Writer.PipelineID, "kafka", request.Object.Name)
	if err := d.open(ctx); err != nil {
		return nil, errors.Join(s.cluster.Explain(err), d.Close())
	}
	return d, nil
}

func (d *destination) open(ctx context.Context) error {
	// These are listed before the lease is confirmed, so none can be a successor's.
	leftovers, err := os.ReadDir(d.folder)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return diskFault(err)
	}
	entry, err := d.Journal.Last(ctx)
	if err != nil {
		return connector.Explain(err, connector.InSpile)
	}
	_ = json.Unmarshal(entry, &d.memo) // There may be none, or one of another kind of destination.
	if err := d.describeTopics(ctx); err != nil {
		return err
	}
	if err := d.claim(ctx); err != nil {
		return err
	}
	if d.memo.TopicID == d.topic.ID && d.ledger.Done.Load == "" {
		return &connector.Error{
			Origin: connector.InDestination, Pause: true,
			Err:    fmt.Errorf("this pipeline has written to topic %s, but its checkpoint is gone from %s, so a run could publish rows twice", d.topic.Name, d.checkpoints.Name),
			Advice: "Set checkpoint_topic back, or restore that topic. To start over, write to a new topic, or delete the pipeline and create it again.",
		}
	}
	if d.ledger.Open.Load != "" {
		if err := d.finishOpenLoad(ctx); err != nil {
			return err
		}
	}
	for _, leftover := range leftovers {
		if err := os.RemoveAll(filepath.Join(d.folder, leftover.Name())); err != nil {
			return diskFault(err)
		}
	}
	return nil
}

func (d *destination) describeTopics(ctx context.Context) error {
	client, err := d.cluster.Connect(ctx)
	if err != nil {
		return err
	}
	defer client.Close()
	if d.checkpoints, err = d.cluster.EnsureCheckpointTopic(ctx, client); err != nil {
		return err
	}
	wanted := cluster.NewTopic{Name: d.Object.Name, Partitions: int32(cmp.Or(d.Options.Int("partitions"), -1))}
	if d.topic, err = cluster.EnsureTopic(ctx, client, wanted); err != nil {
		return err
	}
	return d.topic.Require(kmsg.ACLOperationWrite)
}

// claim fences out every other worker and reads the ledger, which from then on only this one can change.
//
// Kafka gives the transactional id to whoever asks last, be it a stale worker. The first look at the lease
// keeps most of those from asking. One that froze just after it fails the second, so it writes nothing,
// and its successor claims again. And a worker that passes the second has asked before any successor.
func (d *destination) claim(ctx context.Context) (err error) {
	d.closeProducer()
	if err := d.confirmLease(ctx); err != nil {
		return err
	}
	killpoint.Reach("kafka.fencing")
	if d.producer, err = d.cluster.Fence(ctx, d.Writer.PipelineID, d.producerOptions()...); err != nil {
		return err
	}
	killpoint.Reach("kafka.fenced")
	if err := d.confirmLease(ctx); err != nil {
		return err
	}
	if d.ledger, err = d.readLedger(ctx); err != nil {
		return err
	}
	return d.refuseHanging(ctx)
}

// refuseHanging looks for a transaction of this pipeline's that its coordinator has ended without a partition
// hearing of it, which a broker's restart can cause. The next commit would make its records visible too.
func (d *destination) refuseHanging(ctx context.Context) error {
	id, _, err := d.producer.ProducerID(ctx)
	if err != nil {
		return err
	}
	// Asking needs the right Read and Kafka 2.8, and writing needs neither. So a failure is no reason to stop.
	described, _ := kadm.NewClient(d.producer.Client).DescribeProducers(ctx, kadm.TopicsSet{d.topic.Name: nil})
	for _, producer := range described.SortedProducers() {
		if producer.ProducerID == id && producer.CurrentTxnStartOffset >= 0 {
			return stillOpen(d.topic.Name)
		}
	}
	return nil
}

func stillOpen(topic string) error {
	return &connector.Error{
		Origin: connector.InDestination, Passing: true, Err: fmt.Errorf("an earlier transaction of this pipeline is still open in topic %s", topic),
		Advice: "If this lasts, the transaction hangs, and holds up consumers too. End it with kafka-transactions.sh: find-hanging, then abort.",
	}
}

func (d *destination) confirmLease(ctx context.Context) error {
	entry, err := json.Marshal(d.memo)
	if err == nil {
		err = d.Journal.Record(ctx, entry)
	}
	if err != nil {
		return connector.Explain(err, connector.InSpile)
	}
	return nil
}

func (d *destination) Checkpoint() *connector.Checkpoint { return d.ledger.Done.Checkpoint }

func (d *destination) closeProducer() {
	if d.producer.Client != nil {
		d.producer.Close()
		d.producer = cluster.Producer{}
	}
}

func (d *destination) Close() error {
	d.closeProducer()
	return d.dropLoad()
}

func diskFault(err error) error { return spool.Fault("spooling for Kafka", err) }
