package xi

import (
	"context"
	"log/slog"
	"time"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/sap/message"
	"github.com/spile-hq/spile/server/sink/outbox"
)

// packer makes a parcel of each message, and tells the log where the time went.
type packer struct {
	builder               *message.Builder
	log                   *slog.Logger
	start                 time.Time
	busy, spooling        time.Duration
	rows, messages, items int
	bytes                 int
}

func (r *receiver) Pack(_ context.Context, schema *batch.Schema, add outbox.AddFunc) (outbox.Packer, error) {
	layout, err := message.LayoutOf(r.request.Options)
	if err != nil {
		return nil, err
	}
	p := &packer{log: r.request.Log, start: time.Now()}
	p.builder, err = message.NewBuilder(layout, schema, r.system.WorkDir(), func(m message.Message) error {
		defer spend(&p.spooling, time.Now())
		p.rows, p.messages, p.items, p.bytes = p.rows+m.Rows, p.messages+1, p.items+m.Items, p.bytes+len(m.XML)
		return add(m.Rows, m.XML)
	})
	if err != nil {
		return nil, err
	}
	err, r.packer = r.close(), p
	return p, err
}

func (r *receiver) close() error {
	if r.packer == nil {
		return nil
	}
	return r.packer.builder.Close()
}

func spend(total *time.Duration, since time.Time) { *total += time.Since(since) }

func (p *packer) Write(_ context.Context, b *batch.Batch) error {
	defer spend(&p.busy, time.Now())
	return p.builder.Write(b)
}

func (p *packer) Flush(ctx context.Context) error {
	reading, last := time.Since(p.start)-p.busy, time.Now()
	if err := p.builder.Finish(ctx); err != nil {
		return err
	}
	spend(&p.busy, last)
	p.log.Info("Read", "rows", p.rows, "took", reading.Round(time.Millisecond))
	p.log.Info("Rendered", "messages", p.messages, "items", p.items, "bytes", p.bytes,
		"took", (p.busy - p.spooling).Round(time.Millisecond), "spooling", p.spooling.Round(time.Millisecond))
	return nil
}
