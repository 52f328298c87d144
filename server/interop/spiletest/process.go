//go:build interop || bench

// Package spiletest runs the real binary, built with kill points, in processes that a test can kill,
// freeze and replace.
package spiletest

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience bounds every wait. It is far above what any takes, so that a busy machine fails no test.
const Patience = 90 * time.Second

var binary string

// Main builds the binary and runs a package's tests. Call it from TestMain.
func Main(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	dir, err := os.MkdirTemp("", "spile-binary-")
	if err == nil {
		defer os.RemoveAll(dir)
		// Some tests run it as another user.
		err = os.Chmod(dir, 0o755)
	}
	if err == nil {
		binary = filepath.Join(dir, "spile")
		build := exec.Command("go", "build", "-buildvcs=false", "-tags", "killpoints", "-o", binary, "github.com/spile-hq/spile/cmd/spile")
		build.Stderr = os.Stderr
		err = build.Run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "build spile:", err)
		return 1
	}
	return m.Run()
}

// Command is a call of the binary.
type Command struct {
	// Program is another build to run instead.
	Program string
	Args    []string
	// Env holds NAME=value settings. None of the test's own SPILE_ variables is passed on, except SPILE_POSTGRES_BIN.
	Env []string
	// User is who runs it; nil means the test's own.
	User *syscall.Credential
}

// KillAt is the setting that makes a process get SIGKILL at a step.
func KillAt(step string) string { return "SPILE_KILL_AT=" + step }

// PauseAt is the setting that makes a process freeze at a step, until [Process.Wake].
func PauseAt(step string) string { return "SPILE_PAUSE_AT=" + step }

// Process is a running binary. It is killed when its test ends.
type Process struct {
	t       testing.TB
	command *exec.Cmd
	exited  chan struct{}

	mu     sync.Mutex
	output strings.Builder
}

// Start starts a process without waiting for it to be ready.
func Start(t testing.TB, c Command) *Process {
	t.Helper()
	program := cmp.Or(c.Program, binary)
	require.NotEmpty(t, program, "TestMain must call spiletest.Main")
	p := &Process{t: t, command: exec.Command(program, c.Args...), exited: make(chan struct{})}
	p.command.Env = append(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return strings.HasPrefix(setting, "SPILE_") && !strings.HasPrefix(setting, "SPILE_POSTGRES_BIN=")
	}), append([]string{"SPILE_DRAIN=0s"}, c.Env...)...)
	p.command.Dir = "/"
	p.command.Stdout, p.command.Stderr = p, p
	p.command.SysProcAttr = &syscall.SysProcAttr{Credential: c.User}
	require.NoError(t, p.command.Start())
	go func() {
		_ = p.command.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Kill()
		if t.Failed() {
			t.Logf("output of spile %v %v:\n%s", c.Args, c.Env, p.Output())
		}
	})
	return p
}

// Write takes the process's output.
func (p *Process) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(data)
}

// Output returns what the process has printed.
func (p *Process) Output() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

// Await waits until the output matches a pattern, and returns the pattern's last group.
func (p *Process) Await(pattern string) string {
	p.t.Helper()
	expression := regexp.MustCompile(pattern)
	for giveUp := time.Now().Add(Patience); ; time.Sleep(5 * time.Millisecond) {
		gone := p.hasExited()
		if match := expression.FindStringSubmatch(p.Output()); match != nil {
			return match[len(match)-1]
		}
		if gone || time.Now().After(giveUp) {
			p.t.Fatalf("spile never printed %q", pattern)
		}
	}
}

// URL waits until the process serves HTTP, and returns its address.
func (p *Process) URL() string {
	p.t.Helper()
	return p.Await(`Spile is running at (\S+)\n`)
}

// AwaitStep waits until the process has reached a kill point.
func (p *Process) AwaitStep(step string) {
	p.t.Helper()
	p.Await("killpoint: " + regexp.QuoteMeta(step) + "\n")
}

var stepLine = regexp.MustCompile(`killpoint: (\S+)\n`)

// Steps returns the kill points that the process has reached, each once, in order.
func (p *Process) Steps() (steps []string) {
	for _, match := range stepLine.FindAllStringSubmatch(p.Output(), -1) {
		if !slices.Contains(steps, match[1]) {
			steps = append(steps, match[1])
		}
	}
	return steps
}

func (p *Process) hasExited() bool {
	select {
	case <-p.exited:
		return true
	default:
		return false
	}
}

// PID returns the process's number.
func (p *Process) PID() int { return p.command.Process.Pid }

// Wait returns the exit status once the process has ended, or -1 if a signal ended it.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatal("spile did not end")
	}
	return p.command.ProcessState.ExitCode()
}

// Kill sends SIGKILL and waits.
func (p *Process) Kill() {
	_ = p.command.Process.Kill()
	<-p.exited
}

// Stop sends SIGTERM and requires a clean exit.
func (p *Process) Stop() {
	p.t.Helper()
	p.Terminate()
	require.Zero(p.t, p.Wait())
}

// Terminate sends SIGTERM and does not wait.
func (p *Process) Terminate() {
	p.t.Helper()
	require.NoError(p.t, p.command.Process.Signal(syscall.SIGTERM))
}

// Freeze stops the process wherever it is, until [Process.Wake].
func (p *Process) Freeze() {
	p.t.Helper()
	require.NoError(p.t, p.command.Process.Signal(syscall.SIGSTOP))
}

// Wake lets a frozen process go on.
func (p *Process) Wake() {
	p.t.Helper()
	// A process prints its step before it stops itself, and a signal that came in between would be lost.
	require.Eventually(p.t, func() bool {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
		return err != nil || bytes.Contains(status, []byte("(stopped)"))
	}, Patience, 5*time.Millisecond, "spile never stopped")
	if p.command.Process.Signal(syscall.SIGCONT) != nil {
		p.Wait()
		p.t.Fatalf("spile had ended before it was woken: %s", p.command.ProcessState)
	}
}
