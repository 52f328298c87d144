// Package stream writes rows to a pipe or a reply, which cannot be read back or withdrawn.
package stream

import (
	"context"
	"io"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format"
)

// buffer is the most that a format holds back, and so the size of a Parquet row group.
const buffer = 16 << 20

// Target is what a [Sink] is opened with.
var Target = connector.Target{Object: connector.Object{Kind: "stream", Name: "output"}, Write: connector.Replace}

// Sink returns a sink that writes one file to w. The file gets its end only with the commit.
func Sink(w io.Writer, f format.Format) connector.Sink { return sink{w, f} }

type sink struct {
	out    io.Writer
	format format.Format
}

func (s sink) Open(context.Context, connector.WriteRequest) (connector.Destination, error) {
	return s, nil
}

func (sink) Checkpoint() *connector.Checkpoint { return nil }
func (sink) Close() error                      { return nil }

func (s sink) Begin(_ context.Context, schema *batch.Schema) (connector.Load, error) {
	rows, err := s.format.NewWriter(s.out, schema, buffer)
	if err != nil {
		return nil, err
	}
	return load{rows, s.format}, nil
}

type load struct {
	rows   format.Writer
	format format.Format
}

func (l load) Screen(b *batch.Batch) []batch.Fault                { return l.format.Misfits(b) }
func (l load) Write(_ context.Context, b *batch.Batch) error      { return l.rows.Write(b) }
func (load) Stage(context.Context) (connector.Staged, error)      { return connector.Staged{}, nil }
func (l load) Commit(context.Context, connector.Checkpoint) error { return l.rows.Close() }
