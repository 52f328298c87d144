package service

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"strconv"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/csv"
	"github.com/spile-hq/spile/server/store"
)

var (
	searchAudit = rule{"audit.search", auth.Admin}
	exportAudit = rule{"audit.export", auth.Admin}
	verifyAudit = rule{"audit.verify", auth.Admin}
)

// Audit searches the audit log, the newest entry first.
func (s *Service) Audit(ctx context.Context, query api.AuditQuery) (api.Page[api.AuditEntry], error) {
	if err := searchAudit.authorise(ctx); err != nil {
		return api.Page[api.AuditEntry]{}, err
	}
	return s.store.SearchAudit(ctx, query)
}

// VerifyAudit checks that nobody has changed the audit log, and records what it found.
func (s *Service) VerifyAudit(ctx context.Context, check api.AuditCheck) (api.AuditVerdict, error) {
	if err := verifyAudit.authorise(ctx); err != nil {
		return api.AuditVerdict{}, err
	}
	verdict, err := s.store.VerifyAudit(ctx, check.Head)
	if err != nil {
		return api.AuditVerdict{}, at("head", err)
	}
	return verdict, verifyAudit.audit(ctx, s.store, "", store.Details{Verdict: &verdict})
}

// ExportAudit offers entries, the oldest first: as jsonl, or by default as a csv that is safe to
// open in a spreadsheet.
func (s *Service) ExportAudit(ctx context.Context, filter api.AuditFilter, format string) (Stream, error) {
	if err := exportAudit.authorise(ctx); err != nil {
		return Stream{}, err
	}
	if _, err := json.Marshal(filter); err != nil {
		return Stream{}, connector.Invalid("from or until has a time zone that does not exist")
	}
	var file Stream
	switch cmp.Or(format, "csv") {
	case "csv":
		file = Stream{"audit.csv", csv.Spreadsheet.MediaType, func(w io.Writer) error { return s.writeAuditCSV(ctx, filter, w) }}
	case "jsonl":
		file = Stream{"audit.jsonl", "application/x-ndjson", func(w io.Writer) error { return s.writeAuditLines(ctx, filter, w) }}
	default:
		return Stream{}, invalid("format", "the audit log comes as csv or jsonl")
	}
	return file, exportAudit.audit(ctx, s.store, "", store.Details{File: file.Name, Filter: filter})
}

func (s *Service) writeAuditLines(ctx context.Context, filter api.AuditFilter, w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	return s.store.ReadAudit(ctx, filter, func(entries []api.AuditEntry) error {
		for i := range entries {
			if err := lines.Encode(&entries[i]); err != nil {
				return err
			}
		}
		return out.Flush()
	})
}

func (s *Service) writeAuditCSV(ctx context.Context, filter api.AuditFilter, w io.Writer) error {
	schema := &batch.Schema{}
	for _, name := range []string{"id", "at", "actor", "token", "action", "subject", "details"} {
		schema = schema.With(batch.Field{Name: name, Type: batch.Type{Kind: batch.Text}})
	}
	writer, err := csv.Spreadsheet.NewWriter(w, schema, batch.TargetSize)
	if err != nil {
		return err
	}
	b := batch.New(schema)
	defer b.Release()
	err = s.store.ReadAudit(ctx, filter, func(entries []api.AuditEntry) error {
		defer b.Truncate(0)
		for _, e := range entries {
			var token string
			if e.Token != nil {
				token = strconv.FormatInt(*e.Token, 10)
			}
			for i, text := range [...]string{strconv.FormatInt(e.ID, 10), e.At.Format(time.RFC3339Nano), e.Actor, token, e.Action, e.Subject, string(e.Details)} {
				b.Columns[i].AppendBytes([]byte(text))
			}
		}
		return writer.Write(b)
	})
	if err != nil {
		return err
	}
	return writer.Close()
}
