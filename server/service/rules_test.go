package service_test

import (
	"context"
	"net/http"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/auth"
	"github.com/spile-hq/spile/server/service"
)

// statusOf calls an action with empty input on a service that has no store, so that one which
// does any work before it authorises panics.
func statusOf(ctx context.Context, t *testing.T, name string) int {
	t.Helper()
	action := reflect.ValueOf(new(service.Service)).MethodByName(name)
	inputs := []reflect.Value{reflect.ValueOf(ctx)}
	for i := 1; i < action.Type().NumIn(); i++ {
		inputs = append(inputs, reflect.Zero(action.Type().In(i)))
	}
	results := action.Call(inputs)
	err, _ := results[len(results)-1].Interface().(error)
	require.Error(t, err, name)
	return service.Problem(err).Status
}

func TestEveryActionAuthorisesFirst(t *testing.T) {
	t.Parallel()
	for method := range reflect.TypeFor[*service.Service]().Methods() {
		require.Equal(t, http.StatusUnauthorized, statusOf(t.Context(), t, method.Name), method.Name)
		require.Equal(t, http.StatusForbidden, statusOf(auth.With(t.Context(), auth.Principal{}), t, method.Name), method.Name)
	}
}

func TestRolesStopShortOfTheNext(t *testing.T) {
	t.Parallel()
	for role, refused := range map[auth.Role][]string{
		auth.Viewer:   {"Preview", "ReviewMapping", "Rejection", "DownloadRejected", "DiscardRejected", "Download", "RunLog", "EndOfRunLog", "StartRun", "CancelRun"},
		auth.Operator: {"SavePipeline", "DeletePipeline", "Extract", "Upload", "Apply"},
		auth.Editor:   {"SaveConnection", "TrySettings", "DeleteConnection", "CreateToken", "RevokeToken"},
	} {
		for _, name := range refused {
			require.Equal(t, http.StatusForbidden, statusOf(auth.With(t.Context(), auth.Principal{Access: api.Access{Role: role}}), t, name), name)
		}
	}
}
