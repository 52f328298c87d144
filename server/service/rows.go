package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/format"
	"github.com/spile-hq/spile/server/format/arrow"
	"github.com/spile-hq/spile/server/format/csv"
	"github.com/spile-hq/spile/server/format/jsonl"
	"github.com/spile-hq/spile/server/format/stream"
	"github.com/spile-hq/spile/server/store"
)

// maxLiveReads bounds the memory that a process spends on them.
const maxLiveReads = 8

var liveFormats = map[string]format.Format{"jsonl": jsonl.Format, "csv": csv.Format, "arrow": arrow.Stream}

// Rows reads an object in place, into the writer that open returns, and gives the number of rows.
// After an error, what was written is incomplete.
func (s *Service) Rows(ctx context.Context, request api.RowsRequest, open func(mediaType string) io.Writer) (int64, error) {
	if err := readRows.on(ctx, request.Connection); err != nil {
		return 0, err
	}
	f, known := liveFormats[cmp.Or(request.Format, "jsonl")]
	if !known {
		return 0, invalid("format", "the format must be jsonl, csv or arrow, not %q", request.Format)
	}
	if s.liveReads.Add(1) > maxLiveReads {
		s.liveReads.Add(-1)
		return 0, NewProblem(http.StatusTooManyRequests, fmt.Sprintf("this server is sending %d live reads already", maxLiveReads), "Try again when one has ended.")
	}
	defer s.liveReads.Add(-1)
	if err := readRows.audit(ctx, s.store, request.Connection, store.Details{Rows: &request}); err != nil {
		return 0, err
	}
	var rows int64
	ctx = withQueriesOn(ctx, request.Connection)
	err := s.queue.Use(ctx, request.Connection, func(link *connector.Link) error {
		checkpoint, err := engine.Run(ctx, engine.Task{
			From: link, Spec: api.PipelineSpec{From: request.From, Amounts: request.Amounts, Columns: request.Columns, Where: request.Where},
			Sink: stream.Sink(open(f.MediaType), f), Target: stream.Target, Limit: request.Limit,
			Writer: connector.Writer{Run: rand.Text()}, Journal: new(engine.MemoryJournal), HashKeys: s.store.HashKey,
		})
		if checkpoint != nil {
			rows = checkpoint.Receipt.Written
		}
		return err
	})
	return rows, err
}
