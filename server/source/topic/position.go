package topic

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
)

// position is stored in checkpoints.
type position struct {
	TopicID string `json:"topic_id"`
	// Next holds the first offset of each partition that has not been read.
	Next cluster.Offsets `json:"next"`
	// Fields are all that records have had so far, so that none is lost when a batch lacks it.
	Fields []batch.Field `json:"fields"`
}

// stretch is the records from a position to the present end of a topic.
type stretch struct {
	position
	topic string
	ends  cluster.Offsets
}

// length counts offsets, of which some may be no records.
func (s *stretch) length() (offsets int64) {
	for partition, end := range s.ends {
		offsets += max(0, end-s.Next[partition])
	}
	return offsets
}

// locate returns what lies after a stored position, or the whole topic if that is empty.
func (s *source) locate(ctx context.Context, name string, stored connector.Position) (*stretch, error) {
	if err := cluster.CheckTopicName(name); err != nil {
		return nil, err
	}
	client, err := s.cluster.Shared(ctx)
	if err != nil {
		return nil, s.explain(name, err)
	}
	topic, err := cluster.FindTopic(ctx, client, name)
	if err != nil {
		return nil, s.explain(name, err)
	}
	starts, ends, err := cluster.CommittedBounds(ctx, client, name)
	if err != nil {
		return nil, s.explain(name, err)
	}
	unread := &stretch{topic: name, ends: ends}
	if len(stored) == 0 {
		unread.TopicID, unread.Next = topic.ID, starts
		return unread, nil
	}
	if err := json.Unmarshal(stored, &unread.position); err != nil || unread.Next == nil {
		return nil, gap("the checkpoint holds no offsets of topic %s", name)
	}
	if unread.TopicID != topic.ID {
		return nil, gap("topic %s was deleted and created again", name)
	}
	for partition, start := range starts {
		switch next := unread.Next[partition]; {
		case next < start:
			return nil, gap("Kafka deleted offsets %d to %d of partition %d of %s before they were read", next, start-1, partition, name)
		case next > ends[partition]:
			return nil, gap("partition %d of %s ends at offset %d, but was read up to %d, so Kafka has lost records", partition, name, ends[partition], next)
		}
	}
	return unread, nil
}

func gap(format string, args ...any) error {
	return &connector.Error{Origin: connector.InSource, Pause: true, Err: fmt.Errorf(format, args...),
		Advice: "Find out what the destination lacks. Re-initialising reads all that the topic still holds, including records that were loaded before."}
}

func (p position) encode() connector.Position {
	encoded, _ := json.Marshal(p) // It holds only text and numbers.
	return encoded
}
