// Package postgresdb reads PostgreSQL, through the connections of its destination.
package postgresdb

import (
	"regexp"
	"strconv"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/source/database"
)

// The sources of a postgres.System.
var (
	Tables  = database.Tables(postgres.System.Name, open)
	Queries = database.Queries(postgres.System.Name, open)
)

func open(system connector.System) database.Database {
	db := system.(*postgres.Database)
	return database.Database{Dialect: dialect, Address: db.Address(), Connect: server{db}.connect}
}

var dialect = &database.Dialect{
	Syntax:      database.Syntax{Quoted: regexp.MustCompile(`(?s)^[eE]'(?:[^'\\]|\\.?|'')*(?:'|$)`), Tagged: true, NestedComments: true},
	Quote:       database.QuoteWith(`"`, `"`),
	Placeholder: func(n int) string { return "$" + strconv.Itoa(n) },
	Limit:       "LIMIT %d", NullsFirst: " NULLS FIRST", ExactText: true,
	Tables: `SELECT nspname, relname,
		CASE relkind WHEN 'v' THEN 'View' WHEN 'm' THEN 'Materialized view' WHEN 'f' THEN 'Foreign table' ELSE 'Table' END,
		obj_description(c.oid, 'pg_class'), (nspname = current_schema())::int
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
		WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND NOT starts_with(nspname, 'pg_') AND nspname <> 'information_schema'
		AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT, INSERT')`,
	NameColumn: `relname::text COLLATE "default"`,
	Details: database.DetailsBy(`SELECT attname, col_description(c.oid, attnum), (attnum = ANY (conkey))::int, 0
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace JOIN pg_attribute ON attrelid = c.oid
		LEFT JOIN pg_constraint ON conrelid = c.oid AND contype = 'p'
		WHERE nspname = $1 AND relname = $2 AND attnum > 0 AND NOT attisdropped`),
	Now:      "SELECT now()",
	Identity: "SELECT current_database(), system_identifier FROM pg_control_system()",
}

// moneyOID is missing from pgtype.
const moneyOID = 790

// columnOf maps a type. inUTF8 means that the database's bytes are those that arrive.
func columnOf(oid uint32, modifier int32, inUTF8 bool) database.Column {
	// A modifier counts the four bytes of a value's header, and is -1 where none was declared.
	size := int64(modifier) - 4
	switch oid {
	case pgtype.BoolOID:
		return database.Comparable(batch.Bool, "?::bool")
	case pgtype.Int2OID, pgtype.Int4OID:
		return database.Comparable(batch.Int32, "?::int4")
	case pgtype.Int8OID:
		return database.Comparable(batch.Int64, "?::int8")
	case pgtype.Float4OID, pgtype.Float8OID:
		return database.Plain(batch.Float64)
	case pgtype.NumericOID:
		if size < 0 {
			return database.Comparable(batch.DecimalText, "?::numeric")
		}
		// The scale is a signed number of 11 bits.
		return database.Number(size>>16, (size&0x7ff^0x400)-0x400, "?::numeric")
	case moneyOID:
		return database.Plain(batch.DecimalText).Selecting("{}::numeric")
	case pgtype.DateOID:
		return database.Comparable(batch.Date, "?::date")
	case pgtype.TimeOID:
		return database.TimeOfDay(int64(modifier))
	case pgtype.TimestampOID:
		return database.WallClock("?::timestamp")
	case pgtype.TimestamptzOID:
		return database.Comparable(batch.Timestamp, "?::timestamptz")
	case pgtype.ByteaOID:
		column := database.Plain(batch.Bytes).Selecting("encode({}, 'hex')")
		column.Hex = true
		return column
	case pgtype.TextOID, pgtype.VarcharOID, pgtype.BPCharOID, pgtype.UUIDOID:
		column := database.Characters(max(size, 0))
		column.Padded, column.Collated = oid == pgtype.BPCharOID, oid != pgtype.UUIDOID
		if inUTF8 {
			column.Operand, column.Parameter = `{}::text COLLATE "C"`, "?::text"
		}
		return column
	}
	// Every type has a text from which PostgreSQL can make the same value again.
	return database.Plain(batch.Text)
}
