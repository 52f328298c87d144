package service

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/store"
)

// StartRun queues a run. A repeat with the same key, if there is one, returns the first run.
// Options that answer the pipeline's pause lift it.
func (s *Service) StartRun(ctx context.Context, pipeline, idempotencyKey string, options api.RunOptions) (api.Run, error) {
	action := startRun
	if options.Reinitialize {
		action = reinitialize
	}
	if _, err := action.onPipeline(ctx, s.store, pipeline); err != nil {
		return api.Run{}, err
	}
	if err := checkRunOptions(options); err != nil {
		return api.Run{}, err
	}
	return inTx(ctx, s.store, func(tx *store.Store) (api.Run, error) {
		run, err := s.queue.StartRun(ctx, tx, store.RunRequest{Pipeline: pipeline, StartedBy: caller(ctx), IdempotencyKey: idempotencyKey, Options: options})
		if err == nil {
			// The pipeline may have changed meanwhile, and a repeat returns a run of an older version.
			err = action.onSpec(ctx, run.Spec)
		}
		if err != nil {
			return api.Run{}, err
		}
		if options.Reinitialize && run.Spec.Mode != api.DeltaMode {
			return api.Run{}, invalid("reinitialize", "pipeline %s loads everything on each run, so there is nothing to re-initialise", pipeline)
		}
		if err := s.claimRejected(ctx, tx, run); err != nil {
			return api.Run{}, err
		}
		return run, action.audit(ctx, tx, pipeline, store.Details{Run: run.ID, Options: options})
	})
}

// CancelRun asks for the end of a run.
func (s *Service) CancelRun(ctx context.Context, id int64) (api.Run, error) {
	if _, err := cancelRun.onRun(ctx, s.store, id); err != nil {
		return api.Run{}, err
	}
	return inTx(ctx, s.store, func(tx *store.Store) (api.Run, error) {
		run, err := s.queue.CancelRun(ctx, tx, id)
		if err != nil {
			return api.Run{}, err
		}
		return run, cancelRun.audit(ctx, tx, run.Pipeline, store.Details{Run: id})
	})
}

// Runs lists runs, the newest first.
func (s *Service) Runs(ctx context.Context, query api.RunQuery) (api.Page[api.Run], error) {
	err := readRuns.somewhere(ctx)
	if query.Pipeline != "" {
		_, err = readRuns.onPipeline(ctx, s.store, query.Pipeline)
	}
	if err != nil {
		return api.Page[api.Run]{}, err
	}
	page, err := s.within(ctx, readRuns).Runs(ctx, query)
	page.Items = shownEach(ctx, page.Items, shownRun)
	return page, err
}

// Run returns one run.
func (s *Service) Run(ctx context.Context, id int64) (api.Run, error) {
	run, err := readRuns.onRun(ctx, s.store, id)
	if err != nil {
		return api.Run{}, err
	}
	return shownRun(ctx, run), nil
}

// RunLog returns a run's log from the start, or after the line whose ID is the cursor.
func (s *Service) RunLog(ctx context.Context, id int64, paging api.Paging) (api.Page[api.LogLine], error) {
	if _, err := readRunLog.onRun(ctx, s.store, id); err != nil {
		return api.Page[api.LogLine]{}, err
	}
	return s.store.RunLog(ctx, id, paging)
}

// EndOfRunLog returns the last lines of a run's log, and how many come before them.
func (s *Service) EndOfRunLog(ctx context.Context, id int64, count int) (lines []api.LogLine, earlier int, err error) {
	if _, err := readRunLog.onRun(ctx, s.store, id); err != nil {
		return nil, 0, err
	}
	return s.store.EndOfRunLog(ctx, id, count)
}

// DownloadLog offers a run's whole log as text.
func (s *Service) DownloadLog(ctx context.Context, id int64) (Stream, error) {
	run, err := readRunLog.onRun(ctx, s.store, id)
	if err != nil {
		return Stream{}, err
	}
	lines, err := api.All(func(page api.Paging) (api.Page[api.LogLine], error) { return s.store.RunLog(ctx, id, page) })
	if err != nil {
		return Stream{}, err
	}
	file := Stream{fmt.Sprintf("run-%d.log", id), "text/plain; charset=utf-8", func(w io.Writer) error {
		for _, line := range lines {
			if _, err := fmt.Fprintf(w, "%s %-5s %s\n", line.Time.UTC().Format("2006-01-02T15:04:05.000Z"), line.Level, line.Message); err != nil {
				return err
			}
		}
		return nil
	}}
	return file, downloadFile.audit(ctx, s.store, run.Pipeline, store.Details{Run: id, File: file.Name})
}

// Download opens a file that a run has published. Only a path on its receipt reaches the destination.
func (s *Service) Download(ctx context.Context, id int64, path string) (io.ReadSeekCloser, api.File, error) {
	run, err := downloadFile.onRun(ctx, s.store, id)
	if err != nil {
		return nil, api.File{}, err
	}
	var files []api.File
	if run.Receipt != nil {
		files = run.Receipt.Files
	}
	i := slices.IndexFunc(files, func(file api.File) bool { return file.Path == path })
	if i < 0 {
		return nil, api.File{}, NewProblem(http.StatusNotFound, fmt.Sprintf("run %d has no file %q", id, path), "Its receipt lists its files.")
	}
	if err := downloadFile.audit(ctx, s.store, run.Pipeline, store.Details{Run: id, File: path}); err != nil {
		return nil, api.File{}, err
	}
	var content io.ReadSeekCloser
	err = s.queue.Use(ctx, run.Spec.To.Connection, func(link *connector.Link) error {
		sink, _, err := link.Target(run.Spec.To)
		if err != nil {
			return err
		}
		downloader, ok := sink.(connector.Downloader)
		if !ok {
			return connector.Invalid("files cannot be downloaded from %s connections", link.Kind.Title)
		}
		content, err = downloader.Download(ctx, files[i])
		return err
	})
	return content, files[i], err
}
