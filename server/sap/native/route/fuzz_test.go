package route_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/sap/native/route"
)

func FuzzARouteIsWrittenAsItIsRead(f *testing.F) {
	f.Add("/H/router.example/S/3299/H/")
	f.Add("/H/a/W/secret/H/b/S/1")
	f.Fuzz(func(t *testing.T, text string) {
		if parsed, err := route.Parse(text); err == nil && !parsed.HasPassword() {
			again, err := route.Parse(parsed.String())
			require.NoError(t, err)
			require.Equal(t, parsed.String(), again.String())
		}
	})
}
