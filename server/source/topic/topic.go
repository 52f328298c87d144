// Package topic reads the committed JSON and Avro records of a Kafka topic. Its offsets live in the
// pipeline's checkpoint and in no consumer group, so they move only with the destination's commit.
package topic

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/twmb/franz-go/pkg/kerr"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/typing"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
)

const (
	rowsOption     = "batch_rows"
	waitOption     = "batch_wait"
	metadataOption = "metadata"
)

// Kind declares the source.
var Kind = connector.SourceKind{
	System: cluster.Kind.Name, Kind: "topic", Title: "Topics",
	Options: []connector.Option{
		{Name: rowsOption, Label: "Records per batch", Type: connector.IntOption, Default: "10000", Min: 1, Max: 10_000_000,
			Help: "A delta commits after this many. A continuous pipeline starts as soon as they are there."},
		{Name: waitOption, Label: "Longest wait", Type: connector.DurationOption, Default: "10s",
			Help: "A continuous pipeline takes a smaller batch this long after its last run."},
		{Name: metadataOption, Label: "Add partition, offset and time", Type: connector.BoolOption, Default: "false", Advanced: true,
			Help: "As the columns _partition, _offset and _time."},
		typing.Option,
	},
	New: func(system connector.System) connector.Source {
		c := system.(*cluster.Cluster)
		return &source{cluster: c, schemas: &schemas{registry: c.Registry}}
	},
}

type source struct {
	cluster *cluster.Cluster
	schemas *schemas
}

var (
	_ connector.Watcher = (*source)(nil)
	_ connector.Learner = (*source)(nil)
)

func (s *source) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	matcher, err := connector.Pattern(pattern)
	if err != nil {
		return err
	}
	return cluster.List(ctx, s.cluster, func(entry connector.Entry) error {
		if !matcher.MatchString(entry.Object.Name) {
			return nil
		}
		return yield(entry)
	})
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	return s.DescribeAt(ctx, subject, nil)
}

func (s *source) DescribeAt(ctx context.Context, subject connector.Subject, position connector.Position) (*connector.Description, error) {
	unread, err := s.survey(ctx, subject, position)
	if err != nil {
		return nil, err
	}
	d := &connector.Description{Entry: cluster.Entry(unread.topic, len(unread.ends)), OwnDeltas: true, Feed: true, Stream: true, Schema: unread.schema(subject.Options),
		Properties: []api.Property{{Name: "Partitions", Value: strconv.Itoa(len(unread.ends))}, {Name: "Offsets", Value: humanize.Comma(unread.length())}},
	}
	if len(unread.Fields) == 0 {
		d.NoData, d.Schema.Fields = "It holds no JSON or Avro record yet, from which to learn its fields.", nil
	}
	return d, nil
}

func (s *source) Ready(ctx context.Context, subject connector.Subject, position connector.Position, idle time.Duration) (bool, error) {
	unread, err := s.locate(ctx, subject.Object.Name, position)
	if err != nil {
		return false, err
	}
	waiting := unread.length()
	return waiting >= int64(subject.Options.Int(rowsOption)) || waiting > 0 && idle >= subject.Options.Duration(waitOption), nil
}

// explain makes a cluster's error that of a source.
func (s *source) explain(topic string, err error) error {
	if _, done := errors.AsType[*connector.Error](err); done || err == nil {
		return err
	}
	if errors.Is(err, kerr.UnknownTopicOrPartition) {
		return &connector.Error{Origin: connector.InSettings, NotFound: true, Err: fmt.Errorf("there is no topic %s", topic)}
	}
	explained := connector.Explain(s.cluster.Explain(err), connector.InSource)
	if explained.Origin == connector.InDestination {
		explained.Origin = connector.InSource
	}
	return explained
}
