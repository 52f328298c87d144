//go:build interop

package manual_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/manual"
	"github.com/spile-hq/spile/server/interop/outside"
)

// patience leaves a busy machine the time to build the binary.
const patience = 10 * time.Minute

// TestCommandsRun starts the demo as the README says. It then runs the other blocks of each page in one
// shell, in an empty folder, with the variables that docs/README.md asks for.
func TestCommandsRun(t *testing.T) {
	outside.Program(t, "curl")
	outside.Program(t, "jq")
	pages := manual.Pages(t, root)
	readme := &pages[0]
	quickStart := readme.Blocks[0].Code
	readme.Blocks = readme.Blocks[1:]
	setup := startDemo(t, quickStart)
	for _, page := range pages {
		script := ""
		for _, block := range page.Blocks {
			if block.Language == "sh" && block.Needs == "" {
				script += block.Code
			}
		}
		if script == "" {
			continue
		}
		t.Run(strings.TrimPrefix(page.Path, "docs/"), func(t *testing.T) {
			output, err := shell(t, t.TempDir(), setup+script).CombinedOutput()
			require.NoError(t, err, "%s", output[max(0, len(output)-4000):])
		})
	}
}

// shell stops at the first command that fails. All that it started ends with the test.
func shell(t *testing.T, dir, script string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, outside.Program(t, "bash"), "-euxo", "pipefail", "-c", script)
	command.Dir = dir
	command.Env = slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "SPILE_") && !strings.HasPrefix(setting, "SPILE_POSTGRES_BIN=")
	})
	command.Env = append(command.Env, "PATH="+filepath.Join(outside.Root(t), "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	return command
}

var welcome = regexp.MustCompile(`(?s)Spile is running at (\S+)\n.*API token: +(\S+)\n.*(export SAP=[^\n]+\n)`)

// startDemo returns the lines that point a shell at the demo.
func startDemo(t *testing.T, quickStart string) string {
	// Under root Postgres runs as another user, who cannot enter a folder of t.TempDir.
	data, err := os.MkdirTemp("", "spile-manual-")
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(data) })
	require.NoError(t, os.Chmod(data, 0o755))
	demo := shell(t, outside.Root(t), quickStart)
	demo.Env = append(demo.Env, "SPILE_LISTEN=127.0.0.1:0", "SPILE_DATA_DIR="+filepath.Join(data, "demo"))
	demo.Stderr = t.Output()
	stdout, err := demo.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, demo.Start())
	t.Cleanup(func() { _ = demo.Wait() })
	printed := ""
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		printed += lines.Text() + "\n"
		if found := welcome.FindStringSubmatch(printed); found != nil {
			return "export SPILE_SERVER=" + found[1] + " SPILE_TOKEN=" + found[2] + "\n" + found[3]
		}
	}
	t.Fatalf("the quick start ended after printing:\n%s", printed)
	return ""
}
