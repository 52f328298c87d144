package kafka

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
)

const (
	// ledgerPartition is fixed, so that adding partitions to the checkpoint topic loses nothing.
	ledgerPartition = 0
	ledgerVersion   = 1
)

// ledger is a pipeline's two records in the checkpoint topic. They are apart because a checkpoint, which
// holds a schema, is too large to repeat in every transaction.
type ledger struct {
	// Done is the last load that was published whole, and Open one that is published in part.
	Done, Open ledgerEntry
}

type ledgerEntry struct {
	Version int    `json:"version"`
	TopicID string `json:"topic_id"`
	// Load names the spool file. It is empty if there is no such load.
	Load       string                `json:"load"`
	Checkpoint *connector.Checkpoint `json:"checkpoint,omitempty"`
	// KeyForm is that of the latest load that was merged.
	KeyForm string `json:"key_form,omitempty"`
	// Offset is where the unpublished part of the spool starts, and Records counts those before it.
	Offset  int64 `json:"offset,omitempty"`
	Records int64 `json:"records,omitempty"`
	// Host has the spool on its disk.
	Host string `json:"host,omitempty"`
}

func (d *destination) checkpointKey() string { return d.Writer.PipelineID + "/" + d.Object.Name }
func (d *destination) progressKey() string   { return d.checkpointKey() + "/progress" }

// ledgerRecords returns the records that turn the ledger into next.
func (d *destination) ledgerRecords(next ledger) ([]*kgo.Record, error) {
	var records []*kgo.Record
	for _, change := range []struct {
		key      string
		old, new ledgerEntry
	}{{d.checkpointKey(), d.ledger.Done, next.Done}, {d.progressKey(), d.ledger.Open, next.Open}} {
		if change.old == change.new {
			continue
		}
		r := &kgo.Record{Topic: d.checkpoints.Name, Partition: ledgerPartition, Key: []byte(change.key)}
		if change.new.Load != "" {
			var err error
			if r.Value, err = json.Marshal(change.new); err != nil {
				return nil, err
			}
		}
		records = append(records, r)
	}
	return records, nil
}

// readLedger must follow the fencing, which has settled every transaction of this pipeline.
//
// It reads uncommitted records and applies the transactions' markers itself. A broker would hold
// committed ones back behind any other pipeline's open transaction, such as that of a killed worker.
func (d *destination) readLedger(ctx context.Context) (ledger, error) {
	starts, ends, err := cluster.Bounds(ctx, d.producer.Client, d.checkpoints.Name)
	if err != nil {
		return ledger{}, err
	}
	var found ledger
	entries := map[string]*ledgerEntry{d.checkpointKey(): &found.Done, d.progressKey(): &found.Open}
	committed, undecided := map[string][]byte{}, map[int64][]*kgo.Record{}
	ends = cluster.Offsets{ledgerPartition: ends[ledgerPartition]}
	err = d.cluster.Scan(ctx, d.checkpoints.Name, starts, ends, func(r *kgo.Record) error {
		if r.Attrs.IsControl() && !isCommitMarker(r) {
			delete(undecided, r.ProducerID)
		} else if entries[string(r.Key)] != nil {
			undecided[r.ProducerID] = append(undecided[r.ProducerID], r)
		}
		// A copy of the topic, as a mirror makes it, has no transactions.
		if r.Attrs.IsControl() || !r.Attrs.IsTransactional() {
			for _, decided := range undecided[r.ProducerID] {
				committed[string(decided.Key)] = decided.Value
			}
			delete(undecided, r.ProducerID)
		}
		return nil
	})
	if err == nil && len(undecided) > 0 {
		err = stillOpen(d.checkpoints.Name)
	}
	for key, entry := range entries {
		if err == nil && committed[key] != nil {
			*entry, err = d.parseEntry(committed[key])
		}
	}
	return found, err
}

// isCommitMarker reads a control record's key, which is a version and a type of two bytes each.
func isCommitMarker(r *kgo.Record) bool { return len(r.Key) >= 4 && r.Key[2] == 0 && r.Key[3] == 1 }

func (d *destination) parseEntry(value []byte) (entry ledgerEntry, err error) {
	if err := json.Unmarshal(value, &entry); err != nil || entry.Version != ledgerVersion {
		return entry, &connector.Error{
			Origin: connector.InDestination, Pause: true,
			Err:    fmt.Errorf("this pipeline's record in topic %s is damaged, or from a newer version of Spile", d.checkpoints.Name),
			Advice: "Upgrade Spile, or find out what else writes to that topic.",
		}
	}
	if entry.TopicID != d.topic.ID {
		d.Log.Warn("The topic was deleted and created again, so its checkpoint no longer counts", "topic", d.topic.Name)
		return ledgerEntry{}, nil
	}
	return entry, nil
}
