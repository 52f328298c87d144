//go:build bench

// Package contest times Spile and its peers on the same pre-rendered replies, and keeps the table of results.
package contest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/outside"
)

// MemoryLimitMB is what a run may take, whatever its size.
const MemoryLimitMB = 256

var scale = sync.OnceValue(func() float64 {
	factor, err := strconv.ParseFloat(cmp.Or(os.Getenv("BENCH_SCALE"), "1"), 64)
	if err != nil || factor <= 0 {
		panic("BENCH_SCALE must be a positive number, such as 0.01")
	}
	return factor
})

// Scaled multiplies a size by BENCH_SCALE.
func Scaled(size int) int { return max(1, int(float64(size)*scale())) }

var built sync.Once

// Build returns the path of the binary. The go command leaves one that is up to date alone.
func Build(t *testing.T) string {
	t.Helper()
	spile := filepath.Join(outside.Root(t), "bin", "bench", "spile")
	built.Do(func() {
		outside.Run(t, "go", "build", "-buildvcs=false", "-o", spile, filepath.Join(outside.Root(t), "cmd", "spile"))
	})
	return spile
}

// Result is what some work cost. What was not measured is 0.
type Result struct {
	Wall, CPU time.Duration
	PeakMB    int
}

// Measure runs a program under GNU time, and returns what it printed on both streams too.
// A direct child's peak memory would start at this process's.
func Measure(t *testing.T, program string, args ...string) (Result, string) {
	t.Helper()
	report := filepath.Join(t.TempDir(), "time")
	command := exec.CommandContext(t.Context(), outside.Program(t, "time"), append([]string{"-o", report, "-f", "%U %S %M", program}, args...)...)
	start := time.Now()
	printed, err := command.CombinedOutput()
	wall := time.Since(start)
	require.NoError(t, err, "%s %v: %s", program, args, printed)
	text, err := os.ReadFile(report)
	require.NoError(t, err)
	var user, system float64
	var peakKB int
	_, err = fmt.Sscan(string(text), &user, &system, &peakKB)
	require.NoError(t, err)
	return Result{Wall: wall, CPU: time.Duration((user + system) * float64(time.Second)), PeakMB: peakKB >> 10}, string(printed)
}

// InProcess measures work of this process, with whatever else it does meanwhile.
func InProcess(t *testing.T, work func()) Result {
	used := func() time.Duration {
		var usage syscall.Rusage
		require.NoError(t, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	runtime.GC()
	start, before := time.Now(), used()
	work()
	return Result{Wall: time.Since(start), CPU: used() - before}
}

// Fastest measures up to three times, as many as begin within four seconds. It returns the fastest
// with the highest peak of all. Spile and its peers get the same chances.
func Fastest(measure func() Result) Result {
	const repeats, patience = 3, 4 * time.Second
	start := time.Now()
	best := measure()
	for n := 1; n < repeats && time.Since(start).Seconds() < patience.Seconds()*scale(); n++ {
		next := measure()
		peak := max(best.PeakMB, next.PeakMB)
		if next.Wall < best.Wall {
			best = next
		}
		best.PeakMB = peak
	}
	return best
}

// Program is [Fastest] for a program whose output does not matter.
func Program(t *testing.T, program string, args ...string) Result {
	return Fastest(func() Result {
		result, _ := Measure(t, program, args...)
		return result
	})
}

// Script is [Program] for a Python script in the folder peers.
func Script(t *testing.T, name string, args ...string) Result {
	return Program(t, outside.Program(t, "python"), append([]string{peerPath(t, name)}, args...)...)
}

func peerPath(t *testing.T, name string) string {
	return filepath.Join(outside.Root(t), "server", "bench", "peers", name)
}
