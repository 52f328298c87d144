// Package store is the job database: handwritten SQL on Postgres, a file for each entity.
package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/spile-hq/spile/migrations"
)

// The kinds of refusal. The errors that match them read as whole sentences.
var (
	ErrNotFound = errors.New("not found")
	ErrConflict = errors.New("conflict")
)

type refusal struct {
	kind error
	text string
}

func (r refusal) Error() string { return r.text }
func (r refusal) Unwrap() error { return r.kind }

func notFound(format string, args ...any) error {
	return refusal{ErrNotFound, fmt.Sprintf(format, args...)}
}

func conflict(format string, args ...any) error {
	return refusal{ErrConflict, fmt.Sprintf(format, args...)}
}

// orMissing turns the absence of a row into an error that names what was looked for.
func orMissing[K string | int64](err error, entity string, key K) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return notFound("there is no %s %#v", entity, key)
	}
	return err
}

// querier is a pool or a transaction.
type querier interface {
	Begin(ctx context.Context) (pgx.Tx, error)
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// Store is the job database, or one transaction in it. Only the former is safe for concurrent use.
type Store struct {
	db   querier
	pool *pgxpool.Pool
	key  Key
	// clock is nil for the database's own.
	clock func() time.Time
	// only is nil, or the connections that lists are narrowed to.
	only []string
}

const defaultPoolSize = 16

// Open connects to a database and migrates it.
func Open(ctx context.Context, url string, key Key) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message may quote a password.
		return nil, errors.New("the database URL is malformed; it should look like postgres://USER:PASSWORD@host:5432/spile")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	for name, value := range map[string]string{
		"application_name": "spile",
		// Lists have optional conditions, which only a plan made for the values can drop.
		"plan_cache_mode": "force_custom_plan",
		"jit":             "off",
		// A frozen process or a lost host must not keep its locks.
		"idle_in_transaction_session_timeout": "15s",
		"tcp_keepalives_idle":                 "10",
		"tcp_keepalives_interval":             "5",
		"tcp_keepalives_count":                "3",
	} {
		if _, given := config.ConnConfig.RuntimeParams[name]; !given {
			config.ConnConfig.RuntimeParams[name] = value
		}
	}
	config.AfterConnect = key.announce
	pool, err := pgxpool.NewWithConfig(context.WithoutCancel(ctx), config)
	if err != nil {
		return nil, err
	}
	if err := migrations.Up(ctx, pool); err != nil {
		pool.Close()
		return nil, fmt.Errorf("open the job database: %w", err)
	}
	return &Store{db: pool, pool: pool, key: key}, nil
}

// Close waits for queries under way and disconnects.
func (s *Store) Close() { s.pool.Close() }

// Ping fails if the database does not answer.
func (s *Store) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

// InTx runs do in one transaction, which commits unless do fails. Within another it is a savepoint.
func (s *Store) InTx(ctx context.Context, do func(tx *Store) error) error {
	return pgx.BeginFunc(ctx, s.db, func(tx pgx.Tx) error {
		return do(&Store{db: tx, pool: s.pool, key: s.key, clock: s.clock})
	})
}

// Pool returns the connections, for the queue's own tables.
func (s *Store) Pool() *pgxpool.Pool { return s.pool }

// Tx returns the transaction of a store that [Store.InTx] made, and nil for any other.
func (s *Store) Tx() pgx.Tx {
	tx, _ := s.db.(pgx.Tx)
	return tx
}

// Session opens a connection outside the pool, for state that lasts longer than a transaction.
func (s *Store) Session(ctx context.Context) (*pgx.Conn, error) {
	return pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
}

// list runs a query and scans each row. It never returns a nil slice without an error.
func list[T any](ctx context.Context, db querier, scan func(pgx.Row) (T, error), sql string, args ...any) ([]T, error) {
	rows, err := db.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (T, error) { return scan(row) })
}

func scanValue[T any](row pgx.Row) (value T, err error) {
	err = row.Scan(&value)
	return value, err
}

// storable replaces what a Postgres text cannot hold: NUL, and bytes that are not UTF-8.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

func violatesForeignKey(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == "23503"
}
