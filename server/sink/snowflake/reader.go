package snowflake

import (
	"context"
	"database/sql"
	"maps"

	"github.com/spile-hq/spile/server/connector"
)

// Reader lends the logons of an open [System] to its sources.
type Reader struct{ account *account }

// NewReader takes an open [System].
func NewReader(system connector.System) Reader { return Reader{system.(*account)} }

// Prefix goes before the name of every table.
func (r Reader) Prefix() string { return r.account.prefix }

// Address names the account.
func (r Reader) Address() string { return r.account.config.Account }

// Connect logs on with autocommit off, and further session parameters. The caller closes both results.
func (r Reader) Connect(ctx context.Context, further map[string]*string) (*sql.DB, *sql.Conn, error) {
	all := parameters()
	maps.Copy(all, further)
	s, err := r.account.connectWith(ctx, all)
	if err != nil {
		return nil, nil, err
	}
	return s.pool, s.conn, nil
}

// Explain says whose fault an error of the driver is, and takes signatures out of its text.
func (Reader) Explain(err error) error { return explain(err) }
