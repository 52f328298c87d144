package record_test

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/server/sap/native/record"
)

func TestAProgramIDSurvivesAnyHostName(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		hello := record.Hello{Host: rapid.StringN(0, 200, -1).Draw(t, "host"), Program: rapid.StringMatching(`[!-)+-~]{1,64}`).Draw(t, "id")}
		id, err := record.ProgramID(hello.Registration())
		require.NoError(t, err)
		require.Equal(t, hello.Program, id)
		require.False(t, record.NamesConversation(hello.Registering()))
	})
}
