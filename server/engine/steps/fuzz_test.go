package steps_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/engine/steps"
)

func FuzzAFaultNamesItsStep(f *testing.F) {
	f.Add("NET = items[0].net as decimal(15,2)")
	f.Add("AMOUNT desc")
	f.Add(`A = ["b`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, step := range []api.Step{{Flatten: &api.FlattenStep{Column: "BODY", Into: []string{text}}}, {Sort: []string{text}}, {Compute: text}} {
			if err := steps.Check([]api.Step{step}); err != nil {
				require.ErrorAs(t, err, new(*steps.Error))
			}
		}
	})
}
