// Package mysqldb reads MySQL and MariaDB.
package mysqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-sql-driver/mysql"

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
	Name: "mysql", Title: "MySQL or MariaDB", Schemes: []string{"mysql", "mariadb"}, Example: "mysql://reader@shop.example:3306/shop",
	Port: 3306, Path: "a database", Dialect: dialect, Connector: connectorOf, Begin: begin, Column: columnOf, Judge: judge,
}

var dialect = &database.Dialect{
	Syntax: database.Syntax{
		Quoted:      regexp.MustCompile(`(?s)^(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|` + "`[^`]*`" + `|['"` + "`].*)"),
		LineComment: regexp.MustCompile(`^(?:#|--(?:[\x01- \x7f]|$))`),
	},
	Quote: database.QuoteWith("`", "`"), Placeholder: database.QuestionMark, Limit: "LIMIT %d", OneSchema: true,
	Tables: `SELECT TABLE_SCHEMA, TABLE_NAME, IF(TABLE_TYPE = 'VIEW', 'View', 'Table'), IF(TABLE_TYPE = 'VIEW', '', TABLE_COMMENT), 1
		FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE() AND TABLE_TYPE <> 'SEQUENCE'`,
	NameColumn: "CONVERT(TABLE_NAME USING utf8mb4)",
	Details: database.DetailsBy(`SELECT COLUMN_NAME, COLUMN_COMMENT, COLUMN_KEY = 'PRI', IF(DATA_TYPE IN ('char', 'varchar'), CHARACTER_MAXIMUM_LENGTH, 0)
		FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?`),
	Now:      "SELECT UTC_TIMESTAMP(6)",
	Identity: "SELECT DATABASE(), CONCAT(@@hostname, ':', @@port)",
}

// connectorOf leaves AllowAllFiles off and registers no file, so a server that asks for one gets none.
func connectorOf(e database.Endpoint) (driver.Connector, error) {
	config := mysql.NewConfig()
	config.Net, config.Addr, config.DialFunc, config.TLS = "tcp", e.Address(), e.Dialer.DialContext, e.TLS
	config.User, config.Passwd, config.DBName = e.User, e.Password, e.Path
	config.Logger, config.ConnectionAttributes = &mysql.NopLogger{}, "program_name:spile"
	// PAM and LDAP logons need the password itself.
	config.AllowCleartextPasswords = e.TLS != nil
	if err := config.Apply(mysql.TinyInt1IsBool(false)); err != nil {
		return nil, err
	}
	return mysql.NewConnector(config)
}

// settings outvote the server's, which could cut a result short, read quotes differently, or hang up on a slow destination.
const settings = `SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', sql_select_limit = 18446744073709551615, net_write_timeout = 86400`

func begin(ctx context.Context, s *database.DriverSession, _ connector.Options, _ bool) error {
	// Only the binary protocol carries every digit of a FLOAT.
	s.Prepare = true
	if err := s.Exec(ctx, settings, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY", "START TRANSACTION READ ONLY"); err != nil {
		return err
	}
	rows, err := database.Rows(ctx, s, "SELECT CONNECTION_ID(), CONCAT(@@hostname, ':', @@port)")
	if err != nil || len(rows) != 1 {
		return err
	}
	id, err := strconv.ParseUint(rows[0][0], 10, 64)
	s.Interrupt = func() { kill(s.Pool, id, rows[0][1]) }
	return err
}

// kill ends a session from a second one, since a server goes on working for a client that has hung up.
func kill(pool *sql.DB, id uint64, server string) {
	ctx, cancel := context.WithTimeout(context.Background(), database.Grace)
	defer cancel()
	conn, err := pool.Conn(ctx)
	if err != nil {
		return
	}
	defer conn.Close()
	// Behind a load balancer the same number may be a stranger's session on another server.
	var reached string
	if conn.QueryRowContext(ctx, "SELECT CONCAT(@@hostname, ':', @@port)").Scan(&reached) == nil && reached == server {
		_, _ = conn.ExecContext(ctx, "KILL "+strconv.FormatUint(id, 10))
	}
}

func columnOf(t *sql.ColumnType) database.Column {
	const whole, number = "CAST(? AS SIGNED)", "CAST(? AS DECIMAL(65,30))"
	precision, scale, _ := t.DecimalSize()
	var column database.Column
	switch name := t.DatabaseTypeName(); name {
	case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "UNSIGNED TINYINT", "UNSIGNED SMALLINT", "UNSIGNED MEDIUMINT":
		return database.Comparable(batch.Int32, whole)
	case "BIGINT", "UNSIGNED INT":
		return database.Comparable(batch.Int64, whole)
	case "UNSIGNED BIGINT":
		return database.Number(20, 0, "CAST(? AS DECIMAL(20,0))")
	case "BIT":
		column = database.Number(20, 0, "").Selecting("CAST({} AS UNSIGNED)")
		column.Operand = ""
	case "DECIMAL":
		if column = database.Number(precision, scale, number); column.Kind == batch.Decimal {
			column.Parameter = "CAST(? AS " + strings.ToUpper(column.String()) + ")"
		}
	case "FLOAT", "DOUBLE":
		return database.Plain(batch.Float64)
	case "YEAR":
		return database.Plain(batch.Int32)
	case "DATE":
		column = database.Comparable(batch.Date, "CAST(? AS DATE)")
		column.Unset = "{} = '0000-00-00'"
	case "DATETIME", "TIMESTAMP":
		column = database.WallClock("CAST(? AS DATETIME(6))")
		column.Zoneless, column.Unset = name == "DATETIME", "{} = '0000-00-00 00:00:00'"
	case "TIME":
		return database.TimeOfDay(scale)
	case "CHAR", "VARCHAR", "TINYTEXT", "TEXT", "MEDIUMTEXT", "LONGTEXT", "ENUM", "SET":
		column = database.Characters(0)
		column.Operand, column.Parameter = "CAST(CONVERT({} USING utf8mb4) AS BINARY)", "CAST(? AS BINARY)"
	case "JSON", "NULL":
		return database.Plain(batch.Text)
	case "BINARY", "VARBINARY", "TINYBLOB", "BLOB", "MEDIUMBLOB", "LONGBLOB":
		return database.Plain(batch.Bytes)
	default:
		return database.Unreadable()
	}
	return column
}

var verdicts = map[database.Verdict][]int{
	database.RefusedLogon:    {1045, 1130, 1698, 1820, 1862, 3118, 3955, 4151},
	database.UnknownDatabase: {1044, 1049},
	database.LacksRight:      {1142, 1143, 1227, 1370},
	database.BadQuery:        {1052, 1054, 1060, 1064, 1146, 1305, 1792},
	database.BadValue:        {1292, 1366, 1411, 1690, 3141},
	database.Busy:            {1040, 1053, 1203, 1205, 1213, 1226, 1412, 1927},
}

func judge(err error) database.Verdict {
	if reply, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return database.VerdictOf(int(reply.Number), verdicts)
	}
	if errors.Is(err, mysql.ErrCleartextPassword) || errors.Is(err, mysql.ErrOldPassword) || errors.Is(err, mysql.ErrUnknownPlugin) {
		return database.RefusedLogon
	}
	return database.NoReply
}
