//go:build interop

// Package dist checks what users install: the archives, `go install`, the Dockerfile and the files in deploy.
package dist

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/interop/spiletest"
)

const (
	module  = "github.com/spile-hq/spile"
	version = "v0.0.1-test"
)

// run returns the standard output of a command that must succeed.
func run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), env...), &complaints
	output, err := command.Output()
	require.NoError(t, err, "%s %v\n%s%s", program, args, output, &complaints)
	return strings.TrimSpace(string(output))
}

func requireVersion(t *testing.T, binary string) {
	t.Helper()
	require.Contains(t, run(t, "/", nil, binary, "version"), "spile "+version+" "+runtime.GOOS+"/"+runtime.GOARCH)
}

// requireDemo runs the demo from the root folder, where nothing of the checkout is at hand.
func requireDemo(t *testing.T, binary string) {
	t.Helper()
	requireVersion(t, binary)
	demo := spiletest.Start(t, spiletest.Command{
		Program: binary, Args: []string{"demo", "--data-dir", t.TempDir(), "--listen", "127.0.0.1:0"}, Env: []string{spiletest.TokenSetting},
	})
	client := demo.Client()
	require.Positive(t, client.Ends(client.Start("flights"), api.RunSucceeded).Receipt.Written)
	requireAnswer(t, demo.URL()+"/sign-in")
	demo.Stop()
}

func TestTheArchiveRunsTheDemo(t *testing.T) {
	t.Parallel()
	dir, name := t.TempDir(), strings.Join([]string{"spile", version, runtime.GOOS, runtime.GOARCH}, "-")
	run(t, outside.Root(t), nil, "make", "dist", "DIST="+dir, "VERSION="+version, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	require.Equal(t, name+".tar.gz: OK", run(t, dir, nil, outside.Program(t, "sha256sum"), "--check", "SHA256SUMS"))
	run(t, dir, nil, "tar", "-xzf", name+".tar.gz")
	require.FileExists(t, filepath.Join(dir, name, "deploy", "systemd", "spile.service"))
	requireDemo(t, filepath.Join(dir, name, "spile"))
}

func TestGoInstallRunsTheDemo(t *testing.T) {
	t.Parallel()
	root, repository, home := outside.Root(t), t.TempDir(), t.TempDir()
	run(t, repository, nil, "git", "init", "--bare", "--quiet")
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--message=test"}, {"tag", version}} {
		run(t, root, []string{"GIT_DIR=" + repository, "GIT_WORK_TREE=" + root, "GIT_CONFIG_GLOBAL=" + os.DevNull}, "git",
			append([]string{"-c", "user.name=test", "-c", "user.email=test@localhost"}, args...)...)
	}
	// The dependencies come from this machine's module cache, which has verified them. The made-up version stays out of it.
	run(t, home, []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module, "GIT_ALLOW_PROTOCOL=file",
		"GONOPROXY=" + module, "GOPROXY=file://" + run(t, root, nil, "go", "env", "GOMODCACHE") + "/cache/download", "GONOSUMDB=*",
		"GOMODCACHE=" + filepath.Join(home, "modules"), "GOBIN=" + home, "CGO_ENABLED=0",
	}, "go", "install", "-trimpath", "-modcacherw", module+"/cmd/spile@"+version)
	requireDemo(t, filepath.Join(home, "spile"))
}
