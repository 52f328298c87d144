package connector_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
)

func FuzzAnObjectMatchesItsOwnName(f *testing.F) {
	f.Add(" Table : /BIC/A(1) ")
	f.Add("file:a*.csv")
	f.Fuzz(func(t *testing.T, text string) {
		object, err := connector.ParseObject(text)
		if err != nil {
			return
		}
		again, err := connector.ParseObject(object.String())
		require.NoError(t, err)
		require.Equal(t, object, again)
		if pattern, err := connector.Pattern(object.Name); err == nil {
			require.True(t, pattern.MatchString(object.Name))
		}
	})
}
