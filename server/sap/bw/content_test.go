package bw_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sap/bw"
)

func TestTableNames(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{"ZTDSO": "/BIC/AZTDSO00", "0FIGL_O10": "/BI0/AFIGL_O1000", "/CPMB/X": ""} {
		if got, ok := (bw.DSO{Name: name}).TableName("00"); want == "" {
			require.False(t, ok)
		} else {
			require.Equal(t, want, got)
		}
	}
}
