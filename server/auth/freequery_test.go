package auth_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/connector"
)

func TestOnlyEditorsMayRunFreeQueries(t *testing.T) {
	t.Parallel()
	for role, allowed := range map[auth.Role]bool{auth.Viewer: false, auth.Operator: false, auth.Editor: true, auth.Admin: true} {
		require.Equal(t, allowed, connector.CheckFreeQuery(auth.With(t.Context(), auth.Principal{Access: api.Access{Role: role}})) == nil, role)
	}
}
