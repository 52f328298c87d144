package main

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/manual"
)

// The other blocks are run, by server/interop/manual.
func TestCommandsThatTheManualCannotRunParse(t *testing.T) {
	t.Parallel()
	lines := 0
	for _, page := range manual.Pages(t, "../..") {
		for _, block := range page.Blocks {
			for line := range strings.Lines(strings.ReplaceAll(block.Code, "\\\n", "")) {
				if block.Needs == "" || !strings.HasPrefix(line, "spile ") {
					continue
				}
				// The shell splits the words, and finds no program to run.
				shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", `spile() { printf '%s\0' "$@"; }; `+line)
				shell.Dir, shell.Env = t.TempDir(), []string{"PATH=" + t.TempDir()}
				words, err := shell.Output()
				require.NoError(t, err, "%s: %s", page.Path, line)
				_, err = kong.Must(new(commands)).Parse(strings.Split(strings.TrimSuffix(string(words), "\x00"), "\x00"))
				assert.NoError(t, err, "%s: %s", page.Path, line)
				lines++
			}
		}
	}
	require.NotZero(t, lines)
}
