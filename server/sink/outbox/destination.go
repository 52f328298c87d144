package outbox

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/spool"
)

// markPrefix starts the name of an empty file that ends in the number of the latest load. It outlives a
// restore of the job database, and so shows one.
const markPrefix = "loads-"

type destination struct {
	connector.WriteRequest
	Config
	folder string
	entry  entry
	load   *load
}

// Open is a [connector.Sink]'s Open. It delivers the rest of a load that was cut short. If another run
// began that load, it becomes this run's: reading the source on top of it would send the rows again.
func Open(ctx context.Context, request connector.WriteRequest, config Config) (connector.Destination, error) {
	if request.Writer.PipelineID == "" || config.WorkDir == "" {
		return nil, connector.Invalid("only a server's pipeline can write to %s", request.Object)
	}
	request.Log = cmp.Or(request.Log, slog.New(slog.DiscardHandler))
	d := &destination{WriteRequest: request, Config: config, folder: connector.StateFolder(config.WorkDir, request.Writer.PipelineID, "outbox", "")}
	// These are listed before the lease is confirmed, so none can be a successor's.
	files, err := os.ReadDir(d.folder)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, diskFault(err)
	}
	text, err := d.Journal.Last(ctx)
	if err != nil {
		return nil, connector.Explain(err, connector.InSpile)
	}
	// An empty journal beside a mark was restored from before the first load.
	d.entry.Place = d.place()
	if len(text) > 0 {
		var last stored
		if err := json.Unmarshal(text, &last); err != nil {
			return nil, connector.Explain(fmt.Errorf("reading the journal: %w", err), connector.InSpile)
		}
		d.entry = last.Outbox
	}
	if err := d.checkNotRestored(ctx, files); err != nil {
		return nil, err
	}
	if err := d.resume(ctx); err != nil {
		return nil, err
	}
	for _, file := range files {
		if file.Name() == markOf(d.entry.Loads) {
			continue
		}
		if err := os.RemoveAll(filepath.Join(d.folder, file.Name())); err != nil {
			return nil, diskFault(err)
		}
	}
	return d, nil
}

func (d *destination) place() string { return d.Object.String() + " in " + d.System }

func markOf(loads int64) string { return markPrefix + strconv.FormatInt(loads, 10) }

// mark notes on disk that the open load is about to be sent.
func (d *destination) mark() error {
	if err := os.WriteFile(filepath.Join(d.folder, markOf(d.entry.Loads)), nil, 0o600); err != nil {
		return diskFault(err)
	}
	return diskFault(os.RemoveAll(filepath.Join(d.folder, markOf(d.entry.Loads-1))))
}

func (d *destination) checkNotRestored(ctx context.Context, files []os.DirEntry) error {
	for _, file := range files {
		number, isMark := strings.CutPrefix(file.Name(), markPrefix)
		loads, _ := strconv.ParseInt(number, 10, 64)
		if !isMark || loads <= d.entry.Loads || d.entry.Place == "" {
			continue
		}
		if d.answer() != discard {
			return d.ask(ctx, fmt.Errorf("this pipeline has sent %d loads, but the job database knows of only %d, as after a restore; going on may send rows twice", loads, d.entry.Loads),
				"See what "+d.Object.String()+" holds.", option{discard, "Go on from the older checkpoint"})
		}
		d.entry.Loads, d.entry.Open, d.entry.Question = loads, nil, ""
	}
	return nil
}

// resume settles the open load, if there is one, and confirms the lease.
func (d *destination) resume(ctx context.Context) error {
	place := d.place()
	if open := d.entry.Open; open != nil && d.answer() == discard {
		d.Log.Warn("Gave up a load; what was sent of it stays, and the source is read again", "rows_sent", open.Rows)
		d.entry.Open, d.entry.Question, d.entry.Report = nil, "", report{}
	}
	switch {
	case d.entry.Open != nil && d.entry.Place != place:
		return d.ask(ctx, fmt.Errorf("a load to %s is unfinished, and the pipeline now writes to %s", d.entry.Place, place),
			"Set the destination back and resume, so that the load is finished first.", giveUp)
	case d.entry.Place != place:
		d.entry = entry{Place: place, Loads: d.entry.Loads}
	}
	if d.entry.Open == nil {
		return d.record(ctx)
	}
	s := &sending{destination: d}
	file, text, err := spool.Open(filepath.Join(d.folder, filepath.Base(d.entry.Open.Name)))
	if err != nil {
		return s.unreadable(ctx, err)
	}
	defer file.Close()
	if err := json.Unmarshal(text, &s.summary); err != nil {
		return s.unreadable(ctx, err)
	}
	d.Log.Info("Going on with a load that was cut short", "batches_sent", d.entry.Open.Parcels, "batches", s.Parcels)
	if !d.RunOptions.Reinitialize {
		s.summary.Checkpoint.Writer = d.Writer
	}
	s.file = file
	return s.run(ctx)
}

func (d *destination) Checkpoint() *connector.Checkpoint { return d.entry.Done }

func (d *destination) Close() error {
	l := d.load
	if d.load = nil; l == nil || l.file == nil {
		return nil
	}
	return diskFault(l.file.Remove())
}

func diskFault(err error) error { return spool.Fault("spooling the rows", err) }
