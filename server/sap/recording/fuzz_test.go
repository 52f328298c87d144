package recording_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

func FuzzADamagedRecordingIsNamed(f *testing.F) {
	for _, seed := range []string{`{"output": {"LINES": [{"TYPE": "E"}], "LINES": []}}`, `{"output": {"LINES": [{`, "\ufeff[]"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		recorder, player, path := clients(t, func(*rfc.Request) (abap.Struct, error) { return abap.Struct{}, nil })
		request := &rfc.Request{Function: lines, Input: abap.Struct{"NAME": abap.Scalar("A")}}
		must(recorder.Call(t.Context(), request))
		require.NoError(t, os.WriteFile(must(filepath.Glob(filepath.Join(path, "*", "*.json")))[0], []byte(content), 0o600))
		if _, err := player.Call(t.Context(), request); err != nil && !strings.Contains(err.Error(), "is damaged") {
			require.ErrorAs(t, err, new(*rfc.Error), "only a recorded failure is no damage")
		}
	})
}
