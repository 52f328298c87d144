package kafka

import (
	"context"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/zeebo/xxh3"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
)

// digest stands for a set of records in any order, since partitions are read side by side.
type digest struct {
	records int64
	sum     uint64
}

func (g *digest) add(key, value []byte) {
	g.records++
	g.sum += xxh3.Hash(value) * (xxh3.Hash(key) | 1)
}

// Verify reads the load's committed records back from the brokers, and compares them with those that were spooled.
func (l *load) Verify(ctx context.Context) error {
	d := l.d
	if err := d.topic.Require(kmsg.ACLOperationRead); err != nil {
		return unverifiable(err)
	}
	_, ends, err := cluster.Bounds(ctx, d.producer.Client, d.topic.Name)
	if err != nil {
		return unverifiable(err)
	}
	var found digest
	err = d.cluster.Scan(ctx, d.topic.Name, l.before, ends, func(r *kgo.Record) error {
		if isOfRun(r, d.Writer.Run) {
			found.add(r.Key, r.Value)
		}
		return nil
	}, kgo.FetchIsolationLevel(kgo.ReadCommitted()))
	switch {
	case err != nil:
		return unverifiable(err)
	case found == l.spooled:
		d.Log.Info("Read the committed records back from the topic; their number and checksum are those of the spool", "records", found.records)
		return nil
	case found.records == l.spooled.records:
		return fmt.Errorf("the %d records in topic %s differ from those that were checked", found.records, d.topic.Name)
	case found.records < l.spooled.records && l.mayBeCleanedUp(ctx):
		return unverifiable(errors.New("the topic's retention or compaction may already have removed some of the records"))
	}
	return fmt.Errorf("%d records were published, but topic %s holds %d of them", l.spooled.records, d.topic.Name, found.records)
}

func (l *load) mayBeCleanedUp(ctx context.Context) bool {
	starts, _, err := cluster.Bounds(ctx, l.d.producer.Client, l.d.topic.Name)
	for partition, start := range starts {
		if start > l.before[partition] {
			return true
		}
	}
	return err != nil || l.d.topic.Compacted
}

// unverifiable makes the receipt say that this check was skipped, and why.
func unverifiable(err error) error {
	return &connector.Error{Origin: connector.InDestination, Err: err, Passing: true}
}
