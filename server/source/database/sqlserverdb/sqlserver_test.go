package sqlserverdb

import (
	"database/sql"
	"testing"

	mssql "github.com/microsoft/go-mssqldb"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/source/database"
	"github.com/spile-hq/spile/server/source/database/databasetest"
)

func TestStatementAndValues(t *testing.T) {
	t.Parallel()
	query := databasetest.Query("SELECT * FROM [a]];)]")
	query.Where, query.Limit = `A > 1.5 and B >= "2026-01-01"`, 5
	sent, row := databasetest.Rehearse(t, dialect, query, []database.Column{
		mapType("MONEY", 0, 0, 0, false), mapType("DATETIME", 0, 0, 0, false), mapType("CHAR", 4, 0, 0, false), mapType("DATE", 0, 0, 0, false),
	}, "922337203685477.5807", "2026-01-01 10:00:00.003", "ab  ", "0000-00-00")
	require.Equal(t, "SELECT TOP (5) [A], CAST([B] AS datetime2(3)), CAST([C] AS nvarchar(max)), [D] FROM (SELECT * FROM [a]];)]\n) q "+
		"WHERE [A] > CAST(@p1 AS decimal(19,4)) AND CAST([B] AS datetime2(3)) >= CAST(@p2 AS datetime2) | 1.5000 | 2026-01-01 00:00:00.000000", sent)
	require.Equal(t, []string{"922337203685477.5807", "2026-01-01T10:00:00.003Z", "ab", memorytest.Bad + "0000-00-00"}, row)
	require.True(t, mapType("SQL_VARIANT", 0, 0, 0, false).Unreadable)
}

func TestAReadNeedsASnapshotOrLeaveToLock(t *testing.T) {
	t.Parallel()
	_, err := isolationOf([][]string{{"0", "0"}}, false)
	require.ErrorContains(t, err, "keeps no snapshots")
	for want, state := range map[sql.IsolationLevel][]string{sql.LevelSnapshot: {"1", "0"}, sql.LevelReadCommitted: {"0", "1"}, sql.LevelSerializable: {"3", "0"}} {
		level, err := isolationOf([][]string{state}, true)
		require.NoError(t, err)
		require.Equal(t, want, level)
	}
}

func TestAWrongDatabaseIsNoRefusedLogon(t *testing.T) {
	t.Parallel()
	require.Equal(t, database.RefusedLogon, judge(mssql.Error{Number: 18456}))
	require.Equal(t, database.UnknownDatabase, judge(mssql.Error{Number: 18456, All: []mssql.Error{{Number: 4060}, {Number: 18456}}}))
}
