//go:build bench

package contest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/outside"
)

// Part groups the lines of the table.
type Part string

// The parts, in the table's order.
const (
	MainPath    Part = "Main path"
	Format      Part = "Format"
	Source      Part = "Source"
	Destination Part = "Destination"
	Queue       Part = "Queue"
	Component   Part = "Component"
)

var parts = []Part{MainPath, Format, Source, Destination, Queue, Component}

// Simulator says whether a line's time holds that of a stand-in for SAP or for a cloud service.
type Simulator string

// The cases. A real server, such as Postgres or Kafka, is no simulator, and its time always counts.
const (
	NoSimulator Simulator = "none"
	Excluded    Simulator = "excluded"
	Included    Simulator = "included"
)

// Line is one line of the table. A line with a peak has the target [MemoryLimitMB], or MemoryMB if that is set.
type Line struct {
	Part Part
	// Work is unique within the part.
	Work string
	Rows int
	Result
	Simulator Simulator
	Peer      Peer
	// Within, if set, is the target for the time.
	Within   time.Duration
	MemoryMB int
}

// Peer is what another did the same work in.
type Peer struct {
	Name string
	Wall time.Duration
	// Target is how many times as fast Spile must be. With 0 the ratio is only shown.
	Target float64
}

const heading = `| Part | Work | Rows | Time | CPU | Rows a second | Peak | Simulator's time | Peer | Ratio | Target | Result |
|---|---|--:|--:|--:|--:|--:|---|---|--:|---|---|
`

// Report puts a line into bin/bench.md, in the place of an earlier one for the same work. A missed
// target fails the test but lets it go on. Below the full size no target is judged.
func Report(t *testing.T, line Line) {
	t.Helper()
	targets, met := line.targets()
	verdict := ""
	switch {
	case targets == nil:
	case scale() < 1:
		verdict = "not judged"
	case met:
		verdict = "met"
	default:
		verdict = "**missed**"
		t.Errorf("%s missed its target", line.Work)
	}
	row := "| " + strings.Join(append(line.cells(), strings.Join(targets, ", "), verdict), " | ") + " |\n"
	t.Log(row)
	keep(t, fmt.Sprintf("| %s | %s |", line.Part, line.Work), row)
}

func (l Line) ratio() float64 { return l.Peer.Wall.Seconds() / l.Wall.Seconds() }

func (l Line) targets() (targets []string, met bool) {
	met = true
	if l.Peer.Target > 0 {
		targets, met = append(targets, fmt.Sprintf("ratio %g", l.Peer.Target)), l.ratio() >= l.Peer.Target
	}
	if l.Within > 0 {
		targets, met = append(targets, "under "+duration(l.Within)), met && l.Wall < l.Within
	}
	if limit := cmp.Or(l.MemoryMB, MemoryLimitMB); l.PeakMB > 0 {
		targets, met = append(targets, fmt.Sprintf("under %d MB", limit)), met && l.PeakMB < limit
	}
	return targets, met
}

func (l Line) cells() []string {
	var rows, rate, peak, peer, ratio string
	if l.Rows > 0 {
		rows, rate = humanize.Comma(int64(l.Rows)), humanize.Comma(int64(float64(l.Rows)/l.Wall.Seconds()))
	}
	if l.PeakMB > 0 {
		peak = fmt.Sprint(l.PeakMB, " MB")
	}
	if l.Peer.Name != "" {
		peer, ratio = l.Peer.Name+", "+duration(l.Peer.Wall), fmt.Sprintf("%.2f", l.ratio())
	}
	return []string{string(l.Part), l.Work, rows, duration(l.Wall), duration(l.CPU), rate, peak, string(cmp.Or(l.Simulator, NoSimulator)), peer, ratio}
}

func duration(d time.Duration) string {
	switch {
	case d == 0:
		return ""
	case d < 10*time.Millisecond:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

// keep takes no lock, since benchmarks that ran side by side would be worthless anyway.
func keep(t *testing.T, start, row string) {
	path := filepath.Join(outside.Root(t), "bin", "bench.md")
	text, err := os.ReadFile(path)
	if !errors.Is(err, os.ErrNotExist) {
		require.NoError(t, err)
	}
	rows := slices.Collect(strings.Lines(strings.TrimPrefix(string(text), heading)))
	if earlier := slices.IndexFunc(rows, func(r string) bool { return strings.HasPrefix(r, start) }); earlier >= 0 {
		rows[earlier] = row
	} else {
		rows = append(rows, row)
	}
	place := func(row string) int {
		return slices.IndexFunc(parts, func(p Part) bool { return strings.HasPrefix(row, "| "+string(p)+" |") })
	}
	slices.SortStableFunc(rows, func(a, b string) int { return place(a) - place(b) })
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(t, os.WriteFile(path, []byte(heading+strings.Join(rows, "")), 0o600))
}
