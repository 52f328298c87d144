//go:build interop

package delta

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/interop/kafka/broker"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/interop/stores"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/odq"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
)

// catchUpRuns bounds the unharmed runs after a harmed one. A replay may end at the token after the old one.
const catchUpRuns = 3

// runKind is what a harmed run does.
type runKind string

const (
	deltaRun  runKind = "delta"
	firstLoad runKind = "first load"
	reload    runKind = "re-initialisation"
)

// runKinds is how often a round draws each.
var runKinds = []runKind{deltaRun, deltaRun, deltaRun, deltaRun, firstLoad, reload}

// lane is one method and one destination, with an SAP system and an installation of their own.
type lane struct {
	*testing.T
	*spiletest.Installation
	// index is the method's place in methods.
	index       int
	method      method
	destination destination
	dice        *rand.Rand
	sap         *sandboxtest.Sandbox
	server      *postgrestest.Server
	broker      func() *broker.Broker
	stores      map[string]func() *stores.Server
	// stepsOf holds the kill points of each kind of run.
	stepsOf map[runKind][]string

	pipelines int
	pipeline  string
	spec      api.PipelineSpec
	// target names the pipeline's place in the destination.
	target string
	source atomic.Pointer[source]
	// restless is how many more calls to SAP are each preceded by changes.
	restless atomic.Int32
	// surplus is by how much the feed is longer than the source's list of changes, once that is known.
	surplus *int64
	// superseded is how many changes of a feed came before the last re-initialisation.
	superseded int
	worker     *spiletest.Process
}

// lanesAtOnce is above -parallel, since lanes often wait for leases. With many more, each one's
// Postgres and processes starve the others on two cores.
const lanesAtOnce = 6

func eachLane(t *testing.T, seed uint64, test func(*lane)) {
	var lanes errgroup.Group
	lanes.SetLimit(lanesAtOnce)
	sharedBroker := sync.OnceValue(func() *broker.Broker { return broker.Start(t, broker.QuickStart) })
	sharedStores := map[string]func() *stores.Server{}
	for kind, start := range stores.Starters {
		sharedStores[kind] = sync.OnceValue(func() *stores.Server { return start(t) })
	}
	for n, name := range slices.Sorted(maps.Keys(destinations)) {
		for i, method := range methods {
			lanes.Go(func() error {
				t.Run(name+"/"+method.name, func(t *testing.T) {
					l := &lane{T: t, broker: sharedBroker, stores: sharedStores, index: i, method: method, dice: rand.New(rand.NewPCG(seed, uint64(n*len(methods)+i)))}
					l.setUp(destinations[name])
					test(l)
				})
				return nil
			})
		}
	}
	require.NoError(t, lanes.Wait())
}

func (l *lane) setUp(open func(*lane) destination) {
	l.sap, l.server = sandboxtest.Start(l, sandbox.Options{}), postgrestest.StartDurable(l)
	l.sap.BeforeCall(func(call sandbox.Call) {
		source := l.source.Load()
		reads := source != nil && (call.Function == hub.CallPage || call.Table == source.table.Name && source.odp == nil)
		if reads && l.restless.Add(-1) >= 0 {
			assert.NoError(l, source.churn.Step())
		}
	})
	l.Installation = spiletest.Install(l, "SPILE_DATABASE_URL="+l.server.URL(), "SPILE_RETRY_AFTER=100ms")
	l.MustApply(api.Config{Connections: map[string]api.ConnectionSpec{"sap": {URL: l.sap.URL, Password: l.sap.Password}}})
	l.destination = open(l)
	l.stepsOf = map[runKind][]string{}
	for _, kind := range []runKind{firstLoad, reload, deltaRun} {
		l.finish(l.prepare(kind)())
		l.stepsOf[kind] = l.stopWorker().Steps()
		require.Subset(l, l.stepsOf[kind], []string{"engine.wrote", "run.committing", "engine.committed"})
	}
}

func (l *lane) steps() (all []string) {
	for _, kind := range runKinds {
		for _, step := range l.stepsOf[kind] {
			if !slices.Contains(all, step) {
				all = append(all, step)
			}
		}
	}
	return all
}

// prepare changes the source, and returns what starts a run of this kind.
func (l *lane) prepare(kind runKind) (start func() int64) {
	switch kind {
	case firstLoad:
		l.newPipeline()
	case reload:
		if l.method.additive() && l.spec.To.Write == "append" {
			// A feed that is summed takes no second first load.
			l.aimAt(l.target + "r")
		} else {
			l.superseded, l.surplus = len(l.destination.read(l.target)), nil
		}
	}
	l.change()
	return func() int64 {
		run, err := l.StartRunWith(l.Context(), l.pipeline, "", api.RunOptions{Reinitialize: kind == reload})
		require.NoError(l, err)
		return run.ID
	}
}

func (l *lane) stopWorker() (stopped *spiletest.Process) {
	stopped, l.worker = l.worker, nil
	stopped.Stop()
	return stopped
}

func (l *lane) newPipeline() {
	l.pipelines++
	l.pipeline = fmt.Sprint("items_", l.pipelines)
	source, spec := l.newSource("Z" + strings.ToUpper(l.pipeline))
	l.source.Store(source)
	l.spec = spec
	l.aimAt(l.pipeline)
}

func (l *lane) aimAt(target string) {
	l.target, l.spec.To, l.surplus, l.superseded = target, l.destination.to(target), nil, 0
	l.MustApply(api.Config{Pipelines: map[string]api.PipelineSpec{l.pipeline: l.spec}})
}

func (l *lane) change() { require.NoError(l, l.source.Load().churn.Step()) }

// round harms one run of a changing source, and requires that the destination then catches up exactly.
func (l *lane) round(h harm, replay odq.Replay) {
	for h.kind == "" {
		if kind := runKinds[l.dice.IntN(len(runKinds))]; h.step == "" || slices.Contains(l.stepsOf[kind], h.step) {
			h.kind = kind
		}
	}
	start := l.prepare(h.kind)
	quirks := odq.Quirks{Replay: replay, NewTokenWhenEmpty: l.dice.IntN(2) == 0, EarlyToken: l.dice.IntN(2) == 0}
	if odp := l.source.Load().odp; odp != nil {
		odp.Behave(quirks)
	}
	l.Logf("%s: %s, in a %s, replay %s, early token %t", l.pipeline, h.name, h.kind, replay, quirks.EarlyToken)
	l.restless.Store(2)
	h.do(l, start)
	l.catchUp()
	l.stopWorker()
}

// finish sees a run to success, with a sound worker. The API may fail for a moment after a restart of its database.
func (l *lane) finish(id int64) {
	if l.worker == nil {
		l.worker = l.Worker()
	}
	for giveUp := time.Now().Add(spiletest.Patience); ; time.Sleep(25 * time.Millisecond) {
		run, err := l.Client.Run(l.Context(), id)
		if err == nil && run.Status.Ended() || time.Now().After(giveUp) {
			require.NoError(l, err)
			require.Equal(l, api.RunSucceeded, run.Status, "run %d: %+v", id, run.Failure)
			return
		}
	}
}

// catchUp runs the pipeline on a source that holds still, until the destination equals it.
func (l *lane) catchUp() {
	l.restless.Store(0)
	for runs := 1; ; runs++ {
		l.finish(l.Start(l.pipeline))
		records := l.destination.read(l.target)
		found, isFeed := l.stateOf(records)
		if truth := l.truth(); runs == catchUpRuns || maps.Equal(truth, found) {
			require.Equal(l, truth, found)
			if isFeed && l.method.odp {
				l.requireEveryChangeOnce(len(records))
			}
			return
		}
	}
}

func (l *lane) stateOf(records [][]string) (found state, isFeed bool) {
	var err error
	if isFeed = len(records) > 0 && len(records[0]) > len(columns); isFeed {
		found, err = replayed(l, records, l.superseded, l.method.additive())
	} else {
		found, err = merged(l, records)
	}
	require.NoError(l, err)
	if l.method.additive() {
		// Differences only bring a deleted row to zero.
		maps.DeleteFunc(found, func(_ string, r row) bool { return r.amount == 0 && r.quantity == 0 })
	}
	return found, isFeed
}

// requireEveryChangeOnce finds a lost change that a later one of the same row would hide.
func (l *lane) requireEveryChangeOnce(records int) {
	surplus := int64(records) - l.source.Load().changes.Load()
	if l.surplus == nil {
		l.surplus = &surplus
	}
	require.Equal(l, *l.surplus, surplus, "the feed did not grow by the source's changes")
}
