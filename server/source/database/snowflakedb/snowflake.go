// Package snowflakedb reads Snowflake, through the connections of its destination.
package snowflakedb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/snowflakedb/gosnowflake/v2"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/snowflake"
	"github.com/spile-hq/spile/server/source/database"
)

// The sources of a snowflake.System.
var (
	Tables  = database.Tables(snowflake.System.Name, open)
	Queries = database.Queries(snowflake.System.Name, open)
)

var quote = database.QuoteWith(`"`, `"`)

var dialect = &database.Dialect{
	Syntax: database.Syntax{
		Quoted:      regexp.MustCompile(`(?s)^(?:'(?:[^'\\]|\\.)*'|\$\$.*?\$\$|(?:'|\$\$).*)`),
		LineComment: regexp.MustCompile(`^(?:--|//)`),
	},
	Quote: quote, Placeholder: database.QuestionMark, Limit: "LIMIT %d", NullsFirst: " NULLS FIRST", UpperCase: true, OneSchema: true,
	Tables: `SELECT TABLE_SCHEMA, TABLE_NAME, CLASS, "COMMENT", 1 FROM (
			SELECT TABLE_SCHEMA, TABLE_NAME, CASE WHEN TABLE_TYPE LIKE '%VIEW' THEN 'View' ELSE 'Table' END AS CLASS, "COMMENT" FROM INFORMATION_SCHEMA.TABLES
			UNION SELECT TABLE_SCHEMA, TABLE_NAME, 'View', "COMMENT" FROM INFORMATION_SCHEMA.VIEWS) o
		WHERE TABLE_SCHEMA = CURRENT_SCHEMA()`,
	NameColumn: "TABLE_NAME", Details: details, Now: "SELECT CURRENT_TIMESTAMP",
	Identity: "SELECT CURRENT_DATABASE() || '.' || CURRENT_SCHEMA(), CURRENT_ORGANIZATION_NAME() || '-' || CURRENT_ACCOUNT_NAME()",
}

var columnDetails = database.DetailsBy(`SELECT COLUMN_NAME, "COMMENT", 0, CASE WHEN CHARACTER_MAXIMUM_LENGTH < 16777216 THEN CHARACTER_MAXIMUM_LENGTH END
	FROM INFORMATION_SCHEMA.COLUMNS WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?`)

// details asks for the key apart, since the information schema does not have its columns.
func details(ctx context.Context, s database.Session, table database.Table) ([]database.Detail, error) {
	const columnName = 4
	all, err := columnDetails(ctx, s, table)
	if err != nil || table.IsView() {
		return all, err
	}
	keys, err := database.Rows(ctx, s, "SHOW PRIMARY KEYS IN TABLE "+quote(table.Schema)+"."+quote(table.Name))
	for _, key := range keys {
		for i := range all {
			all[i].Key = all[i].Key || len(key) > columnName && key[columnName] == all[i].Column
		}
	}
	return all, err
}

func open(system connector.System) database.Database {
	reader := snowflake.NewReader(system)
	explain := func(err error) error {
		reply, ok := errors.AsType[*gosnowflake.SnowflakeError](err)
		if !ok {
			return connector.BlameSource(reader.Explain(err))
		}
		e := connector.Explain(connector.BlameSource(reader.Explain(err)), connector.InSource)
		if strings.HasPrefix(reply.SQLState, "22") || strings.HasPrefix(reply.SQLState, "42") {
			// The destination's advice is about writing.
			e.Advice = ""
		}
		return e
	}
	return database.Database{Dialect: dialect, Address: reader.Address(), Prefix: reader.Prefix(), Connect: func(ctx context.Context, _ bool) (database.Session, error) {
		pool, conn, err := reader.Connect(ctx, map[string]*string{
			"multi_statement_count": new("1"), "date_input_format": new("AUTO"),
			// The driver holds this many chunks of so many megabytes ahead.
			"client_prefetch_threads": new("2"), "client_result_chunk_size": new("48"),
		})
		if err != nil {
			return nil, connector.BlameSource(err)
		}
		return &database.DriverSession{Pool: pool, Conn: conn, Column: columnOf, Explain: explain}, nil
	}}
}

func columnOf(t *sql.ColumnType) database.Column {
	// The driver would scale a decimal in a big.Float.
	const asText = "CAST({} AS VARCHAR)"
	precision, scale, _ := t.DecimalSize()
	switch t.DatabaseTypeName() {
	case "FIXED":
		column := database.Number(precision, scale, fmt.Sprintf("CAST(? AS NUMBER(%d,%d))", precision, scale)).Selecting(asText)
		column.SourceType = fmt.Sprintf("NUMBER(%d,%d)", precision, scale)
		return column
	case "DECFLOAT":
		return database.Plain(batch.DecimalText).Selecting(asText)
	case "REAL":
		return database.Plain(batch.Float64)
	case "BOOLEAN":
		return database.Comparable(batch.Bool, "CAST(? AS BOOLEAN)")
	case "TEXT":
		return database.Characters(0)
	case "VARIANT", "OBJECT", "ARRAY", "MAP":
		return database.Plain(batch.Text).Selecting("TO_JSON(CAST({} AS VARIANT))")
	case "BINARY":
		return database.Plain(batch.Bytes)
	case "DATE":
		return database.Comparable(batch.Date, "CAST(? AS DATE)")
	case "TIME":
		// The driver reports a time's decimals as its precision.
		return database.TimeOfDay(precision)
	case "TIMESTAMP_NTZ":
		return database.WallClock("CAST(? AS TIMESTAMP_NTZ)")
	case "TIMESTAMP_LTZ", "TIMESTAMP_TZ":
		return database.Comparable(batch.Timestamp, "CAST(? AS TIMESTAMP_TZ)")
	}
	return database.Unreadable()
}
