package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/spile-hq/spile/server/connector"
)

var topicName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

// CheckTopicName refuses a name that Kafka does not allow, or keeps for itself.
func CheckTopicName(name string) error {
	if !topicName.MatchString(name) || name == "." || name == ".." || strings.HasPrefix(name, "__") {
		return connector.Invalid("%q cannot be a topic: use up to 249 letters, digits, dots, hyphens and underscores, and do not start with two underscores", name)
	}
	return nil
}

// Topic is what a writer must know of a topic.
type Topic struct {
	Name string
	// ID tells a topic from an earlier one of the same name.
	ID string
	// MaxBatchBytes is max.message.bytes.
	MaxBatchBytes int
	// Compacted and Expiring are the two parts of cleanup.policy.
	Compacted, Expiring bool
	operations          int32
}

// Allows reports whether the user has a right on the topic. A broker that does not tell allows all.
func (t Topic) Allows(operation kmsg.ACLOperation) bool {
	return t.operations < 0 || t.operations&(1<<operation) != 0
}

// NewTopic says how to create a topic that is missing. Its replication is the brokers' default.
type NewTopic struct {
	Name string
	// Partitions is -1 for the brokers' default.
	Partitions int32
	// Configs are needed. Wishes are left out if the cluster's rules forbid them.
	Configs, Wishes map[string]*string
}

// creation is a request that creates topics, or one that only tries to.
type creation func(ctx context.Context, partitions int32, replication int16, configs map[string]*string, topics ...string) (kadm.CreateTopicResponses, error)

func (n NewTopic) create(ctx context.Context, request creation) error {
	configs := map[string]*string{}
	maps.Copy(configs, n.Configs)
	maps.Copy(configs, n.Wishes)
	answers, err := request(ctx, n.Partitions, -1, configs, n.Name)
	if err = errors.Join(err, answers.Error()); len(n.Wishes) == 0 || !IsAny(err, kerr.PolicyViolation, kerr.InvalidConfig) {
		return err
	}
	n.Wishes = nil
	return n.create(ctx, request)
}

// DescribeTopic fails with kerr.UnknownTopicOrPartition if there is no such topic.
func DescribeTopic(ctx context.Context, client *kgo.Client, name string) (Topic, error) {
	topic, err := FindTopic(ctx, client, name)
	if err != nil {
		return Topic{}, err
	}
	if err := topic.readConfigs(ctx, client); err != nil {
		return Topic{}, fmt.Errorf("reading the settings of topic %s (right DescribeConfigs): %w", name, err)
	}
	return topic, nil
}

// FindTopic is [DescribeTopic] without the topic's settings, to which a reader needs no right.
func FindTopic(ctx context.Context, client *kgo.Client, name string) (Topic, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics, request.IncludeTopicAuthorizedOperations = []kmsg.MetadataRequestTopic{{Topic: &name}}, true
	reply, err := request.RequestWith(ctx, client)
	if err == nil && len(reply.Topics) != 1 {
		err = errors.New("the broker's answer does not hold the topic")
	}
	if err == nil {
		err = kerr.ErrorForCode(reply.Topics[0].ErrorCode)
	}
	if err != nil {
		return Topic{}, fmt.Errorf("describing topic %s: %w", name, err)
	}
	return Topic{Name: name, ID: kadm.TopicID(reply.Topics[0].TopicID).String(), operations: reply.Topics[0].AuthorizedOperations}, nil
}

func (t *Topic) readConfigs(ctx context.Context, client *kgo.Client) error {
	all, err := kadm.NewClient(client).DescribeTopicConfigs(ctx, t.Name)
	if refusal, ok := errors.AsType[*kadm.AuthError](err); ok {
		return refusal.Err
	} else if err != nil {
		return err
	}
	described, err := all.On(t.Name, func(found *kadm.ResourceConfig) error { return found.Err })
	if err != nil {
		return err
	}
	values := map[string]string{}
	for _, config := range described.Configs {
		values[config.Key] = config.MaybeValue()
	}
	t.Compacted, t.Expiring = strings.Contains(values["cleanup.policy"], "compact"), strings.Contains(values["cleanup.policy"], "delete")
	t.MaxBatchBytes, err = strconv.Atoi(values["max.message.bytes"])
	return err
}

// EnsureTopic describes a topic, after creating it if it is missing.
func EnsureTopic(ctx context.Context, client *kgo.Client, wanted NewTopic) (Topic, error) {
	topic, err := DescribeTopic(ctx, client, wanted.Name)
	if !errors.Is(err, kerr.UnknownTopicOrPartition) {
		return topic, err
	}
	err = wanted.create(ctx, kadm.NewClient(client).CreateTopics)
	if err != nil && !errors.Is(err, kerr.TopicAlreadyExists) {
		return Topic{}, fmt.Errorf("topic %s does not exist, and creating it failed (right Create): %w", wanted.Name, err)
	}
	// Brokers learn of a new topic a moment after the controller.
	for giveUp := time.Now().Add(30 * time.Second); ; time.Sleep(50 * time.Millisecond) {
		if topic, err = DescribeTopic(ctx, client, wanted.Name); !kerr.IsRetriable(err) || time.Now().After(giveUp) {
			return topic, err
		}
	}
}

// checkpointSegmentBytes is small because each run reads the segment that is not yet compacted.
// Confluent Cloud allows none under 50 MB.
const checkpointSegmentBytes = 4 << 20

func (c *Cluster) newCheckpointTopic() NewTopic {
	return NewTopic{
		Name: c.CheckpointTopic, Partitions: 1, Configs: map[string]*string{"cleanup.policy": new("compact")},
		Wishes: map[string]*string{"segment.bytes": new(strconv.Itoa(checkpointSegmentBytes))},
	}
}

// EnsureCheckpointTopic creates the checkpoint topic if it is missing, and refuses one that cannot serve.
func (c *Cluster) EnsureCheckpointTopic(ctx context.Context, client *kgo.Client) (Topic, error) {
	topic, err := EnsureTopic(ctx, client, c.newCheckpointTopic())
	if err != nil {
		return topic, err
	}
	return topic, topic.checkForCheckpoints()
}

func (t Topic) checkForCheckpoints() error {
	if t.Expiring || !t.Compacted {
		return &connector.Error{
			Origin: connector.InSettings, Err: fmt.Errorf("topic %s would lose old checkpoints, and a pipeline without one loads everything again", t.Name),
			Advice: "Set its cleanup.policy to compact, and nothing else.",
		}
	}
	return t.Require(kmsg.ACLOperationWrite, kmsg.ACLOperationRead)
}

// Require names the first of these rights that the user lacks.
func (t Topic) Require(operations ...kmsg.ACLOperation) error {
	for _, operation := range operations {
		if !t.Allows(operation) {
			return fmt.Errorf("the user lacks the right %s on topic %s: %w", operation, t.Name, kerr.TopicAuthorizationFailed)
		}
	}
	return nil
}

// Topics returns the topics that the user can see, in order, without Kafka's and Spile's own.
func (c *Cluster) Topics(ctx context.Context) ([]kadm.TopicDetail, error) {
	client, err := c.Connect(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	topics, err := kadm.NewClient(client).ListTopics(ctx)
	if err != nil {
		return nil, c.Explain(fmt.Errorf("listing topics: %w", err))
	}
	delete(topics, c.CheckpointTopic)
	return topics.Sorted(), nil
}

// List yields the topics of a [Cluster] for the catalogue.
func List(ctx context.Context, system connector.System, yield func(connector.Entry) error) error {
	topics, err := system.(*Cluster).Topics(ctx)
	for i := 0; i < len(topics) && err == nil; i++ {
		err = yield(Entry(topics[i].Topic, len(topics[i].Partitions)))
	}
	return err
}

// Entry is a topic's line in the catalogue.
func Entry(name string, partitions int) connector.Entry {
	return connector.Entry{Object: connector.Object{Kind: "topic", Name: name}, Description: english.Plural(partitions, "partition", "")}
}
