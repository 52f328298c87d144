// Package oracledb reads Oracle Database.
package oracledb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"

	ora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/network"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/database"
)

// The kind of connection that reaches one service, and its sources.
var (
	System  = definition.System()
	Tables  = database.Tables(System.Name, database.Of)
	Queries = database.Queries(System.Name, database.Of)
)

var definition = &database.Driver{
	Name: "oracle", Title: "Oracle", Schemes: []string{"oracle"}, Example: "oracle://READER@core.example:2484/CORE",
	Port: 1521, Path: "a service", Options: []connector.Option{database.RedirectOption},
	Dialect: dialect, Connector: connectorOf, Begin: begin, Column: columnOf, Judge: judge,
}

var dialect = &database.Dialect{
	// q'[...]' may have any delimiter. One that is not listed here hides the rest, and Oracle itself takes no second statement.
	Syntax: database.Syntax{Quoted: regexp.MustCompile(
		`(?is)^n?q'(?:\[.*?\]'|\{.*?\}'|\(.*?\)'|<.*?>'|!.*?!'|#.*?#'|\|.*?\|'|~.*?~'|.*)`)},
	Quote:       database.QuoteWith(`"`, `"`),
	Placeholder: func(n int) string { return ":" + strconv.Itoa(n) },
	Limit:       "FETCH FIRST %d ROWS ONLY", NullsFirst: " NULLS FIRST", UpperCase: true,
	Tables: `SELECT o.owner, o.object_name, INITCAP(o.object_type), c.comments, CASE WHEN o.owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA') THEN 1 ELSE 0 END
		FROM all_objects o LEFT JOIN all_tab_comments c ON c.owner = o.owner AND c.table_name = o.object_name
		WHERE o.object_type IN ('TABLE', 'VIEW') AND o.object_name NOT LIKE 'BIN$%'
		AND o.owner IN (SELECT username FROM all_users WHERE oracle_maintained = 'N')`,
	NameColumn: "o.object_name",
	Details: database.DetailsBy(`SELECT c.column_name, c.comments, (
			SELECT COUNT(*) FROM all_constraints p JOIN all_cons_columns k ON k.owner = p.owner AND k.constraint_name = p.constraint_name
			WHERE p.constraint_type = 'P' AND p.owner = c.owner AND p.table_name = c.table_name AND k.column_name = c.column_name), 0
		FROM all_col_comments c WHERE c.owner = :1 AND c.table_name = :2`),
	Now:      "SELECT TO_CHAR(SYS_EXTRACT_UTC(SYSTIMESTAMP), 'YYYY-MM-DD HH24:MI:SS') FROM dual",
	Identity: "SELECT SYS_CONTEXT('USERENV', 'CON_NAME'), SYS_CONTEXT('USERENV', 'SERVER_HOST') || ' ' || SYS_CONTEXT('USERENV', 'INSTANCE_NAME') FROM dual",
}

func connectorOf(e database.Endpoint) (driver.Connector, error) {
	settings := url.Values{"PREFETCH_ROWS": {"500"}, "PROGRAM": {"spile"}, "SSL": {strconv.FormatBool(e.TLS != nil)}}
	address := url.URL{Scheme: "oracle", User: url.UserPassword(e.User, e.Password), Host: e.Address(), Path: "/" + e.Path, RawQuery: settings.Encode()}
	if _, err := ora.ParseConfig(address.String()); err != nil {
		return nil, err
	}
	target := ora.NewConnector(address.String()).(*ora.OracleConnector)
	target.Dialer(e.Dialer)
	target.WithTLSConfig(e.TLS)
	return target, nil
}

func begin(ctx context.Context, s *database.DriverSession, _ connector.Options, _ bool) error {
	if err := s.Exec(ctx, `ALTER SESSION SET TIME_ZONE = '+00:00'`, `ALTER SESSION SET NLS_NUMERIC_CHARACTERS = '.,' NLS_CALENDAR = 'GREGORIAN'`); err != nil {
		return err
	}
	// The driver's own transaction only turns autocommit off.
	if err := s.Begin(ctx, sql.TxOptions{}); err != nil {
		return err
	}
	return s.Exec(ctx, "SET TRANSACTION READ ONLY")
}

func columnOf(t *sql.ColumnType) database.Column {
	precision, scale, _ := t.DecimalSize()
	length, _ := t.Length()
	return mapType(t.DatabaseTypeName(), length, precision, scale)
}

// mapType has the server write dates, since the driver would place them in the server's zone and
// so move those in the hour that summer time skips. S marks years before 1, which are bad values.
func mapType(name string, length, precision, scale int64) database.Column {
	const (
		parameter = "TO_TIMESTAMP(?, 'YYYY-MM-DD HH24:MI:SS.FF6')"
		written   = "LTRIM(TO_CHAR(%s, 'SYYYY-MM-DD HH24:MI:SS%s'))"
		// anyScale is the driver's mark for NUMBER without a size, and FLOAT.
		anyScale = 0xFF
	)
	var column database.Column
	switch name {
	case ora.NUMBER.String():
		if scale == anyScale {
			return database.Comparable(batch.DecimalText, "TO_NUMBER(?)")
		}
		if precision == 0 {
			precision = batch.MaxPrecision
		}
		// The driver keeps a negative scale in an unsigned byte.
		return database.Number(precision, int64(int8(scale)), "TO_NUMBER(?)")
	case ora.IBFloat.String(), ora.IBDouble.String():
		column = database.Plain(batch.Float64)
	case ora.NCHAR.String():
		// The protocol's name for VARCHAR2 and NVARCHAR2.
		column = database.Characters(length)
		column.SourceType = "VARCHAR2"
	case ora.CHAR.String():
		// A bound value would not equal the padded one.
		column = database.Characters(length)
		column.Padded, column.Collated = true, false
	case ora.OCIClobLocator.String(), ora.LongVarChar.String(), ora.LONG.String(), ora.ROWID.String(), ora.UROWID.String():
		column = database.Plain(batch.Text)
	case ora.IntervalDS_DTY.String(), ora.IntervalYM_DTY.String():
		column = database.Plain(batch.Text).Selecting("TO_CHAR({})")
	case ora.RAW.String(), ora.LongRaw.String(), ora.OCIBlobLocator.String():
		column = database.Plain(batch.Bytes)
	case ora.DATE.String():
		column = database.WallClock(parameter).Selecting(fmt.Sprintf(written, "{}", ""))
	case ora.TIMESTAMP.String(), ora.TimeStampDTY.String():
		column = database.WallClock(parameter).Selecting(fmt.Sprintf(written, "{}", ".FF9"))
		column.SourceType = "TIMESTAMP"
	case ora.TIMESTAMPTZ.String(), ora.TimeStampTZ_DTY.String(), ora.TimeStampeLTZ.String(), ora.TimeStampLTZ_DTY.String():
		column = database.Comparable(batch.Timestamp, "FROM_TZ("+parameter+", '+00:00')").Selecting(fmt.Sprintf(written, "SYS_EXTRACT_UTC({})", ".FF9"))
		column.SourceType = "TIMESTAMP WITH TIME ZONE"
	default:
		column = database.Unreadable()
	}
	return column
}

var verdicts = map[database.Verdict][]int{
	database.RefusedLogon:    {1005, 1017, 1045, 28000, 28001},
	database.UnknownDatabase: {12505, 12514},
	database.LacksRight:      {1031, 41900},
	database.BadQuery:        {900, 904, 907, 918, 923, 933, 936, 942, 1008, 1456, 14551},
	database.BadValue:        {1476, 1722, 1841, 1843, 1858, 1861},
	database.Busy:            {18, 20, 54, 1033, 1034, 1089, 1466, 1555, 3113, 3114, 3135, 12516, 12519, 12520, 12528, 12564},
}

func judge(err error) database.Verdict {
	if reply, ok := errors.AsType[*network.OracleError](err); ok {
		return database.VerdictOf(reply.ErrCode, verdicts)
	}
	return database.NoReply
}
