package service

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/format/csv"
)

// Stream is a download that has been allowed and not yet begun.
type Stream struct {
	Name, ContentType string
	Write             func(io.Writer) error
}

// DownloadRejected offers a run's rejected rows with their reasons: as jsonl, or by default as a csv
// that is safe to open in a spreadsheet.
func (s *Service) DownloadRejected(ctx context.Context, id int64, format string) (Stream, error) {
	if err := readRejected.somewhere(ctx); err != nil {
		return Stream{}, err
	}
	if format = cmp.Or(format, "csv"); format != "csv" && format != "jsonl" {
		return Stream{}, invalid("format", "rejected rows come as csv or jsonl")
	}
	name := fmt.Sprintf("run-%d-rejected.%s", id, format)
	_, kept, err := s.openRejected(ctx, id, name)
	if format == "csv" {
		return Stream{name, csv.Spreadsheet.MediaType, func(w io.Writer) error { return s.writeRejectedCSV(ctx, id, kept.Schema, w) }}, err
	}
	return Stream{name, "application/x-ndjson", func(w io.Writer) error {
		return s.store.ReadRejected(ctx, id, func(lines []byte) error {
			_, err := w.Write(lines)
			return err
		})
	}}, err
}

const rejectedPerBatch = 1000

func (s *Service) writeRejectedCSV(ctx context.Context, id int64, columns *batch.Schema, w io.Writer) error {
	schema := columns.With(batch.Field{Name: "_reasons", Type: batch.Type{Kind: batch.Text}})
	writer, err := csv.Spreadsheet.NewWriter(w, schema, batch.TargetSize)
	if err != nil {
		return err
	}
	b := batch.New(schema)
	defer b.Release()
	err = s.eachRejected(ctx, id, func(row api.RejectedRow) error {
		for i, field := range columns.Fields {
			if text := row.Row[field.Name]; text == nil {
				b.Columns[i].AppendNull()
			} else if err := b.Columns[i].AppendParsed([]byte(*text)); err != nil {
				return err
			}
		}
		reasons := make([]string, len(row.Faults))
		for i, cell := range row.Faults {
			if reasons[i] = cell.Reason; cell.Field != "" {
				reasons[i] = fmt.Sprintf("%s %q: %s", cell.Field, cell.Raw, cell.Reason)
			}
		}
		b.Columns[len(columns.Fields)].AppendBytes([]byte(strings.Join(reasons, "; ")))
		if b.Len() < rejectedPerBatch {
			return nil
		}
		defer b.Truncate(0)
		return writer.Write(b)
	})
	if err != nil {
		return err
	}
	if err := writer.Write(b); err != nil {
		return err
	}
	return writer.Close()
}
