//go:build interop || bench

package spiletest

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
)

var peakLine = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

// Usage returns the CPU time and the most memory that the process has taken so far.
func (p *Process) Usage() (cpu time.Duration, peakMB int) {
	const tick, userTime, systemTime = 10 * time.Millisecond, 13, 14
	read := func(name string) string {
		text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.PID(), name))
		require.NoError(p.t, err)
		return string(text)
	}
	number := func(text string) int {
		n, err := strconv.Atoi(text)
		require.NoError(p.t, err)
		return n
	}
	stat := strings.Fields(read("stat"))
	return time.Duration(number(stat[userTime])+number(stat[systemTime])) * tick, number(peakLine.FindStringSubmatch(read("status"))[1]) >> 10
}
