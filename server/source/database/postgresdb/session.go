package postgresdb

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/source/database"
)

// begin also outvotes the settings of the user and the database that change how values are written.
const begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;
	SET LOCAL TimeZone = 'UTC'; SET LOCAL DateStyle = 'ISO'; SET LOCAL IntervalStyle = 'iso_8601';
	SET LOCAL extra_float_digits = 3; SET LOCAL standard_conforming_strings = on`

// farewell bounds the wait for a cancel or a logoff.
const farewell = 3 * time.Second

type server struct{ *postgres.Database }

// session is outside the pool: a run that holds its destination's connection must not wait for
// another, and what a query does to its session must end with it.
type session struct {
	server
	conn *pgconn.PgConn
}

func (s server) connect(ctx context.Context, _ bool) (database.Session, error) {
	conn, err := s.Connect(ctx)
	if err != nil {
		return nil, connector.BlameSource(err)
	}
	opened := &session{s, conn.PgConn()}
	if err := opened.conn.Exec(ctx, begin).Close(); err != nil {
		opened.Close()
		return nil, s.explain(err)
	}
	return opened, nil
}

func (s *session) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	_ = s.conn.Close(ctx)
	// After a failure the driver sends its cancel in the background, and a command may be about to exit.
	select {
	case <-s.conn.CleanupDone():
	case <-ctx.Done():
	}
}

func (s *session) Columns(ctx context.Context, statement string) ([]database.Column, error) {
	described, err := s.conn.Prepare(ctx, "", statement, nil)
	if err != nil {
		return nil, s.explain(err)
	}
	if len(described.ParamOIDs) > 0 {
		return nil, connector.Invalid("a query cannot have parameters such as $1")
	}
	var oids, modifiers []string
	for _, field := range described.Fields {
		oids, modifiers = append(oids, fmt.Sprint(field.DataTypeOID)), append(modifiers, fmt.Sprint(field.TypeModifier))
	}
	names, err := database.Rows(ctx, s, "SELECT format_type(t, m) FROM unnest($1::oid[], $2::int[]) WITH ORDINALITY u(t, m, n) ORDER BY n",
		"{"+strings.Join(oids, ",")+"}", "{"+strings.Join(modifiers, ",")+"}")
	if err != nil {
		return nil, err
	}
	columns := make([]database.Column, len(names))
	for i, field := range described.Fields {
		columns[i] = columnOf(field.DataTypeOID, field.TypeModifier, s.conn.ParameterStatus("server_encoding") == "UTF8")
		columns[i].Name, columns[i].SourceType = field.Name, names[i][0]
	}
	return columns, nil
}

// Query uses the extended protocol, which takes one statement only.
func (s *session) Query(ctx context.Context, statement string, args []string, row func([][]byte) error) error {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	result := s.conn.ExecParams(ctx, statement, values, nil, nil, nil)
	for result.NextRow() {
		if err := row(result.Values()); err != nil {
			// Closing the result would read it to its end. A closed socket makes the driver cancel.
			_ = s.conn.Conn().Close()
			_, _ = result.Close()
			return err
		}
	}
	_, err := result.Close()
	return s.explain(err)
}

// explain replaces the destination's advice, which is about writing.
func (s server) explain(err error) error {
	reply, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return connector.BlameSource(s.Explain(err))
	}
	e := connector.Explain(connector.BlameSource(s.Explain(err)), connector.InSource)
	switch {
	case reply.Code == "25006":
		e.Origin, e.Passing, e.Advice = connector.InSettings, false, "A source only reads. Take out what writes or locks rows."
	case reply.Code == "42501":
		e.Advice = "Grant the user the right SELECT."
	case strings.HasPrefix(reply.Code, "42"), reply.Code == "0A000":
		e.Origin, e.Advice = connector.InSettings, ""
	case strings.HasPrefix(reply.Code, "22"), strings.HasPrefix(reply.Code, "54"):
		e.Advice = ""
	}
	return e
}
