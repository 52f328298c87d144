package oracledb

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/source/database"
	"github.com/spile-hq/spile/server/source/database/databasetest"
)

func TestStatementAndValues(t *testing.T) {
	t.Parallel()
	query := databasetest.Query("SELECT q'[';)]' FROM t")
	query.Where, query.Limit = `A > 1 and B == 12300`, 5
	sent, row := databasetest.Rehearse(t, dialect, query, []database.Column{
		mapType("NUMBER", 0, 38, 0xFF), mapType("NUMBER", 0, 3, 0xFE), mapType("DATE", 0, 0, 0), mapType("TimeStampTZ_DTY", 0, 0, 0),
	}, "1.00000000000000000000000000000000000001", "12300", "-0044-03-15 00:00:00", "2026-03-29 02:30:00.123456700")
	require.Equal(t, `SELECT "A", "B", LTRIM(TO_CHAR("C", 'SYYYY-MM-DD HH24:MI:SS')), LTRIM(TO_CHAR(SYS_EXTRACT_UTC("D"), 'SYYYY-MM-DD HH24:MI:SS.FF9')) `+
		"FROM (SELECT q'[';)]' FROM t\n) q "+`WHERE "A" > TO_NUMBER(:1) AND "B" = TO_NUMBER(:2) FETCH FIRST 5 ROWS ONLY | 1 | 12300`, sent)
	require.Equal(t, []string{"1.00000000000000000000000000000000000001", "12300", memorytest.Bad + "-0044-03-15 00:00:00", "2026-03-29T02:30:00.1234567Z"}, row)
	require.True(t, mapType("XMLType", 0, 0, 0).Unreadable)
}
