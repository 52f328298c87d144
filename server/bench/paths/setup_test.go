//go:build bench

// Package paths_test measures whole runs of the real binary. The main path is a table of 30 columns,
// read over SOAP-RFC by spile extract into Parquet; every other line changes one thing about it.
package paths_test

import (
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
)

const (
	typical       = "ZBENCH"
	typicalObject = "table:" + typical
)

// origin is a system to read from.
type origin struct {
	api.ConnectionSpec
	// rendered counts the replies that a simulator has made. It is nil for a real system.
	rendered func() int
}

// replayed is a sandbox behind a replay, which renders each reply once.
type replayed struct {
	origin
	sap    *sandboxtest.Sandbox
	replay *contest.Replay
}

func sized(name string, rows int) sandbox.Options {
	return sandbox.Options{Rows: map[string]int{name: rows}}
}

func overHTTP(t *testing.T, options sandbox.Options) replayed {
	sap := sandboxtest.Start(t, options)
	replay := contest.StartReplay(t, sap.BaseURL)
	return replayed{sap: sap, replay: replay, origin: origin{
		ConnectionSpec: api.ConnectionSpec{URL: replay.Redirect(sap.URL), Password: sap.Password},
		rendered:       func() int { return len(replay.Exchanges()) },
	}}
}

func overNative(t *testing.T, options sandbox.Options) replayed {
	sap := sandboxtest.Start(t, options)
	address, err := url.Parse(sap.NativeURL)
	require.NoError(t, err)
	address.Host = contest.StartNativeReplay(t, address.Host)
	var calls atomic.Int64
	sap.BeforeCall(func(call sandbox.Call) {
		if call.Table != "" {
			calls.Add(1)
		}
	})
	return replayed{sap: sap, origin: origin{
		ConnectionSpec: api.ConnectionSpec{URL: address.String(), Password: sap.Password},
		rendered:       func() int { return int(calls.Load()) },
	}}
}

// pages returns the files of the replies to the requests that hold a text, and that ask for rows.
func (r replayed) pages(text string) (paths []string) {
	for _, exchange := range r.replay.Exchanges() {
		if strings.Contains(exchange.Request, text) && !strings.Contains(exchange.Request, "<NO_DATA>X") {
			paths = append(paths, exchange.Path)
		}
	}
	return paths
}

// tableJob describes to a peer the one read of the typical table that has passed.
func (r replayed) tableJob(t *testing.T) string {
	fields := r.sap.Table(typical).Type.Fields
	return contest.WriteJob(t, r.sap, typical, nil, r.pages(">"+fields[len(fields)-1].Name+"<"), false)
}

// fastest is [contest.Fastest], and tells whether a simulator worked meanwhile. If one has to at first,
// the measuring starts again.
func (o origin) fastest(measure func() contest.Result) (contest.Result, contest.Simulator) {
	if o.rendered == nil {
		return contest.Fastest(measure), contest.NoSimulator
	}
	before := o.rendered()
	result := contest.Fastest(measure)
	if o.rendered() != before {
		before = o.rendered()
		result = contest.Fastest(measure)
	}
	if o.rendered() != before {
		return result, contest.Included
	}
	return result, contest.Excluded
}

var wrote = regexp.MustCompile(`Wrote ([\d,]+) rows? to`)

// extract measures spile extract into a file, and requires so many rows on its receipt.
func (o origin) extract(t *testing.T, object, file string, rows int, flags ...string) contest.Line {
	t.Setenv("SPILE_PASSWORD", o.Password)
	args := append([]string{"extract", o.URL, object, "--to", file}, flags...)
	line := contest.Line{Rows: rows}
	spile := contest.Build(t)
	line.Result, line.Simulator = o.fastest(func() contest.Result {
		result, printed := contest.Measure(t, spile, args...)
		count := wrote.FindStringSubmatch(printed)
		require.NotNil(t, count, printed)
		require.Equal(t, strconv.Itoa(rows), strings.ReplaceAll(count[1], ",", ""), printed)
		return result
	})
	return line
}

func parquetFile(t *testing.T) string { return filepath.Join(t.TempDir(), "rows.parquet") }

func report(t *testing.T, part contest.Part, work string, line contest.Line) {
	t.Helper()
	line.Part, line.Work = part, work
	contest.Report(t, line)
}
