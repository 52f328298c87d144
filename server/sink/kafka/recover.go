package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/kafka/cluster"
	"github.com/spile-hq/spile/server/sink/spool"
)

// finishOpenLoad publishes the rest of a load that an earlier worker began.
func (d *destination) finishOpenLoad(ctx context.Context) error {
	open := d.ledger.Open
	p := &publication{d: d, name: open.Load}
	if strings.TrimSpace(d.Options["give_up_load"]) == open.Load {
		return p.giveUp(ctx)
	}
	// The name comes from a topic, and must not lead out of the folder.
	file, text, err := spool.Open(filepath.Join(d.folder, filepath.Base(open.Load)))
	if err != nil {
		return p.unreadable(err)
	}
	p.file = file
	if err = json.Unmarshal(text, &p.summary); err != nil {
		return errors.Join(p.unreadable(err), file.Close())
	}
	d.Log.Info("Finishing a load that was published in part", "published", open.Records, "records", p.Records)
	if err := p.run(ctx); err != nil {
		return errors.Join(err, file.Close())
	}
	return nil
}

// giveUp takes the open load out of the ledger, so that the pipeline goes on from the checkpoint before it.
func (p *publication) giveUp(ctx context.Context) error {
	d := p.d
	ctx, cancel := context.WithTimeout(ctx, cluster.Patience)
	defer cancel()
	t, err := begin(d.producer.Client)
	if err != nil {
		return err
	}
	next := ledger{Done: d.ledger.Done}
	if err := p.commit(ctx, t, next); err != nil {
		return err
	}
	d.Log.Warn("Gave up a load that was published in part; its records stay in the topic and will be repeated", "load", p.name, "records", d.ledger.Open.Records)
	d.ledger = next
	return nil
}

// unreadable explains a spool that is missing or damaged.
func (p *publication) unreadable(cause error) error {
	open := p.d.ledger.Open
	if open.Load == "" {
		return diskFault(cause)
	}
	return &connector.Error{
		// A missing one may be on the disk of the worker that makes the next attempt.
		Origin: connector.InSpile, Passing: errors.Is(cause, os.ErrNotExist),
		Err: fmt.Errorf("%d records of load %s are in topic %s, and this worker cannot read the rest from the spool that %s wrote; reading the source again would double them: %w",
			open.Records, open.Load, p.d.topic.Name, open.Host, cause),
		Advice: fmt.Sprintf("Run the pipeline on a worker that has that spool; workers should share the data folder. "+
			"If it is lost, set the destination's option give_up_load to %s, and have consumers discard that run's records.", open.Load),
	}
}
