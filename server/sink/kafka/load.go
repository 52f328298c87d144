package kafka

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/format"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
	"github.com/spile-hq/spile/server/sink/kafka/record"
	"github.com/spile-hq/spile/server/sink/spool"
)

// recordOverhead is what a record needs beside its key and value: its headers, and a batch around it.
const recordOverhead = 1024

type load struct {
	d       *destination
	name    string
	schema  *batch.Schema
	encoder *record.Encoder
	// file is nil once Commit has taken it over.
	file *spool.File
	// uncarried counts the rows that cannot be read back, since no record holds their columns.
	uncarried batch.Tally
	spooled   digest
	buffer    []byte
	// before is where each partition ended when the commit began.
	before cluster.Offsets
}

func (d *destination) Begin(ctx context.Context, schema *batch.Schema) (connector.Load, error) {
	if err := d.dropLoad(); err != nil {
		return nil, err
	}
	encoder, err := record.NewEncoder(ctx, schema, record.Settings{
		Format: formatOf(d.Target), Topic: d.topic.Name, Merge: d.Write == connector.Merge, Registry: d.cluster.Registry, Pipeline: d.Writer.Pipeline,
	})
	if err != nil {
		return nil, err
	}
	if err := d.checkFit(encoder); err != nil {
		return nil, err
	}
	l := &load{d: d, name: rand.Text(), schema: schema, encoder: encoder}
	if l.file, err = spool.Create(filepath.Join(d.folder, l.name)); err != nil {
		return nil, diskFault(err)
	}
	d.load = l
	return l, nil
}

// checkFit refuses records that the topic would lose, or that would miss the ones they supersede.
func (d *destination) checkFit(encoder *record.Encoder) error {
	switch earlier := d.ledger.Done.KeyForm; {
	case d.topic.Compacted && !encoder.Tombstones:
		return &connector.Error{
			Origin: connector.InSettings, Err: fmt.Errorf("topic %s is compacted, so it keeps only the last record of each key, and this pipeline needs them all", d.topic.Name),
			Advice: "A compacted topic takes write: merge, with a key and no additive delta. For anything else, use a topic with cleanup.policy=delete.",
		}
	case encoder.Tombstones && earlier != "" && earlier != encoder.KeyForm:
		return &connector.Error{
			Origin: connector.InSettings, Pause: true,
			Err:    fmt.Errorf("the format, the key's columns or the id of its schema changed, so new records and tombstones would not supersede those in topic %s", d.topic.Name),
			Advice: "Nothing was published. Undo the change, or write to a new topic and re-initialise a delta.",
		}
	}
	return nil
}

func (d *destination) dropLoad() error {
	l := d.load
	if d.load = nil; l == nil || l.file == nil {
		return nil
	}
	return diskFault(l.file.Remove())
}

func (l *load) Write(_ context.Context, b *batch.Batch) error {
	encode, err := l.encoder.Entries(b, l.d.rows)
	if err != nil {
		return err
	}
	if rows := l.encoder.Uncarried(b); len(rows) > 0 {
		uncarried := b.Take(rows)
		l.uncarried.Add(uncarried)
		uncarried.Release()
	}
	row := 0
	err = format.RowWriter{Encode: encode, Emit: func(data []byte, _ int) error {
		for rest := data; len(rest) > 0; row++ {
			var entry record.Entry
			var err error
			if entry, rest, err = record.NextEntry(rest); err != nil {
				return err
			}
			if size := l.encoder.Size(entry) + recordOverhead; size > batchLimit(l.d.topic) {
				return l.oversized(record.RowName(b, row, l.d.rows), size)
			}
			l.buffer = l.encoder.Records(l.buffer[:0], entry, l.spooled.add)
		}
		return diskFault(l.file.Append(data))
	}}.Write(b)
	l.d.rows += int64(b.Len())
	return err
}

func (l *load) oversized(row string, size int) error {
	return &connector.Error{
		Origin: connector.InData,
		Err:    fmt.Errorf("%s: its record needs %d bytes, and topic %s takes at most %d; nothing of this load was published", row, size, l.d.topic.Name, batchLimit(l.d.topic)),
		Advice: fmt.Sprintf("Raise the topic's max.message.bytes (Spile uses up to %d), or leave the large column out.", largestBatch),
	}
}

// Stage decodes the spooled values, as a consumer will.
func (l *load) Stage(ctx context.Context) (connector.Staged, error) {
	var tally batch.Tally
	offset := spool.Start
	next := func(buffer []byte) (data []byte, err error) {
		data, offset, err = l.file.Block(buffer, offset)
		return data, err
	}
	err := format.RowReader{Next: next, Decode: l.encoder.DecodeEntry}.Read(l.schema, format.TalliedColumns(l.schema), func(b *batch.Batch) error {
		tally.Add(b)
		connector.Pulse(ctx)
		return context.Cause(ctx)
	})
	if err != nil {
		return connector.Staged{}, fmt.Errorf("reading the spool back: %w", err)
	}
	count := batch.AddCounts(tally.Count(), l.uncarried.Count())
	count.Place = "spool"
	return connector.Staged{ReadBack: &count}, nil
}

func (l *load) Commit(ctx context.Context, checkpoint connector.Checkpoint) (err error) {
	d := l.d
	p := &publication{d: d, name: l.name, file: l.file, summary: summary{Checkpoint: checkpoint, Framing: l.encoder.Framing, Records: l.spooled.records}}
	text, err := json.Marshal(p.summary)
	if err != nil {
		return err
	}
	// Found only in the last transaction, this would leave the load published in part.
	if size := len(text) + recordOverhead; size > batchLimit(d.checkpoints) {
		return connector.Invalid("the checkpoint needs %d bytes: raise max.message.bytes of topic %s", size, d.checkpoints.Name)
	}
	if err := l.file.Seal(text); err != nil {
		return diskFault(err)
	}
	killpoint.Reach("kafka.spooled")
	if _, l.before, err = cluster.Bounds(ctx, d.producer.Client, d.topic.Name); err != nil {
		return d.cluster.Explain(err)
	}
	// From here on only the ledger can tell whether the spool is still needed.
	l.file = nil
	if err := p.run(ctx); err != nil {
		return errors.Join(d.cluster.Explain(err), p.file.Close())
	}
	return nil
}
