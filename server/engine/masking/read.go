package masking

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/steps"
)

const withheld = "withheld, since it may quote a masked value"

// output masks the batches of a source on their way to whoever reads it.
type output struct {
	connector.Output
	// mu guards the program, since a source may emit from several goroutines.
	mu      sync.Mutex
	program *steps.Program
	// failure is the reader's own error. It has seen only masked rows, so its text can be shown.
	failure atomic.Pointer[error]
}

func (o *output) Emit(ctx context.Context, b *batch.Batch) error {
	o.mu.Lock()
	masked := o.program.Apply(b)
	o.mu.Unlock()
	b.Release()
	masked.Schema = o.program.Schema
	// Also in other columns: the text of a damaged cell may be its neighbour's, or the whole record.
	for i := range masked.Faults {
		masked.Faults[i].Raw, masked.Faults[i].Reason = "****", "the source holds a bad value, which is "+withheld
	}
	return o.note(o.Output.Emit(ctx, masked))
}

func (o *output) note(err error) error {
	if err != nil {
		o.failure.CompareAndSwap(nil, &err)
	}
	return err
}

type committingOutput struct {
	*output
	committer connector.Committer
}

func (o committingOutput) Commit(ctx context.Context, result connector.ReadResult) error {
	return o.note(o.committer.Commit(ctx, result))
}

func read(ctx context.Context, object connector.Object, plan *connector.Plan, out *output) (result connector.ReadResult, err error) {
	if committer, ok := out.Output.(connector.Committer); ok {
		result, err = plan.Read(ctx, committingOutput{out, committer})
	} else {
		result, err = plan.Read(ctx, out)
	}
	switch failure := out.failure.Load(); {
	case err == nil:
		return result, nil
	case failure != nil:
		return result, *failure
	case ctx.Err() != nil:
		return result, context.Cause(ctx)
	}
	return result, withhold(object, err)
}

func inData(err error) bool {
	return err != nil && connector.Explain(err, connector.InSource).Origin == connector.InData
}

// withhold keeps an error's classification and drops its text: a dump or a database's message can
// quote a row, or the key from which a page was read.
func withhold(object connector.Object, err error) error {
	failure := connector.Explain(err, connector.InSource)
	if failure.RefusedLogon != "" || failure.Pause && failure.Origin != connector.InData {
		// These speak of a user, or of a delta's own records.
		return err
	}
	what := "the source refused or failed"
	switch failure.Origin {
	case connector.InData:
		what, failure.Advice = "it has a damaged value, a repeated key or a row that keeps changing", ""
	case connector.InNetwork:
		what = "the network failed"
	case connector.InSettings:
		what = "the settings do not fit the rows"
	}
	failure.Err = fmt.Errorf("reading %s: %s; the message is %s", object, what, withheld)
	if failure.Advice == "" {
		failure.Advice = "Whoever has the connection's password can see it with spile extract."
	}
	return failure
}

// withoutErrors returns a log that leaves out the errors which a source gets over, as by repeating a call.
func withoutErrors(log *slog.Logger) *slog.Logger {
	if log == nil {
		return nil
	}
	return slog.New(errorless{log.Handler()})
}

type errorless struct{ slog.Handler }

func (h errorless) Handle(ctx context.Context, record slog.Record) error {
	kept := slog.NewRecord(record.Time, record.Level, record.Message, record.PC)
	for attr := range record.Attrs {
		if _, isError := attr.Value.Any().(error); isError {
			attr.Value = slog.StringValue(withheld)
		}
		kept.AddAttrs(attr)
	}
	return h.Handler.Handle(ctx, kept)
}

func (h errorless) WithAttrs(attrs []slog.Attr) slog.Handler {
	return errorless{h.Handler.WithAttrs(attrs)}
}

func (h errorless) WithGroup(name string) slog.Handler { return errorless{h.Handler.WithGroup(name)} }
