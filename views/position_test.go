package views

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
)

func TestAPositionIsListedByName(t *testing.T) {
	t.Parallel()
	cut := api.Property{Name: "…", Value: "The rest is not shown."}
	for position, want := range map[string][]api.Property{
		``:     nil,
		`"D1"`: {{Name: "Value", Value: "D1"}},
		`{"delta_link":"a\u0026b","none":null,"offsets":{"0":9007199254740993},"seen":[true]}`: {
			{Name: "Delta link", Value: "a&b"}, {Name: "Offsets 0", Value: "9007199254740993"}, {Name: "Seen 1", Value: "true"},
		},
		`{"a":1,"b":23…`:  {{Name: "A", Value: "1"}, cut},
		`{"a":1,"b":"23…`: {{Name: "A", Value: "1"}, cut},
	} {
		require.Equal(t, want, positionFacts(position), position)
	}
}
