package database

import (
	"context"
	"database/sql"
	"fmt"
	"time"
)

// Grace is how long a driver gets to stop a statement or to log off before its socket is closed.
const Grace = 3 * time.Second

// DriverSession is a [Session] over a driver of database/sql.
type DriverSession struct {
	Pool *sql.DB
	Conn *sql.Conn
	// Column maps a type. Name and SourceType are filled in afterwards.
	Column  func(*sql.ColumnType) Column
	Explain func(error) error
	// Prepare means that even a statement without parameters is prepared.
	Prepare bool
	// Interrupt, if set, stops the running statement for a driver that would only hang up.
	Interrupt func()

	tx *sql.Tx
	// hangUp, if set, closes the sockets under the driver.
	hangUp func()
}

// guard makes sure that work ends soon after ctx does, even if the server says no more.
func (s *DriverSession) guard(ctx context.Context, work func() error) error {
	done, settled := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(settled)
		if s.Interrupt != nil {
			s.Interrupt()
		}
		select {
		case <-done:
		case <-time.After(Grace):
			if s.hangUp != nil {
				s.hangUp()
			}
		}
	})
	err := work()
	if close(done); !stop() {
		<-settled
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.Explain(err)
}

// Exec runs statements that set the session up.
func (s *DriverSession) Exec(ctx context.Context, statements ...string) error {
	return s.guard(ctx, func() error {
		for _, statement := range statements {
			if _, err := s.Conn.ExecContext(ctx, statement); err != nil {
				return err
			}
		}
		return nil
	})
}

// Begin starts the transaction that Close rolls back.
func (s *DriverSession) Begin(ctx context.Context, options sql.TxOptions) error {
	return s.guard(ctx, func() (err error) {
		s.tx, err = s.Conn.BeginTx(context.WithoutCancel(ctx), &options)
		return err
	})
}

// Close implements [Session].
func (s *DriverSession) Close() {
	if s.hangUp != nil {
		defer s.hangUp()
		defer time.AfterFunc(Grace, s.hangUp).Stop()
	}
	if s.tx != nil {
		_ = s.tx.Rollback()
	}
	if s.Conn != nil {
		_ = s.Conn.Close()
	}
	_ = s.Pool.Close()
}

// query hands a result to consume, which can end the statement early with stop.
func (s *DriverSession) query(ctx context.Context, statement string, args []string, consume func(rows *sql.Rows, types []*sql.ColumnType, stop func(error)) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	values := make([]any, len(args))
	for i, arg := range args {
		values[i] = arg
	}
	return s.guard(ctx, func() error {
		run := func() (*sql.Rows, error) { return s.Conn.QueryContext(ctx, statement, values...) }
		if s.Prepare {
			prepared, err := s.Conn.PrepareContext(ctx, statement)
			if err != nil {
				return err
			}
			defer prepared.Close()
			run = func() (*sql.Rows, error) { return prepared.QueryContext(ctx, values...) }
		}
		rows, err := run()
		if err != nil {
			return err
		}
		defer rows.Close()
		types, err := rows.ColumnTypes()
		if err != nil {
			return err
		}
		if err := consume(rows, types, stop); err != nil {
			return err
		}
		return rows.Close()
	})
}

// Columns implements [Session].
func (s *DriverSession) Columns(ctx context.Context, statement string) (columns []Column, err error) {
	err = s.query(ctx, statement, nil, func(_ *sql.Rows, types []*sql.ColumnType, _ func(error)) error {
		for _, t := range types {
			column := s.Column(t)
			if column.Name = t.Name(); column.SourceType == "" {
				column.SourceType = t.DatabaseTypeName()
			}
			columns = append(columns, column)
		}
		return nil
	})
	return columns, err
}

// Query implements [Session].
func (s *DriverSession) Query(ctx context.Context, statement string, args []string, row func([][]byte) error) error {
	return s.query(ctx, statement, args, func(rows *sql.Rows, types []*sql.ColumnType, stop func(error)) error {
		cells, scanners := make([][]byte, len(types)), make([]any, len(types))
		for i, t := range types {
			scanners[i] = newCell(&cells[i], t.DatabaseTypeName())
		}
		for rows.Next() {
			if err := rows.Scan(scanners...); err != nil {
				return fmt.Errorf("reading a row: %w", err)
			}
			if err := row(cells); err != nil {
				stop(err)
				return err
			}
		}
		return rows.Err()
	})
}
