package database

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
)

const (
	tableKind = "table"
	queryKind = "query"
	// defaultPatience is how long a database may stay silent.
	defaultPatience = 15 * time.Minute
)

var timeoutOption = connector.Option{
	Name: "timeout", Label: "Timeout", Type: connector.DurationOption, Default: "15m", Advanced: true,
	Help: "How long the database may take for the first row, or the next one, before the read ends as stalled.",
}

// Tables returns the source of the tables and views in a kind of system.
func Tables(system string, open func(connector.System) Database) connector.SourceKind {
	return connector.SourceKind{
		System: system, Kind: tableKind, Title: "Tables and views", Options: []connector.Option{timeoutOption},
		New: func(s connector.System) connector.Source { return &source{open(s), tableKind} },
	}
}

// Queries returns the source of the queries that people write for a kind of system.
func Queries(system string, open func(connector.System) Database) connector.SourceKind {
	return connector.SourceKind{
		System: system, Kind: queryKind, Title: "Queries",
		Options: []connector.Option{
			{Name: "sql", Label: "SQL", Type: connector.LongTextOption, Required: true, Defining: true, Help: "One SELECT statement, in the database's own SQL."},
			timeoutOption,
		},
		New: func(s connector.System) connector.Source { return &source{open(s), queryKind} },
	}
}

type source struct {
	Database
	kind string
}

var (
	_ connector.Clock      = (*source)(nil)
	_ connector.Identifier = (*source)(nil)
)

// relation is a table, view or query with its columns.
type relation struct {
	connector.Description
	// from is what follows FROM.
	from    string
	columns []Column
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	r, err := s.relation(ctx, subject)
	if err != nil {
		return nil, err
	}
	return &r.Description, nil
}

func (s *source) relation(ctx context.Context, subject connector.Subject) (*relation, error) {
	r, locate := new(relation), s.locateTable
	if s.kind == queryKind {
		if err := connector.CheckFreeQuery(ctx); err != nil {
			return nil, err
		}
		query, err := s.Syntax.oneSelect(subject.Options["sql"])
		if err != nil {
			return nil, connector.Invalid("option sql: %w", err)
		}
		// As a derived table it can be nothing but a query. The line break ends a comment.
		r.from, r.Entry = "("+query+"\n) q", connector.Entry{Object: subject.Object, Class: "Query"}
		r.Properties = []api.Property{{Name: "SQL", Value: query}}
		locate = func(context.Context, Session, string, *relation) ([]Detail, error) { return nil, nil }
	}
	err := s.within(ctx, patienceOf(subject), false, func(ctx context.Context, session Session, _ *watchdog) error {
		details, err := locate(ctx, session, subject.Object.Name, r)
		if err != nil {
			return err
		}
		if r.columns, err = session.Columns(ctx, "SELECT * FROM "+r.from+" WHERE 1 = 0"); err != nil {
			return err
		}
		return r.complete(details)
	})
	return r, err
}

// complete builds the schema.
func (r *relation) complete(details []Detail) error {
	r.Schema = &batch.Schema{Name: r.Object.Name, Description: r.Entry.Description}
	known, seen := map[string]Detail{}, map[string]bool{}
	for _, detail := range details {
		known[detail.Column] = detail
	}
	for i := range r.columns {
		column := &r.columns[i]
		if column.Name == "" || seen[column.Name] {
			return connector.Invalid("column %d of %s, %q, needs a name of its own: give it one with AS", i+1, r.Object, column.Name)
		}
		seen[column.Name] = true
		detail := known[column.Name]
		column.Description, column.Key = detail.Comment, detail.Key
		if column.Kind == batch.Text && detail.Length > 0 {
			column.Length = detail.Length
		}
		r.Schema.Fields = append(r.Schema.Fields, column.Field)
	}
	if len(r.columns) == 0 {
		return connector.Invalid("%s has no columns", r.Object)
	}
	return nil
}

// Now names no zone: each session that writes may have its own, and the server's says nothing of them.
func (s *source) Now(ctx context.Context, subject connector.Subject) (now connector.SourceTime, err error) {
	err = s.within(ctx, patienceOf(subject), false, func(ctx context.Context, session Session, _ *watchdog) error {
		rows, err := Rows(ctx, session, s.Dialect.Now)
		if err != nil {
			return err
		}
		if len(rows) != 1 {
			return errors.New("the database did not tell its time")
		}
		ticks, err := parseStamp([]byte(rows[0][0]))
		if err != nil {
			return fmt.Errorf("the database's time, %q: %w", rows[0][0], err)
		}
		now.Time = batch.Instant(ticks)
		return nil
	})
	return now, err
}

// Identify goes by the address alone if the user may not ask for more.
func (s *source) Identify(ctx context.Context) (connector.Identity, error) {
	identity := connector.Identity{Address: strings.ToLower(s.Address)}
	err := s.within(ctx, defaultPatience, false, func(ctx context.Context, session Session, _ *watchdog) error {
		rows, err := Rows(ctx, session, s.Identity)
		if err != nil && (ctx.Err() != nil || connector.Explain(err, connector.InSource).Passing) {
			return err
		}
		if len(rows) == 1 {
			identity.Database, identity.Server = rows[0][0], rows[0][1]
		}
		return nil
	})
	return identity, err
}

func patienceOf(subject connector.Subject) time.Duration {
	if patience := subject.Options.Duration(timeoutOption.Name); patience > 0 {
		return patience
	}
	return defaultPatience
}
