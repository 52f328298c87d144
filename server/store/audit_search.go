package store

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/spile-hq/spile/api"
)

const entryColumns = `a.id, a.at, a.actor, a.token_id, a.action, a.subject, a.details::text`

func entryFields(e *api.AuditEntry) []any {
	return []any{&e.ID, &e.At, &e.Actor, &e.Token, &e.Action, &e.Subject, (*[]byte)(&e.Details)}
}

func scanEntry(row pgx.Row) (e api.AuditEntry, err error) {
	err = row.Scan(entryFields(&e)...)
	e.At = e.At.UTC()
	return e, err
}

// auditPlace is where a page of entries ends.
type auditPlace struct {
	At time.Time
	ID int64
}

var likeLiteral = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// auditEntries returns the entries that follow a place in time, or come before it if backwards is set.
// Each condition is spelt as its index is.
func (s *Store) auditEntries(ctx context.Context, f api.AuditFilter, from auditPlace, backwards bool, limit int) ([]api.AuditEntry, error) {
	beyond, order := ">", "a.at, a.id"
	if backwards {
		beyond, order = "<", "a.at DESC, a.id DESC"
	}
	action := "a.action"
	if !strings.Contains(f.Action, ".") {
		action = "split_part(a.action, '.', 1)"
	}
	const text = `(a.actor || ' ' || a.action || ' ' || a.subject || ' ' || a.details::text)`
	plain := storable(f.Text)
	// Details are JSON, in which a quotation mark has a backslash before it.
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(plain)
	matches := text + ` ILIKE $5`
	if quoted != plain {
		matches += ` OR ` + text + ` ILIKE $6`
	}
	return list(ctx, s.db, scanEntry, fmt.Sprintf(`
		SELECT %s FROM audit a
		WHERE ($2 = '' OR left(a.actor, 200) = left($2, 200) AND a.actor = $2) AND ($3 = '' OR %s = $3)
			AND ($4 = '' OR left(a.subject, 200) = left($4, 200) AND a.subject = $4) AND ($6 = '%%%%' OR %s)
			AND ($7::timestamptz IS NULL OR a.at >= $7) AND ($8::timestamptz IS NULL OR a.at < $8)
			AND ($9::timestamptz IS NULL OR (a.at, a.id) %s ($9, $10))
		ORDER BY %s LIMIT $1`, entryColumns, action, matches, beyond, order),
		limit, storable(f.Actor), storable(f.Action), storable(f.Subject), "%"+likeLiteral.Replace(plain)+"%", "%"+likeLiteral.Replace(quoted)+"%",
		unlessZero(f.From), unlessZero(f.Until), unlessZero(from.At), from.ID)
}

func unlessZero(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

// SearchAudit lists entries of the audit log, the newest first.
func (s *Store) SearchAudit(ctx context.Context, query api.AuditQuery) (api.Page[api.AuditEntry], error) {
	place, err := decodeCursor[auditPlace](query.Cursor)
	if err != nil {
		return api.Page[api.AuditEntry]{}, err
	}
	items, err := s.auditEntries(ctx, query.AuditFilter, place, true, query.Size()+1)
	return pageOf(items, query.Paging, func(e api.AuditEntry) string { return encodeCursor(auditPlace{e.At, e.ID}) }), err
}

// ReadAudit passes on entries in pages, the oldest first. It holds no connection while take works.
func (s *Store) ReadAudit(ctx context.Context, filter api.AuditFilter, take func([]api.AuditEntry) error) error {
	for place := (auditPlace{}); ; {
		entries, err := s.auditEntries(ctx, filter, place, false, auditPage)
		if err != nil || len(entries) == 0 {
			return err
		}
		if err := take(entries); err != nil || len(entries) < auditPage {
			return err
		}
		last := entries[len(entries)-1]
		place = auditPlace{last.At, last.ID}
	}
}

// Save is one saving of a connection or pipeline, as the audit log has it.
type Save struct {
	api.Edit
	// Applied is nil unless it came from a file.
	Applied *AppliedFile
}

// LastSaves returns the newest savings of a "connection" or "pipeline", the newest first. Each made one revision.
func (s *Store) LastSaves(ctx context.Context, kind, name string, count int64) ([]Save, error) {
	return list(ctx, s.db, func(row pgx.Row) (Save, error) {
		e, err := scanEntry(row)
		if err != nil {
			return Save{}, err
		}
		var details Details
		err = json.Unmarshal(e.Details, &details)
		return Save{api.Edit{By: e.Actor, At: e.At, Differences: details.Differences}, details.Applied}, err
	}, `SELECT `+entryColumns+` FROM audit a WHERE a.action = $1 AND a.subject = $2 ORDER BY a.id DESC LIMIT $3`, kind+".save", storable(name), count)
}
