package postgres

import (
	"context"
	"net"
	"strconv"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/sqltable"
)

// Database is an open connection with its pool. After a refused logon it stays unusable; open it anew.
type Database struct {
	name   string
	config *pgx.ConnConfig
	pool   *pgxpool.Pool
	// plaintext means that a person has allowed clear text.
	plaintext bool
	logons    *connector.Logons
}

func newDatabase(connection connector.Connection, config *pgxpool.Config) (*Database, error) {
	// A server that was restarted then costs a new connection, and not an attempt of a run.
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return true }
	config.PingTimeout = connectTimeout
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	return &Database{
		name: connection.Name, config: config.ConnConfig, pool: pool, plaintext: connection.Options.Bool("plaintext"),
		logons: connector.NewLogons(connection.Host.Logon),
	}, err
}

// Acquire waits for a connection of the pool, which the caller must release.
func (d *Database) Acquire(ctx context.Context) (conn *pgxpool.Conn, err error) {
	err = d.logOn(ctx, func() (err error) {
		conn, err = d.pool.Acquire(ctx)
		return err
	})
	return conn, err
}

// Connect opens a connection outside the pool, which the caller must close.
func (d *Database) Connect(ctx context.Context) (conn *pgx.Conn, err error) {
	err = d.logOn(ctx, func() (err error) {
		conn, err = pgx.ConnectConfig(ctx, d.config)
		return err
	})
	return conn, err
}

func (d *Database) logOn(ctx context.Context, connect func() error) error {
	return d.logons.Try(ctx, func() error { return d.Explain(connect()) }, isRefusedLogon)
}

// Close waits until every connection is released, and closes them.
func (d *Database) Close() error {
	d.pool.Close()
	return nil
}

// patiently explains the error of work that may take long without a row moving, and keeps the run
// from counting as stalled meanwhile. Waits for locks have their own limit.
func (d *Database) patiently(ctx context.Context, work func() error) error {
	return d.Explain(sqltable.Patiently(ctx, work))
}

// Address returns the host and port that the connection names first.
func (d *Database) Address() string {
	return net.JoinHostPort(d.config.Host, strconv.Itoa(int(d.config.Port)))
}
