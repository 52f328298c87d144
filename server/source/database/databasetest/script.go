package databasetest

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/database"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

// script stands in for a server that is not at hand: it has one result, and notes the last statement.
type script struct {
	columns []database.Column
	row     []string
	sent    string
}

func (s *script) Close() {}

func (s *script) Columns(context.Context, string) ([]database.Column, error) { return s.columns, nil }

func (s *script) Query(_ context.Context, statement string, args []string, row func([][]byte) error) error {
	s.sent = strings.Join(append([]string{statement}, args...), " | ")
	cells := make([][]byte, len(s.row))
	for i, cell := range s.row {
		cells[i] = []byte(cell)
	}
	return row(cells)
}

// Rehearse reads one row of a query without a server. The columns are named A, B and so on. It
// returns the statement with its parameters, and the row as it was read.
func Rehearse(t *testing.T, dialect *database.Dialect, query sourcetest.Query, columns []database.Column, row ...string) (string, []string) {
	t.Helper()
	for i := range columns {
		columns[i].Name = string(rune('A' + i))
	}
	s := &script{columns: columns, row: row}
	kind := database.Queries("", func(connector.System) database.Database {
		return database.Database{Dialect: dialect, Connect: func(context.Context, bool) (database.Session, error) { return s, nil }}
	})
	link := &connector.Link{Sources: []connector.LinkedSource{{SourceKind: kind, Source: func() connector.Source { return kind.New(nil) }}}}
	result, err := sourcetest.Read(t.Context(), link, query)
	require.NoError(t, err)
	return s.sent, result.Rows[0]
}
