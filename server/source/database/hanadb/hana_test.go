package hanadb

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/source/database"
	"github.com/spile-hq/spile/server/source/database/databasetest"
)

func TestStatementAndValues(t *testing.T) {
	t.Parallel()
	query := databasetest.Query("SELECT * FROM t")
	query.Where = `A < 1 and C is null`
	sent, row := databasetest.Rehearse(t, dialect, query, []database.Column{
		mapType("FIXED8", 0, 15, 2), mapType("DECIMAL", 0, 34, 32767), mapType("DAYDATE", 0, 0, 0),
	}, "-0.05", "1E+6000", "0000-00-00")
	require.Equal(t, `SELECT "A", "B", TO_NVARCHAR("C", 'YYYY-MM-DD') FROM (SELECT * FROM t`+"\n"+`) q WHERE "A" < TO_DECIMAL(CAST(? AS NVARCHAR(64)), 15, 2) `+
		`AND ("C" IS NULL OR "C" < TO_DATE('0001-01-01', 'YYYY-MM-DD')) | 1.00`, sent)
	require.Equal(t, []string{"-0.05", "1E+6000", memorytest.Null}, row)
	require.True(t, mapType("STGEOMETRY", 0, 0, 0).Unreadable)
}
