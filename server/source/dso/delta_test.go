package dso_test

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/changelog"
	"github.com/spile-hq/spile/server/sandbox/database"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/source/dso"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

// backlog is a pipeline on the change log of a standard aDSO.
type backlog struct {
	*enginetest.Pipeline
	*sandboxtest.Sandbox
	t      *testing.T
	active *database.Table
	log    *changelog.Log
}

func newBacklog(t *testing.T, options sandbox.Options) *backlog {
	t.Parallel()
	options.Rows = map[string]int{"ZBACKLOG": 40}
	s := sandboxtest.Start(t, options)
	from := api.From{Object: "dso:ZBACKLOG", Options: api.Options{"page_rows": "7", "part_rows": "10"}}
	return &backlog{
		Pipeline: enginetest.New(sourcetest.OpenSAP(t, s, s.URL, dso.Kind), api.PipelineSpec{From: from}),
		Sandbox:  s, t: t, active: s.Table(s.Company().DSO("ZBACKLOG").Content), log: s.Activations("ZBACKLOG"),
	}
}

// ops runs the pipeline and returns the operations that it sent.
func (b *backlog) ops() (ops []string) {
	b.t.Helper()
	for _, change := range b.MustRun(b.t) {
		ops = append(ops, change[strings.LastIndex(change, "|")+1:])
	}
	return ops
}

func (b *backlog) amount() int {
	return slices.IndexFunc(b.Feed.Schema.Fields, func(f batch.Field) bool { return f.Amount != "" })
}

// change gives rows another amount, in one activation.
func (b *backlog) change(amount string, rows ...int) {
	var changed [][]string
	for _, i := range rows {
		row := b.active.Row(i)
		row[b.amount()] = amount
		changed = append(changed, row)
	}
	require.NoError(b.t, b.active.Put(changed...))
}

func (b *backlog) requireCopy() {
	b.t.Helper()
	schema := *b.Feed.Schema
	schema.Fields = schema.Fields[:len(schema.Fields)-2]
	var want []string
	for _, row := range sourcetest.SandboxRows(b.t, b.Sandbox, b.Company().DSO("ZBACKLOG").Content, &schema) {
		want = append(want, strings.Join(row, "|"))
	}
	slices.Sort(want)
	require.Equal(b.t, want, b.Merged())
}

func TestF24ChangeLogKeepsOrderAndOperations(t *testing.T) {
	for name, options := range map[string]sandbox.Options{"sorted": {}, "unsorted": {NoSorting: true}, "bw4": {Profile: sandbox.BW4}} {
		t.Run(name, func(t *testing.T) {
			b := newBacklog(t, options)
			require.Len(t, b.ops(), 40)
			require.Empty(t, b.ops())
			var many []int
			for i := range 25 {
				many = append(many, i)
			}
			b.change("130.00", many...)
			row := b.active.Row(3)
			require.NoError(t, b.active.Delete(row[:b.active.KeyLen()]))
			require.NoError(t, b.active.Put(row))
			require.Equal(t, append(slices.Repeat([]string{"before", "update"}, 25), "reverse", "insert"), b.ops())
			require.Equal(t, 2, strings.Count(b.Logged.String(), "msg=Committed rows=1 "), "each request is a part")
			b.requireCopy()
		})
	}
}

func TestAnUnfinishedRequestHoldsUpLaterOnes(t *testing.T) {
	b := newBacklog(t, sandbox.Options{})
	b.ops()
	b.change("1.00", 0)
	first := b.log.Begin()
	b.change("2.00", 0)
	second := b.log.Begin()
	b.change("3.00", 0)
	second.Finish()
	require.Len(t, b.ops(), 2)
	require.Contains(t, b.Logged.String(), first.TSN+" is not finished")
	first.Finish()
	b.log.Begin().End(changelog.Deleted)
	b.log.Begin().Finish()
	require.Len(t, b.ops(), 4)
	b.requireCopy()
}

func TestACleanedUpLogPauses(t *testing.T) {
	b := newBacklog(t, sandbox.Options{})
	b.ops()
	b.change("1.00", 0)
	b.ops()
	b.change("2.00", 0)
	b.log.CleanUp(1)
	require.Len(t, b.ops(), 2, "what was read may go")
	b.change("3.00", 0)
	b.change("4.00", 1)
	b.log.CleanUp(1)
	b.MustPause(t, "was cleaned up before that was loaded")
	b.Pipeline.Options.Reinitialize = true
	b.ops()
	require.Empty(t, b.ops())
	b.requireCopy()
}

func TestADeletedRequestPauses(t *testing.T) {
	for name, loadedFirst := range map[string]bool{"read from the log": true, "seen by the first load": false} {
		t.Run(name, func(t *testing.T) {
			b := newBacklog(t, sandbox.Options{})
			b.ops()
			request := b.log.Begin()
			b.change("1.00", 0)
			if b.Pipeline.Options.Reinitialize = !loadedFirst; loadedFirst {
				request.Finish()
			}
			b.ops()
			request.End(changelog.Deleted)
			b.MustPause(t, "request "+request.TSN+" of ZBACKLOG was deleted")
		})
	}
}

func TestAnAdditiveFirstLoadMeetsNoActivation(t *testing.T) {
	b := newBacklog(t, sandbox.Options{})
	b.Spec.Images, b.Spec.Amounts = "additive", "stored"
	var once sync.Once
	b.BeforeCall(func(call sandbox.Call) {
		if call.Table == b.Company().DSO("ZBACKLOG").Content {
			once.Do(func() { require.NoError(t, b.Churn().Step()) })
		}
	})
	changes, err := b.Run(t.Context())
	require.ErrorContains(t, err, "could be summed twice")
	require.True(t, connector.Explain(err, "").Passing)
	require.Empty(t, changes)

	for range 5 {
		b.ops()
		require.NoError(t, b.Churn().Step())
	}
	b.ops()
	difference := new(big.Rat)
	for _, change := range b.Changes() {
		amount, _ := new(big.Rat).SetString(strings.Split(change, "|")[b.amount()])
		difference.Add(difference, amount)
	}
	for row := range b.active.All() {
		amount, _ := new(big.Rat).SetString(row[b.amount()])
		difference.Sub(difference, amount)
	}
	require.Zero(t, difference.Sign())
}

func TestACopyEqualsAChangingDSO(t *testing.T) {
	b := newBacklog(t, sandbox.Options{})
	var changing atomic.Bool
	var calls atomic.Int64
	b.BeforeCall(func(sandbox.Call) {
		if changing.Load() && calls.Add(1)%9 == 0 {
			require.NoError(t, b.Churn().Step())
		}
	})
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		changing.Store(true)
		for range 10 {
			b.FailAt(random.IntN(14))
			if _, err := b.Run(t.Context()); err != nil {
				require.ErrorIs(t, err, enginetest.ErrCrash)
			}
		}
		changing.Store(false)
		b.FailAt(0)
		b.ops()
		b.ops()
		b.requireCopy()
		b.Feed.Last, b.Feed.Rows = nil, nil
	}
}

func TestOnlyAStandardADSOHasItsOwnDelta(t *testing.T) {
	b := newBacklog(t, sandbox.Options{})
	for object, reason := range map[string]string{"dso:ZSALES": "only the change log of an advanced one", "dso:ZSALESCUB": "it writes no change log"} {
		b.Spec.From.Object = object
		_, err := b.Run(t.Context())
		require.ErrorContains(t, err, reason)
	}
}
