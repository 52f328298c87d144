// Package hanadb reads SAP HANA through its SQL port.
package hanadb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"log/slog"
	"net"

	hdb "github.com/SAP/go-hdb/driver"
	"github.com/SAP/go-hdb/driver/dial"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/database"
)

// The kind of connection that reaches one tenant database, and its sources.
var (
	System  = definition.System()
	Tables  = database.Tables(System.Name, database.Of)
	Queries = database.Queries(System.Name, database.Of)
)

var definition = &database.Driver{
	Name: "hana", Title: "SAP HANA", Schemes: []string{"hana"}, Example: "hana://READER@hana.example:30015",
	Port: 443, Options: []connector.Option{database.RedirectOption},
	Dialect: dialect, Connector: connectorOf, Begin: begin, Column: columnOf, Judge: judge,
}

var dialect = &database.Dialect{
	Quote: database.QuoteWith(`"`, `"`), Placeholder: database.QuestionMark, Limit: "LIMIT %d", NullsFirst: " NULLS FIRST", UpperCase: true,
	Tables: `SELECT SCHEMA_NAME, OBJECT_NAME, OBJECT_CLASS, COMMENTS, CASE WHEN SCHEMA_NAME = CURRENT_SCHEMA THEN 1 ELSE 0 END FROM (
			SELECT SCHEMA_NAME, TABLE_NAME AS OBJECT_NAME, 'Table' AS OBJECT_CLASS, COMMENTS FROM SYS.TABLES WHERE IS_USER_DEFINED_TYPE = 'FALSE' AND IS_TEMPORARY = 'FALSE'
			UNION ALL SELECT SCHEMA_NAME, VIEW_NAME, 'View', COMMENTS FROM SYS.VIEWS) o
		WHERE SCHEMA_NAME <> 'SYS' AND (LEFT(SCHEMA_NAME, 5) <> '_SYS_' OR SCHEMA_NAME = '_SYS_BIC')`,
	NameColumn: "OBJECT_NAME",
	Details: database.DetailsBy(`SELECT c.COLUMN_NAME, c.COMMENTS, CASE WHEN k.COLUMN_NAME IS NULL THEN 0 ELSE 1 END, 0 FROM (
			SELECT SCHEMA_NAME, TABLE_NAME, COLUMN_NAME, COMMENTS FROM SYS.TABLE_COLUMNS
			UNION ALL SELECT SCHEMA_NAME, VIEW_NAME, COLUMN_NAME, COMMENTS FROM SYS.VIEW_COLUMNS) c
		LEFT JOIN SYS.CONSTRAINTS k ON k.SCHEMA_NAME = c.SCHEMA_NAME AND k.TABLE_NAME = c.TABLE_NAME AND k.COLUMN_NAME = c.COLUMN_NAME AND k.IS_PRIMARY_KEY = 'TRUE'
		WHERE c.SCHEMA_NAME = ? AND c.TABLE_NAME = ?`),
	Now:      "SELECT CURRENT_UTCTIMESTAMP FROM DUMMY",
	Identity: "SELECT DATABASE_NAME, SYSTEM_ID || ' ' || HOST FROM SYS.M_DATABASE",
}

type dialer struct{ *database.Dialer }

func (d dialer) DialContext(ctx context.Context, address string, _ dial.DialerOptions) (net.Conn, error) {
	return d.Dialer.DialContext(ctx, "tcp", address)
}

func connectorOf(e database.Endpoint) (driver.Connector, error) {
	config := hdb.NewConnectorConfig()
	config.Host, config.DatabaseName, config.Username, config.Password = e.Address(), e.Path, e.User, e.Password
	config.TLSConfig, config.Dialer, config.ApplicationName, config.Logger = e.TLS, dialer{e.Dialer}, "spile", slog.New(slog.DiscardHandler)
	// The source's own timeout watches reads.
	config.FetchSize, config.ReadTimeout = 1000, 0
	return hdb.NewConfigConnector(config)
}

func begin(ctx context.Context, s *database.DriverSession, _ connector.Options, _ bool) error {
	return s.Begin(ctx, sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
}

func columnOf(t *sql.ColumnType) database.Column {
	precision, scale, _ := t.DecimalSize()
	length, _ := t.Length()
	return mapType(t.DatabaseTypeName(), length, precision, scale)
}

// mapType has the server write dates, since its calendar is Julian before 1582 and the driver would
// rename those days. Parameters are text first, or the driver would convert them by its own rules.
func mapType(name string, length, precision, scale int64) database.Column {
	const text = "CAST(? AS NVARCHAR(64))"
	var column database.Column
	switch name {
	case "BOOLEAN":
		return database.Plain(batch.Bool)
	case "TINYINT", "SMALLINT", "INTEGER":
		return database.Comparable(batch.Int32, "TO_INTEGER("+text+")")
	case "BIGINT":
		return database.Comparable(batch.Int64, "TO_BIGINT("+text+")")
	case "DECIMAL", "SMALLDECIMAL", "FIXED8", "FIXED12", "FIXED16":
		// A floating decimal is described with a scale that no fixed one has.
		if scale < 0 || scale > precision || precision == 0 || name == "SMALLDECIMAL" {
			return database.Plain(batch.DecimalText)
		}
		column = database.Number(precision, scale, fmt.Sprintf("TO_DECIMAL(%s, %d, %d)", text, precision, scale))
		column.SourceType = fmt.Sprintf("DECIMAL(%d,%d)", precision, scale)
	case "REAL", "DOUBLE":
		return database.Plain(batch.Float64)
	case "DATE", "DAYDATE":
		column = database.Comparable(batch.Date, "TO_DATE("+text+", 'YYYY-MM-DD')").Selecting("TO_NVARCHAR({}, 'YYYY-MM-DD')")
		column.Unset = "{} < TO_DATE('0001-01-01', 'YYYY-MM-DD')"
	case "TIME", "SECONDTIME":
		return database.Plain(batch.Time).Selecting("TO_NVARCHAR({}, 'HH24:MI:SS')")
	case "TIMESTAMP", "LONGDATE", "SECONDDATE":
		column = database.WallClock("TO_TIMESTAMP(" + text + ", 'YYYY-MM-DD HH24:MI:SS.FF6')").Selecting("TO_NVARCHAR(TO_TIMESTAMP({}), 'YYYY-MM-DD HH24:MI:SS.FF7')")
		column.Unset = "{} < TO_TIMESTAMP('0001-01-01', 'YYYY-MM-DD')"
	case "VARCHAR", "STRING":
		// On premises these hold bytes, which only the server can turn into characters.
		return database.Characters(length).Selecting("TO_NVARCHAR({})")
	case "NVARCHAR", "NSTRING", "SHORTTEXT":
		return database.Characters(length)
	case "CHAR", "NCHAR":
		column = database.Plain(batch.Text).Selecting("TO_NVARCHAR({})")
		column.Padded = true
	case "ALPHANUM":
		return database.Plain(batch.Text).Selecting("TO_NVARCHAR({})")
	case "CLOB", "NCLOB", "TEXT", "NLOCATOR":
		return database.Plain(batch.Text)
	case "BINARY", "VARBINARY", "BSTRING", "BLOB", "LOCATOR":
		return database.Plain(batch.Bytes)
	default:
		return database.Unreadable()
	}
	return column
}

var verdicts = map[database.Verdict][]int{
	database.RefusedLogon: {10, 414, 415, 416},
	database.LacksRight:   {258},
	database.BadQuery:     {257, 259, 260, 268, 362},
	database.BadValue:     {303, 304, 314, 339},
	database.Busy:         {4, 131, 133, 146},
}

func judge(err error) database.Verdict {
	if reply, ok := errors.AsType[hdb.DBError](err); ok {
		return database.VerdictOf(reply.Code(), verdicts)
	}
	return database.NoReply
}
