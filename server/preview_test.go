package server_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/servertest"
)

func TestAPreviewIsOneCallOnceTheMetadataIsKnown(t *testing.T) {
	t.Parallel()
	s := servertest.Start(t, servertest.Options{})
	s.Indexed()
	for _, object := range []string{"table:T001", "table:ZBENCH", "dso:ZSALES"} {
		for range 2 {
			s.SAP.ResetCounters()
			preview, err := s.Client.Preview(t.Context(), api.PreviewRequest{Subject: subject(object)})
			require.NoError(t, err)
			require.NotEmpty(t, preview.Rows)
		}
		require.Equal(t, map[string]int{"RFC_READ_TABLE": 1}, s.SAP.Counters().Calls, object)
	}
}
