//go:build bench

package contest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

// WriteJob returns the path of what a Python peer is told: a table's columns (all, if nil), TCURX,
// and the files of the replies that hold the rows, which are XML or JSON.
func WriteJob(t *testing.T, sap *sandboxtest.Sandbox, table string, columns, pages []string, isJSON bool) string {
	type field struct {
		Name     string `json:"name"`
		Kind     string `json:"kind"`
		Length   int    `json:"length"`
		Decimals int    `json:"decimals"`
		Currency string `json:"currency"`
		Key      bool   `json:"key"`
	}
	job := struct {
		Fields []field        `json:"fields"`
		TCURX  map[string]int `json:"tcurx"`
		Pages  []string       `json:"pages"`
		JSON   bool           `json:"json"`
	}{TCURX: map[string]int{}, Pages: pages, JSON: isJSON}
	for i, f := range sap.Table(table).Type.Fields {
		if columns != nil && !slices.Contains(columns, f.Name) {
			continue
		}
		described := field{Name: f.Name, Kind: string(f.Type.Kind), Length: f.Type.Length, Decimals: f.Type.Decimals, Key: i < sap.Table(table).KeyLen()}
		if f.Type.DataType == "CURR" {
			described.Currency = f.RefField
		}
		job.Fields = append(job.Fields, described)
	}
	for _, row := range sap.Table("TCURX").Values() {
		decimals, err := strconv.Atoi(row[1])
		require.NoError(t, err)
		job.TCURX[row[0]] = decimals
	}
	text, err := json.Marshal(job)
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "job.json")
	require.NoError(t, os.WriteFile(path, text, 0o600))
	return path
}

// RequireSameRows fails unless Spile's Parquet file has so many rows, and the peer's the same ones.
func RequireSameRows(t *testing.T, job string, rows int, ours, theirs string) {
	t.Helper()
	compared := outside.Python(t, peerPath(t, "compare.py"), job, ours, theirs)
	require.Equal(t, fmt.Sprintln(rows, 0), string(compared), "rows, and rows that differ")
}
