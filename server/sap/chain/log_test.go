package chain

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestVariablesAreFilledInAsABAPDoes(t *testing.T) {
	t.Parallel()
	for template, want := range map[string]string{
		"& of & in &": "a of &2 in c", "&3 before &1": "c before a", "R&&D &1": "R&D a", "&1&2&3&4&5&6&7&8": "a&2c", "& & & & & end": "a &2 c   end",
	} {
		require.Equal(t, want, fill(template, []string{"a", "&2", "c", ""}), template)
	}
}

func FuzzAVariableStaysText(f *testing.F) {
	f.Add("&1 && $1")
	f.Fuzz(func(t *testing.T, variable string) {
		require.Equal(t, strings.Repeat("<"+variable+">", 2), fill("<&1><&>", []string{variable}))
	})
}
