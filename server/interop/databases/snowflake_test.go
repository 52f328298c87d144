//go:build interop

package databases_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/snowflake/fakesnow"
	"github.com/spile-hq/spile/server/source/database/databasetest"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

func startSnowflake(t *testing.T) databasetest.Server {
	t.Parallel()
	account := fakesnow.New(t)
	return databasetest.Server{Registry: registry, URL: account.URL, Password: fakesnow.Password, Exec: account.Exec}
}

func TestSnowflakeSuite(t *testing.T) {
	startSnowflake(t).Run(t, databasetest.Names{Upper: true, Stamp: "timestamp_ntz", HourAgo: "CURRENT_TIMESTAMP - INTERVAL '1 hour'"})
}

func TestSnowflakeTypes(t *testing.T) {
	server := startSnowflake(t)
	server.RequireValues(t, [][3]string{
		{"'-999999999999999999999999999999999999.99'::number(38,2)", "decimal(38,2)", "-999999999999999999999999999999999999.99"},
		{"'NaN'::float", "float64", "NaN"},
		{"true", "bool", "true"},
		{"'9999-12-31'::date", "date", "9999-12-31"},
		{"'10:11:12.5'::time", "text", "10:11:12.5"},
		{"'2026-03-29 02:30:00.000001+02:00'::timestamp_tz", "timestamp", "2026-03-29T00:30:00.000001Z"},
		{"x'00FF'::binary", "bytes", "00FF"},
		{`parse_json('{"a":1}')`, "text", `{"a":1}`},
	})
	server.RequireRefusal(t)
}

func TestSnowflakeTablesHaveTheConnectionsPrefix(t *testing.T) {
	server := startSnowflake(t)
	server.Exec("CREATE TABLE SAP_T AS SELECT 'ours' W")
	server.Exec("CREATE TABLE T AS SELECT 'theirs' W")
	server.URL += "?table_prefix=SAP_"
	result, err := sourcetest.Read(t.Context(), server.Open(t), sourcetest.Query{Object: "table:t"})
	require.NoError(t, err)
	require.Equal(t, [][]string{{"ours"}}, result.Rows)
}
