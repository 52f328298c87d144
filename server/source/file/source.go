// Package file reads CSV, Excel, Parquet and JSON Lines files from a folder or an object store, and
// takes uploads. docs/file-sources.md has the rules.
package file

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	filesink "github.com/spile-hq/spile/server/sink/file"
	"github.com/spile-hq/spile/server/source/file/delimited"
	"github.com/spile-hq/spile/server/source/file/grid"
	"github.com/spile-hq/spile/server/source/file/xlsx"
)

// Kind is the source for a folder.
var Kind = Beside(filesink.Kind)

// Beside returns the source that reads where a file sink writes. Its open system must be a [filesink.Store].
func Beside(sink connector.SinkKind) connector.SourceKind {
	return connector.SourceKind{
		System: sink.System, Kind: sink.Kind, Title: sink.Title,
		Options: slices.Concat([]connector.Option{xlsx.SheetOption}, grid.Options,
			[]connector.Option{formatOption(), delimited.SeparatorOption, delimited.EncodingOption}),
		New: func(system connector.System) connector.Source {
			return &source{store: system.(filesink.Store), browse: func(ctx context.Context, yield func(connector.Entry) error) error {
				return sink.List(ctx, system, yield)
			}}
		},
		Upload: func(ctx context.Context, system connector.System, upload connector.Upload) (connector.Object, int64, error) {
			name, size, err := receive(ctx, system.(filesink.Store), upload)
			return connector.Object{Kind: sink.Kind, Name: name}, size, err
		},
	}
}

type source struct {
	store   filesink.Store
	browse  func(context.Context, func(connector.Entry) error) error
	surveys surveys
}

func (s *source) List(ctx context.Context, pattern string, yield func(connector.Entry) error) error {
	matcher, err := connector.Pattern(pattern)
	if err != nil {
		return err
	}
	return s.browse(ctx, func(entry connector.Entry) error {
		if !matcher.MatchString(entry.Object.Name) {
			return nil
		}
		if f, err := findFormat("", entry.Object.Name); err == nil && entry.Class == "" {
			entry.Class = f.title
		}
		return yield(entry)
	})
}

func (s *source) Describe(ctx context.Context, subject connector.Subject) (*connector.Description, error) {
	found, err := s.survey(ctx, subject)
	if err != nil {
		return nil, err
	}
	properties := []api.Property{
		{Name: "size", Value: humanize.Bytes(uint64(found.version.Size()))}, {Name: "rows", Value: humanize.Comma(found.rows)},
	}
	return &connector.Description{
		Entry:  connector.Entry{Object: subject.Object, Class: found.format.title, Path: filesink.FoldersOf(found.name)},
		Schema: found.schema, Properties: append(properties, found.properties...),
	}, nil
}

func (s *source) Plan(ctx context.Context, request connector.ReadRequest) (*connector.Plan, error) {
	found, err := s.survey(ctx, request.Subject)
	if err != nil {
		return nil, err
	}
	schema, read, err := found.plan(request)
	if err != nil {
		return nil, about(found.name, err)
	}
	plan := &connector.Plan{Schema: schema, Residual: request.Where, Notes: found.notes, Warnings: found.warnings}
	if request.Preview {
		plan.Notes = slices.Concat(found.notes, found.warnings)
	}
	plan.Read = func(ctx context.Context, out connector.Output) (connector.ReadResult, error) {
		to := &emitter{ctx: ctx, out: out, batch: batch.New(schema)}
		defer func() { to.batch.Release() }()
		if request.Where == nil {
			to.limit = request.Limit
		}
		out.Expect(found.rows)
		whole := true
		err := s.use(ctx, found, func(in *input) error {
			err := read(in, to)
			if whole = !errors.Is(err, errLimit); whole && err != nil {
				return err
			}
			return to.flush()
		})
		if err != nil || !whole {
			return connector.ReadResult{}, err
		}
		return connector.ReadResult{Count: new(found.rows), CountBinds: true}, nil
	}
	return plan, nil
}

// about names the file in an error in its content.
func about(name string, err error) error {
	if explained, ok := errors.AsType[*connector.Error](err); ok && explained.Origin == connector.InData {
		return connector.Explain(fmt.Errorf("%s: %w", name, err), connector.InData)
	}
	return err
}

// stem is a file's name without its folder and ending.
func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

var errLimit = errors.New("the read has its rows")

// emitter is a [grid.Output].
type emitter struct {
	ctx         context.Context
	out         connector.Output
	batch       *batch.Batch
	limit, sent int64
}

// Faults take memory that a batch's size does not count.
const (
	rowsPerLook = 16
	maxFaults   = 10_000
)

func (e *emitter) Batch() *batch.Batch { return e.batch }

func (e *emitter) Added() error {
	rows := e.batch.Len()
	switch {
	case e.limit > 0 && e.sent+int64(rows) >= e.limit:
		e.batch.Truncate(int(e.limit - e.sent))
		return errLimit
	case rows%rowsPerLook != 0:
		return nil
	}
	size := e.batch.Size()
	for i := range e.batch.Faults {
		size += len(e.batch.Faults[i].Raw)
	}
	if size >= batch.TargetSize || len(e.batch.Faults) >= maxFaults {
		return e.flush()
	}
	return nil
}

func (e *emitter) flush() error {
	full := e.batch
	if full.Len() == 0 {
		return nil
	}
	e.batch, e.sent = batch.New(full.Schema), e.sent+int64(full.Len())
	return e.out.Emit(e.ctx, full)
}
