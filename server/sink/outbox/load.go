package outbox

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"path/filepath"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/killpoint"
	"github.com/spile-hq/spile/server/sink/spool"
)

// A block of the spool is a parcel: its number of rows in rowsSize bytes, and its body.
const rowsSize = 4

type load struct {
	d      *destination
	packer Packer
	name   string
	// file is nil until the first parcel, and once Commit has taken it over.
	file    *spool.File
	parcels int
	block   []byte
	// tickets are those of the rows that are not yet in a parcel.
	tickets [][]byte
}

func (d *destination) Begin(ctx context.Context, schema *batch.Schema) (_ connector.Load, err error) {
	if err := d.Close(); err != nil {
		return nil, err
	}
	d.load = &load{d: d, name: rand.Text()}
	if d.load.packer, err = d.Receiver.Pack(ctx, schema, d.load.add); err != nil {
		return nil, err
	}
	return d.load, nil
}

func (l *load) add(rows int, body []byte) (err error) {
	if l.file == nil {
		if l.file, err = spool.Create(filepath.Join(l.d.folder, l.name)); err != nil {
			return diskFault(err)
		}
	}
	l.parcels++
	l.block = append(l.appendTickets(binary.LittleEndian.AppendUint32(l.block[:0], uint32(rows)), rows), body...)
	return diskFault(l.file.Append(l.block))
}

func (l *load) Screen(b *batch.Batch) []batch.Fault {
	if screener, ok := l.packer.(connector.Screener); ok {
		return screener.Screen(b)
	}
	return nil
}

func (l *load) Write(ctx context.Context, b *batch.Batch) error { return l.packer.Write(ctx, b) }

func (l *load) Stage(ctx context.Context) (connector.Staged, error) {
	return connector.Staged{}, l.packer.Flush(ctx)
}

func (l *load) Commit(ctx context.Context, checkpoint connector.Checkpoint) error {
	d := l.d
	if d.entry.Done == nil || d.entry.Done.Run != checkpoint.Run {
		d.entry.Report = report{}
	}
	s := &sending{destination: d, file: l.file, summary: summary{Checkpoint: checkpoint, Parcels: l.parcels}}
	if l.file == nil {
		return s.complete(ctx)
	}
	text, err := json.Marshal(s.summary)
	if err != nil {
		return err
	}
	if err := l.file.Seal(text); err != nil {
		return diskFault(err)
	}
	killpoint.Reach("outbox.spooled")
	// From here on only the journal can tell whether the spool is still needed.
	l.file = nil
	defer s.file.Close()
	d.entry.Open = &openLoad{Name: l.name, Offset: spool.Start}
	d.entry.Loads++
	return s.run(ctx)
}

// Checks implements [connector.Reporter].
func (l *load) Checks() []api.Check { return l.d.entry.Report.checks() }
