//go:build bench

package paths_test

import (
	"io"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/bench/contest"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/store/storetest"
)

// The names of a server's connections.
const (
	source      = "source"
	destination = "destination"
)

// server is a spile serve of one line's own, so that its peak memory is that line's.
type server struct {
	spiletest.Client
	t       *testing.T
	process *spiletest.Process
	from    origin
}

func serve(t *testing.T, from origin) server {
	s := server{t: t, from: from, process: spiletest.Start(t, spiletest.Command{
		Program: contest.Build(t), Env: []string{spiletest.TokenSetting},
		Args: []string{"serve", "--listen", "127.0.0.1:0", "--data-dir", t.TempDir(), "--database-url", storetest.URL(t)},
	})}
	s.Client = s.process.Client()
	s.connect(source, from.ConnectionSpec)
	return s
}

// connect adds a connection, and lets the indexing of its catalogue pass.
func (s server) connect(name string, spec api.ConnectionSpec) {
	s.MustApply(api.Config{Connections: map[string]api.ConnectionSpec{name: spec}})
	require.Eventually(s.t, func() bool {
		catalog, err := s.Catalog(s.t.Context(), name)
		return err == nil && !catalog.Refreshing
	}, spiletest.Patience, 100*time.Millisecond)
}

// measure takes work that returns its own time.
func (s server) measure(rows int, work func() time.Duration) contest.Line {
	line := contest.Line{Rows: rows}
	line.Result, line.Simulator = s.from.fastest(func() contest.Result {
		before, _ := s.process.Usage()
		wall := work()
		after, peak := s.process.Usage()
		return contest.Result{Wall: wall, CPU: after - before, PeakMB: peak}
	})
	return line
}

// run measures a pipeline from its place in the queue to its end.
func (s server) run(spec api.PipelineSpec, rows int) contest.Line {
	spec.From.Connection = source
	s.MustApply(api.Config{Pipelines: map[string]api.PipelineSpec{"bench": spec}})
	return s.measure(rows, func() time.Duration {
		run := s.Ends(s.Start("bench"), api.RunSucceeded)
		require.EqualValues(s.t, rows, run.Receipt.Written)
		return run.EndedAt.Sub(run.QueuedAt)
	})
}

// read measures a live read as Arrow, which costs the reader least.
func (s server) read(object string, rows int) contest.Line {
	return s.measure(rows, func() time.Duration {
		start := time.Now()
		body, err := s.Rows(s.t.Context(), api.RowsRequest{Subject: api.Subject{From: api.From{Connection: source, Object: object}}, Format: "arrow"})
		require.NoError(s.t, err)
		defer body.Close()
		require.Equal(s.t, rows, countArrow(s.t, body))
		return time.Since(start)
	})
}

func countArrow(t *testing.T, stream io.Reader) (rows int) {
	reader, err := ipc.NewReader(stream)
	require.NoError(t, err)
	defer reader.Release()
	for reader.Next() {
		rows += int(reader.RecordBatch().NumRows())
	}
	require.NoError(t, reader.Err())
	return rows
}
