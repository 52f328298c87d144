// Package sqlserverdb reads Microsoft SQL Server.
package sqlserverdb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	mssql "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/source/database"
)

// The kind of connection that reaches one database, and its sources.
var (
	System  = definition.System()
	Tables  = database.Tables(System.Name, database.Of)
	Queries = database.Queries(System.Name, database.Of)
)

var definition = &database.Driver{
	Name: "sqlserver", Title: "SQL Server", Schemes: []string{"sqlserver"}, Example: "sqlserver://reader@erp.example:1433/Sales",
	Port: 1433, Path: "a database",
	Options: []connector.Option{
		{Name: "lock_rows", Label: "Lock rows", Type: connector.BoolOption, Default: "false", Advanced: true,
			Help: "In a database without snapshots, keeps writers waiting until a read has ended. Without it such a read is refused."},
		database.RedirectOption,
	},
	Dialect: dialect, Connector: connectorOf, Begin: begin, Column: columnOf, Judge: judge,
}

var dialect = &database.Dialect{
	Syntax:      database.Syntax{Quoted: regexp.MustCompile(`^\[(?:[^\]]|\]\])*(?:\]|$)`), NestedComments: true},
	Quote:       database.QuoteWith("[", "]"),
	Placeholder: func(n int) string { return "@p" + strconv.Itoa(n) },
	Top:         "TOP (%d)",
	Tables: `SELECT s.name, o.name, CASE o.type WHEN 'V' THEN 'View' ELSE 'Table' END, CAST(p.value AS nvarchar(4000)),
		CASE WHEN s.name = SCHEMA_NAME() THEN 1 ELSE 0 END
		FROM sys.objects o JOIN sys.schemas s ON s.schema_id = o.schema_id
		LEFT JOIN sys.extended_properties p ON p.class = 1 AND p.major_id = o.object_id AND p.minor_id = 0 AND p.name = 'MS_Description'
		WHERE o.type IN ('U', 'V') AND o.is_ms_shipped = 0`,
	NameColumn: "o.name",
	Details: database.DetailsBy(`SELECT c.name, CAST(p.value AS nvarchar(4000)), CASE WHEN k.column_id IS NULL THEN 0 ELSE 1 END, 0
		FROM sys.columns c
		LEFT JOIN sys.extended_properties p ON p.class = 1 AND p.major_id = c.object_id AND p.minor_id = c.column_id AND p.name = 'MS_Description'
		LEFT JOIN sys.indexes i ON i.object_id = c.object_id AND i.is_primary_key = 1
		LEFT JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.column_id = c.column_id AND k.key_ordinal > 0
		WHERE c.object_id = OBJECT_ID(QUOTENAME(@p1) + '.' + QUOTENAME(@p2))`),
	Now:      "SELECT SYSUTCDATETIME()",
	Identity: "SELECT DB_NAME(), CAST(SERVERPROPERTY('ServerName') AS nvarchar(128))",
}

func connectorOf(e database.Endpoint) (driver.Connector, error) {
	config, err := msdsn.Parse("sqlserver://" + e.Address() + "?encrypt=disable&protocol=tcp&disableretry=true")
	if err != nil {
		return nil, err
	}
	config.User, config.Password, config.Database, config.AppName = e.User, e.Password, e.Path, "spile"
	if e.TLS != nil {
		config.Encryption, config.TLSConfig, config.TrustServerCertificate = msdsn.EncryptionRequired, e.TLS, false
	}
	target := mssql.NewConnectorConfig(config)
	target.Dialer = e.Dialer
	return target, nil
}

func begin(ctx context.Context, s *database.DriverSession, options connector.Options, snapshot bool) error {
	if err := s.Exec(ctx, "SET ROWCOUNT 0; SET TEXTSIZE 2147483647; SET QUOTED_IDENTIFIER ON; SET DEADLOCK_PRIORITY LOW"); err != nil {
		return err
	}
	level := sql.LevelReadCommitted
	if snapshot {
		rows, err := database.Rows(ctx, s, `SELECT snapshot_isolation_state, CAST(is_read_committed_snapshot_on AS int) FROM sys.databases WHERE name = DB_NAME()`)
		if err != nil {
			return err
		}
		if level, err = isolationOf(rows, options.Bool("lock_rows")); err != nil {
			return err
		}
	}
	return s.Begin(ctx, sql.TxOptions{Isolation: level})
}

// isolationOf refuses plain READ COMMITTED, under which a scan can miss a row that moves, or see it twice.
func isolationOf(states [][]string, mayLock bool) (sql.IsolationLevel, error) {
	switch {
	case len(states) == 1 && states[0][1] == "1":
		return sql.LevelReadCommitted, nil
	case len(states) == 1 && states[0][0] == "1":
		return sql.LevelSnapshot, nil
	case mayLock:
		return sql.LevelSerializable, nil
	}
	return 0, &connector.Error{
		Origin: connector.InSettings, Err: errors.New("the database keeps no snapshots, so a read could miss rows that change meanwhile, or see them twice"),
		Advice: "Run: ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON. Or add lock_rows=true to the connection, which keeps writers waiting during a read.",
	}
}

func columnOf(t *sql.ColumnType) database.Column {
	precision, scale, sized := t.DecimalSize()
	length, _ := t.Length()
	return mapType(t.DatabaseTypeName(), length, precision, scale, sized)
}

func mapType(name string, length, precision, scale int64, sized bool) database.Column {
	const longestShort = 8000
	if length > longestShort {
		length = 0
	}
	var column database.Column
	switch name {
	case "BIT":
		return database.Comparable(batch.Bool, "CAST(? AS bit)")
	case "TINYINT", "SMALLINT", "INT":
		return database.Comparable(batch.Int32, "CAST(? AS int)")
	case "BIGINT":
		return database.Comparable(batch.Int64, "CAST(? AS bigint)")
	case "DECIMAL":
		return database.Number(precision, scale, fmt.Sprintf("CAST(? AS decimal(%d,%d))", precision, scale))
	case "MONEY", "SMALLMONEY":
		return database.Number(19, 4, "CAST(? AS decimal(19,4))")
	case "REAL", "FLOAT":
		return database.Plain(batch.Float64)
	case "DATE":
		return database.Comparable(batch.Date, "CAST(? AS date)")
	case "TIME":
		if !sized {
			return database.Plain(batch.Text)
		}
		return database.TimeOfDay(scale)
	case "DATETIME":
		// It counts 300ths of a second, which are read as milliseconds but would be compared as they are.
		column = database.WallClock("CAST(? AS datetime2)").Selecting("CAST({} AS datetime2(3))")
		column.Operand = column.Select
	case "DATETIME2", "SMALLDATETIME":
		return database.WallClock("CAST(? AS datetime2)")
	case "DATETIMEOFFSET":
		return database.Comparable(batch.Timestamp, "CAST(? AS datetimeoffset)")
	case "CHAR", "VARCHAR":
		// The server knows every code page, and the driver only some.
		column = database.Characters(length).Selecting("CAST({} AS nvarchar(max))")
	case "NCHAR", "NVARCHAR":
		column = database.Characters(length)
	case "TEXT", "NTEXT", "XML":
		return database.Plain(batch.Text).Selecting("CAST({} AS nvarchar(max))")
	case "UNIQUEIDENTIFIER":
		return database.Plain(batch.Text).Selecting("LOWER(CAST({} AS nchar(36)))")
	case "BINARY", "VARBINARY", "IMAGE":
		return database.Plain(batch.Bytes)
	default:
		return database.Unreadable()
	}
	column.Padded = name == "CHAR" || name == "NCHAR"
	return column
}

var verdicts = map[database.Verdict][]int{
	database.RefusedLogon:    {18452, 18456, 18470, 18486, 18487, 18488},
	database.UnknownDatabase: {4060, 4063},
	database.LacksRight:      {229, 230, 916},
	database.BadQuery:        {102, 105, 156, 207, 208, 209, 1033, 4104, 8155, 8156},
	database.BadValue:        {220, 232, 241, 242, 245, 248, 8114, 8115, 8134},
	database.Busy:            {1205, 1222, 3961, 6005, 10928, 10929, 40197, 40501, 40613},
}

// judge goes by the first message it knows: a database that cannot be opened is followed by "login failed".
func judge(err error) database.Verdict {
	reply, ok := errors.AsType[mssql.Error](err)
	if !ok {
		return database.NoReply
	}
	for _, message := range reply.All {
		if verdict := database.VerdictOf(int(message.Number), verdicts); verdict != database.Failed {
			return verdict
		}
	}
	return database.VerdictOf(int(reply.Number), verdicts)
}
