package outbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/connector/memorytest"
	"github.com/spile-hq/spile/server/sink/outbox"
)

var schema = &batch.Schema{Fields: []batch.Field{{Name: "ID", Type: batch.Type{Kind: batch.Text}}}}

// world is a journal, and a receiver that takes one row a parcel and cannot be asked.
type world struct {
	dir, system string
	journal     json.RawMessage
	got         []string
	runs        int
	// fate, if set, is asked before and after each write of the journal and each parcel.
	fate func(step string) error
	add  outbox.AddFunc
}

func (w *world) step(name string, do func()) error {
	if w.fate != nil {
		if err := w.fate("before " + name); err != nil {
			return err
		}
	}
	if do(); w.fate != nil {
		return w.fate("after " + name)
	}
	return nil
}

func (w *world) Record(_ context.Context, entry json.RawMessage) error {
	return w.step("record", func() { w.journal = entry })
}
func (w *world) Last(context.Context) (json.RawMessage, error) { return w.journal, nil }
func (w *world) Flush(context.Context) error                   { return nil }

func (w *world) Pack(_ context.Context, _ *batch.Schema, add outbox.AddFunc) (outbox.Packer, error) {
	w.add = add
	return w, nil
}

func (w *world) Write(_ context.Context, b *batch.Batch) (err error) {
	for _, row := range memorytest.Rows(b) {
		err = errors.Join(err, w.add(1, []byte(row)))
	}
	return err
}

func (w *world) Send(_ context.Context, _ *outbox.Delivery, parcel outbox.Parcel) error {
	return w.step(string(parcel.Body), func() { w.got = append(w.got, string(parcel.Body)) })
}

// run does what the engine does, as a new run.
func (w *world) run(answer string, rows ...string) (*connector.Checkpoint, error) {
	ctx := context.Background()
	w.runs++
	writer := connector.Writer{PipelineID: "1", Run: strconv.Itoa(w.runs)}
	request := connector.WriteRequest{Writer: writer, Journal: w, RunOptions: api.RunOptions{Answer: answer}}
	d, err := outbox.Open(ctx, request, outbox.Config{WorkDir: w.dir, System: w.system, Receiver: w})
	if err != nil {
		return nil, err
	}
	defer d.Close()
	if last := d.Checkpoint(); rows == nil || last != nil && last.Run == writer.Run {
		return last, nil
	}
	load, err := d.Begin(ctx, schema)
	if err != nil {
		return nil, err
	}
	if err := load.Write(ctx, memorytest.Batch(schema, rows...)); err != nil {
		return nil, err
	}
	err = load.Commit(ctx, connector.Checkpoint{Writer: writer})
	return d.Checkpoint(), err
}

func answer(err error, verdict string) string {
	for _, offered := range connector.Explain(err, "").Answers {
		if strings.HasPrefix(offered.Answer, verdict) {
			return offered.Answer
		}
	}
	return ""
}

func (w *world) failAt(step string, err error) {
	w.fate = func(now string) error {
		if now != step {
			return nil
		}
		w.fate = nil
		return err
	}
}

func (w *world) spools() (paths []string) {
	_ = filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), "loads-") {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

var errBroken = errors.New("broken")

func TestWithTrueAnswersEveryRowArrivesOnce(t *testing.T) {
	t.Parallel()
	rows := []string{"1", "2", "3"}
	rapid.Check(t, func(r *rapid.T) {
		w := &world{dir: t.TempDir()}
		crashes := rapid.SliceOfN(rapid.IntRange(0, 20), 0, 4).Draw(r, "steps until each crash")
		for said := ""; ; {
			left := -1
			if len(crashes) > 0 {
				left, crashes = crashes[0], crashes[1:]
			}
			w.fate = func(string) error {
				if left == 0 {
					return errBroken
				}
				left--
				return nil
			}
			var source []string
			if !strings.Contains(string(w.journal), `"done"`) {
				source = rows
			}
			_, err := w.run(said, source...)
			if err == nil {
				break
			}
			if said = answer(err, "again"); strings.Contains(err.Error(), "batch "+strconv.Itoa(len(w.got))+" of") {
				said = answer(err, "arrived")
			}
		}
		require.Equal(r, rows, w.got)
		require.Empty(r, w.spools())
	})
}

func TestARefusalAfterTheFirstParcelKeepsTheRest(t *testing.T) {
	t.Parallel()
	for verdict, want := range map[string]string{"again": "abc", "skip": "ac", "discard": "axy"} {
		w := &world{dir: t.TempDir()}
		w.failAt("before b", outbox.NotArrived(errBroken))
		_, err := w.run("", "a", "b", "c")
		require.ErrorContains(t, err, "batch 2 of 3")
		require.True(t, connector.Explain(err, "").Pause)
		done, err := w.run(answer(err, verdict), "x", "y")
		require.NoError(t, err)
		require.Equal(t, want, strings.Join(w.got, ""))
		require.Equal(t, verdict == "skip", done.Receipt.Checks[len(done.Receipt.Checks)-1].Result == api.Warning)
	}
}

func TestAnAnswerHoldsForOneQuestionOnly(t *testing.T) {
	t.Parallel()
	w := &world{dir: t.TempDir()}
	w.failAt("after a", errBroken)
	_, err := w.run("", "a", "b")
	said := answer(err, "arrived")
	w.failAt("before b", errBroken)
	for range 2 {
		_, err = w.run(said, "a", "b")
		require.ErrorContains(t, err, "it is unknown whether batch 2 of 2")
	}
	require.Equal(t, []string{"a"}, w.got)
}

func TestALostSpoolOrAnotherSystemStopsAnUnfinishedLoad(t *testing.T) {
	t.Parallel()
	w := &world{dir: t.TempDir()}
	w.failAt("before b", outbox.NotArrived(&connector.Error{Err: errBroken, Passing: true}))
	_, err := w.run("", "a", "b")
	require.True(t, connector.Explain(err, "").Passing)
	w.system = "another"
	_, err = w.run("", "a", "b")
	require.ErrorContains(t, err, "is unfinished")
	w.system = ""
	require.NoError(t, os.Remove(w.spools()[0]))
	_, err = w.run("", "a", "b")
	require.ErrorContains(t, err, "cannot read the rest")
	require.Equal(t, []string{"a"}, w.got)
}

func TestARestoredJournalIsNoticed(t *testing.T) {
	t.Parallel()
	w := &world{dir: t.TempDir()}
	_, err := w.run("", "a")
	require.NoError(t, err)
	backup := w.journal
	_, err = w.run("", "b")
	require.NoError(t, err)
	w.journal = backup
	_, err = w.run("", "b")
	require.ErrorContains(t, err, "as after a restore")
	_, err = w.run(answer(err, "discard"), "c")
	require.NoError(t, err)
	require.Equal(t, []string{"a", "b", "c"}, w.got)
}

func TestAJournalFromBeforeTheFirstLoadIsNoticed(t *testing.T) {
	t.Parallel()
	w := &world{dir: t.TempDir()}
	backup := w.journal
	_, err := w.run("", "a")
	require.NoError(t, err)
	w.journal = backup
	for range 2 {
		_, err = w.run("", "a")
		require.ErrorContains(t, err, "as after a restore")
	}
	require.Equal(t, []string{"a"}, w.got)
}

func TestARefusedLogonAfterTheRowsLeavesThemInDoubt(t *testing.T) {
	t.Parallel()
	w := &world{dir: t.TempDir()}
	w.failAt("after a", outbox.InDoubt(&connector.Error{Err: errBroken, RefusedLogon: "sap"}))
	_, err := w.run("", "a")
	require.ErrorContains(t, err, "it is unknown whether")
}

func TestARunInPartsGoesOnAfterThePartThatWasCutShort(t *testing.T) {
	t.Parallel()
	w := &world{dir: t.TempDir()}
	request := connector.WriteRequest{Writer: connector.Writer{PipelineID: "1", Run: "1"}, Journal: w}
	open := func() connector.Destination {
		d, err := outbox.Open(t.Context(), request, outbox.Config{WorkDir: w.dir, Receiver: w})
		require.NoError(t, err)
		return d
	}
	commit := func(d connector.Destination, position string, rows ...string) error {
		load, err := d.Begin(t.Context(), schema)
		require.NoError(t, err)
		require.NoError(t, load.Write(t.Context(), memorytest.Batch(schema, rows...)))
		return load.Commit(t.Context(), connector.Checkpoint{Writer: request.Writer, Position: []byte(position), Partial: rows != nil})
	}
	d := open()
	require.NoError(t, commit(d, "1", "a"))
	w.failAt("before c", outbox.NotArrived(&connector.Error{Err: errBroken, Passing: true}))
	require.Error(t, commit(d, "2", "b", "c"))
	require.NoError(t, d.Close())

	d = open()
	require.EqualValues(t, "2", d.Checkpoint().Position)
	require.NoError(t, commit(d, "3"))
	require.Equal(t, []string{"a", "b", "c"}, w.got)
	require.Contains(t, d.Checkpoint().Receipt.Checks[0].Detail, "3 rows in 3 batches")
}
