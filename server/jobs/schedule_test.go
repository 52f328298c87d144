package jobs_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/jobs"
	"github.com/spile-hq/spile/server/store"
)

// timetable is a world whose schedules go by a clock that the test sets.
type timetable struct {
	*world
	now atomic.Pointer[time.Time]
}

// newTimetable starts on a Monday.
func newTimetable(t *testing.T) *timetable {
	w := &timetable{world: newWorld(t)}
	w.set("01-04 10:07")
	w.clock = func() time.Time { return *w.now.Load() }
	w.store = w.store.WithClock(w.clock)
	w.web = w.process(jobs.Config{})
	return w
}

const dayAndTime = "01-02 15:04"

func (w *timetable) set(text string) {
	now, err := time.Parse("2006 "+dayAndTime, "2027 "+text)
	require.NoError(w, err)
	w.now.Store(&now)
}

func (w *timetable) save(name, schedule string, edits ...func(*api.PipelineSpec)) {
	spec := api.PipelineSpec{From: api.From{Connection: "from", Object: "rows:x"}, To: api.To{Connection: "to", Object: "rows:" + name}, Schedule: schedule}
	for _, edit := range edits {
		edit(&spec)
	}
	stored, _ := w.store.Pipeline(w.Context(), name) // A new one has revision 0.
	_, err := w.store.SavePipeline(w.Context(), name, api.PipelineInput{Spec: spec, Revision: stored.Revision})
	require.NoError(w, err)
}

func (w *timetable) pipeline(name string) api.Pipeline {
	pipeline, err := w.store.Pipeline(w.Context(), name)
	require.NoError(w, err)
	return pipeline
}

// at looks for due work at a time, and requires the number of runs that p has had and its next time.
func (w *timetable) at(now string, runs int, next string) {
	w.Helper()
	w.set(now)
	require.NoError(w, w.web.StartDue(w.Context()))
	page, err := w.store.Runs(w.Context(), api.RunQuery{Pipeline: "p"})
	require.NoError(w, err)
	require.Len(w, page.Items, runs, "at %s", now)
	shown := ""
	if at := w.pipeline("p").NextRunAt; at != nil {
		shown = at.UTC().Format(dayAndTime)
	}
	require.Equal(w, next, shown, "at %s", now)
}

func (w *timetable) endLastRun() { w.cancel(w.pipeline("p").LastRun.ID) }

func TestADueTimeGivesOneRunAmongManyProcesses(t *testing.T) {
	w := newTimetable(t)
	w.save("p", "*/15 * * * *")
	w.at("01-04 10:14", 0, "01-04 10:15")
	w.set("01-04 10:15")
	w.worker(jobs.Config{})
	var processes sync.WaitGroup
	for range 4 {
		q := w.process(jobs.Config{})
		processes.Go(func() {
			for range 10 {
				assert.NoError(t, q.StartDue(t.Context()))
			}
		})
	}
	processes.Wait()
	require.Equal(t, store.Scheduler, w.ends(w.pipeline("p").LastRun.ID, api.RunSucceeded).StartedBy)
	w.at("01-04 10:16", 1, "01-04 10:30")
	require.Equal(t, api.Fresh, w.pipeline("p").Health)
}

func TestMissedTimesAreCaughtUpOnceAndRunsNeverOverlap(t *testing.T) {
	w := newTimetable(t)
	w.save("p", "every 1h")
	w.set("01-07 09:30")
	require.Equal(t, api.Late, w.pipeline("p").Health)
	w.web = w.process(jobs.Config{})
	w.at("01-07 09:30", 1, "01-07 10:07")
	w.at("01-07 13:00", 1, "01-07 10:07")
	w.endLastRun()
	w.at("01-07 13:01", 2, "01-07 13:07")
}

func TestAClockSetBack(t *testing.T) {
	w := newTimetable(t)
	w.save("p", "0 12 * * *")
	w.at("01-04 12:00", 1, "01-05 12:00")
	w.endLastRun()
	w.at("01-04 11:00", 1, "01-05 12:00")
	w.at("01-04 12:00", 1, "01-05 12:00")

	// A clock that was months ahead must not silence the pipeline until then.
	w.at("09-01 08:00", 2, "09-01 12:00")
	w.endLastRun()
	w.at("01-04 12:05", 2, "01-05 12:00")

	w.save("p", "every 15m")
	w.at("01-04 11:05", 2, "01-04 11:20")
}

func TestWhatHoldsAScheduleBack(t *testing.T) {
	w, ctx := newTimetable(t), t.Context()
	w.save("p", "0 * * * *")
	w.set("01-04 11:00")
	w.save("p", "0 * * * *", func(spec *api.PipelineSpec) { spec.Where = "ID != ''" })
	require.NoError(t, w.store.PausePipeline(ctx, "p", "a test"))
	w.at("01-04 11:00", 0, "01-04 11:00")
	require.NoError(t, w.store.ResumePipeline(ctx, "p"))

	to, err := w.store.SealedConnection(ctx, "to")
	require.NoError(t, err)
	require.NoError(t, w.store.PauseConnection(ctx, to.Version, "a test"))
	w.at("01-04 11:01", 0, "01-04 11:00")
	require.NoError(t, w.store.ResumeConnection(ctx, "to"))

	to.Blackouts = []string{"Mon 12:00-16:30 Europe/Berlin"}
	_, err = w.store.SaveConnection(ctx, to.Connection, nil)
	require.NoError(t, err)
	w.at("01-04 15:29", 0, "01-04 15:30")
	require.True(t, w.pipeline("p").Blackout)
	require.Empty(t, w.pipeline("p").Health, "waiting out a blackout is not being late")
	w.at("01-04 15:30", 1, "01-04 16:00")
	w.endLastRun()

	w.save("p", "0 * * * *", func(spec *api.PipelineSpec) { spec.ScheduleOff = true })
	w.at("01-04 19:10", 1, "")
	w.save("p", "0 * * * *")
	w.at("01-04 19:10", 1, "01-04 20:00")
}

func TestABlackoutHoldsBackQueuedRunsAndRetries(t *testing.T) {
	w, ctx := newTimetable(t), t.Context()
	from, err := w.store.SealedConnection(ctx, "from")
	require.NoError(t, err)
	from.Blackouts = []string{"11:01-11:30", "11:40-11:50"}
	_, err = w.store.SaveConnection(ctx, from.Connection, nil)
	require.NoError(t, err)
	w.save("p", "0 11 * * *")
	w.at("01-04 11:00", 1, "01-05 11:00")
	scheduled := w.pipeline("p").LastRun.ID
	w.set("01-04 11:01")
	// With one worker, a later run of another pipeline shows that this one has had its turn.
	waitsAfter := func(attempts int) {
		w.ends(w.start("by-hand"), api.RunSucceeded)
		time.Sleep(700 * time.Millisecond) // Another sweep.
		run, err := w.store.Run(ctx, scheduled)
		require.NoError(t, err)
		require.Equal(t, api.RunQueued, run.Status)
		require.EqualValues(t, attempts, run.Attempt)
	}
	w.read = func(context.Context, *system) error {
		if w.reads.Load() != 2 {
			return nil
		}
		w.set("01-04 11:40")
		return &connector.Error{Origin: connector.InSource, Passing: true, Err: errors.New("busy")}
	}
	w.worker(jobs.Config{Workers: 1})
	waitsAfter(0)
	w.set("01-04 11:30")
	w.until(func() bool { return w.reads.Load() == 2 })
	waitsAfter(1)

	w.ends(w.start("p"), api.RunSucceeded)
	w.ends(scheduled, api.RunSucceeded)
}

func TestAWokenRunWaitsOutABlackout(t *testing.T) {
	w, ctx := newTimetable(t), t.Context()
	from, err := w.store.SealedConnection(ctx, "from")
	require.NoError(t, err)
	from.Blackouts = []string{"10:00-10:30"}
	_, err = w.store.SaveConnection(ctx, from.Connection, nil)
	require.NoError(t, err)
	w.save("p", "")
	woken, err := w.web.Wake(ctx, w.store, "p")
	require.NoError(t, err)
	w.worker(jobs.Config{Workers: 1})
	w.ends(w.start("by-hand"), api.RunSucceeded)
	require.Equal(t, api.RunQueued, w.pipeline("p").LastRun.Status)
	w.set("01-04 10:30")
	w.ends(woken, api.RunSucceeded)
}

func TestAFollowerRunsOnlyAfterASuccess(t *testing.T) {
	w := newTimetable(t)
	w.save("leader", "")
	w.save("p", "after leader")
	w.read = func(context.Context, *system) error {
		if w.reads.Load() == 1 {
			return errors.New("a dump")
		}
		return nil
	}
	w.worker(jobs.Config{})
	lead := func(status api.RunStatus) {
		run, err := w.web.StartRun(t.Context(), w.store, store.RunRequest{Pipeline: "leader"})
		require.NoError(t, err)
		w.ends(run.ID, status)
	}
	lead(api.RunFailed)
	require.Equal(t, api.Failing, w.pipeline("leader").Health)
	w.at("01-04 10:08", 0, "")
	lead(api.RunSucceeded)
	w.until(func() bool { return w.pipeline("p").Health == api.Fresh })
	w.at("01-04 10:09", 1, "")
	require.Empty(t, w.pipeline("leader").Health, "without a schedule nothing says how fresh it should be")
}
