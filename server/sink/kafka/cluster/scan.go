package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/spile-hq/spile/server/connector"
)

// Offsets holds an offset for each partition.
type Offsets map[int32]int64

const (
	// Patience is how long a read waits for its next record.
	Patience = 20 * time.Second
	// fetchBytes is small because it counts compressed bytes, and each broker may send that many.
	fetchBytes = 512 << 10
)

// Bounds returns the first offset of each partition, and the one after its last.
func Bounds(ctx context.Context, client *kgo.Client, topic string) (starts, ends Offsets, err error) {
	return bounds(ctx, client, topic, kadm.NewClient(client).ListEndOffsets)
}

// CommittedBounds is [Bounds] with each partition ending before its first transaction that is still open.
func CommittedBounds(ctx context.Context, client *kgo.Client, topic string) (starts, ends Offsets, err error) {
	return bounds(ctx, client, topic, kadm.NewClient(client).ListCommittedOffsets)
}

func bounds(ctx context.Context, client *kgo.Client, topic string, listEnds func(context.Context, ...string) (kadm.ListedOffsets, error)) (starts, ends Offsets, err error) {
	admin := kadm.NewClient(client)
	// A partition has no leader for a moment after its creation, and when a broker restarts.
	for giveUp := time.Now().Add(Patience); ; time.Sleep(100 * time.Millisecond) {
		if starts, err = offsetsOf(admin.ListStartOffsets(ctx, topic)); err == nil {
			ends, err = offsetsOf(listEnds(ctx, topic))
		}
		if err == nil {
			return starts, ends, nil
		}
		if !kerr.IsRetriable(err) || time.Now().After(giveUp) {
			return nil, nil, fmt.Errorf("reading the offsets of topic %s: %w", topic, err)
		}
	}
}

func offsetsOf(listed kadm.ListedOffsets, err error) (Offsets, error) {
	if shards, ok := errors.AsType[*kadm.ShardErrors](err); ok {
		err = shards.Errs[0].Err
	}
	found := Offsets{}
	listed.Each(func(offset kadm.ListedOffset) { found[offset.Partition] = offset.Offset })
	if err = errors.Join(err, listed.Error()); err == nil && len(found) == 0 {
		err = kerr.UnknownTopicOrPartition
	}
	return found, err
}

// Scan yields the records from starts up to ends, with the markers that end transactions. Unless the
// options say otherwise, it reads uncommitted records and passes over those that retention removes meanwhile.
func (c *Cluster) Scan(ctx context.Context, topic string, starts, ends Offsets, yield func(*kgo.Record) error, options ...kgo.Opt) error {
	unread := map[int32]kgo.Offset{}
	for partition, end := range ends {
		if starts[partition] < end {
			unread[partition] = kgo.NewOffset().At(starts[partition])
		}
	}
	if len(unread) == 0 {
		return nil
	}
	client, err := c.Connect(ctx, append([]kgo.Opt{
		kgo.ConsumePartitions(map[string]map[int32]kgo.Offset{topic: unread}), kgo.KeepControlRecords(),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()), kgo.FetchMaxBytes(fetchBytes), kgo.MaxConcurrentFetches(2),
		kgo.FetchMaxWait(100 * time.Millisecond), kgo.DisableFetchSessions(),
	}, options...)...)
	if err != nil {
		return err
	}
	defer client.Close()
	for finished := map[int32]bool{}; len(finished) < len(unread); connector.Pulse(ctx) {
		waiting, cancel := context.WithTimeout(ctx, Patience)
		fetches := client.PollFetches(waiting)
		cancel()
		if err := fetches.Err(); err != nil {
			return fmt.Errorf("reading topic %s: %w", topic, err)
		}
		for r := range fetches.RecordsAll() {
			end := ends[r.Partition]
			if r.Offset >= end-1 {
				finished[r.Partition] = true
			}
			if r.Offset >= end {
				continue
			}
			if err := yield(r); err != nil {
				return err
			}
		}
	}
	return nil
}
