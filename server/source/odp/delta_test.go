package odp_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/hub"
	"github.com/spile-hq/spile/server/sandbox/odq"
)

func TestF18PagesOfAFirstLoadAndOfADelta(t *testing.T) {
	t.Parallel()
	for name, quirks := range map[string]odq.Quirks{
		"usual": {}, "empty pages": {EmptyPages: true, CreatedRows: true}, "delta link as next": {DeltaLinkAsNext: true},
		"no delta link": {NoDeltaLink: true, NewTokenWhenEmpty: true},
	} {
		for _, format := range []string{"json", "atom"} {
			t.Run(name+" "+format, func(t *testing.T) {
				t.Parallel()
				f := start(t, 250, hub.ODPOptions{Quirks: quirks})
				elsewhere := decoy(t)
				f.OData().SetLinks(hub.Links{Origin: elsewhere, Bare: true})
				p := f.pipeline(api.Options{"page_rows": "100", "format": format})
				require.Len(t, p.MustRun(t), 250)
				for id := range 250 {
					f.put(id, 7)
				}
				require.Len(t, p.MustRun(t), 250)
				require.Empty(t, p.MustRun(t))
				require.Equal(t, f.held(), p.Merged())
			})
		}
	}
}

func TestF19DescribingStartsNoExtraction(t *testing.T) {
	t.Parallel()
	f := start(t, 300, hub.ODPOptions{})
	require.Len(t, f.read(api.Options{"page_rows": "100"}).Rows, 300)
	counters := f.Counters()
	require.Equal(t, []int{1, 2, 0, 300}, []int{counters.Calls[hub.CallFull], counters.Calls[hub.CallPage], counters.Calls[hub.CallPreview], counters.RowsReturned["ZITEMS"]})
	require.Empty(t, f.odp.Tokens(f.User))
}

func TestF21TheTokenMovesOnlyWithTheRows(t *testing.T) {
	t.Parallel()
	for _, replay := range odq.Replays {
		f := start(t, 10, hub.ODPOptions{Quirks: odq.Quirks{Replay: replay}})
		p := f.pipeline(api.Options{"page_rows": "2"})
		p.MustRun(t)
		saved := string(p.Feed.Last.Position)
		for id := range 4 {
			f.put(id, 50)
		}
		p.FailAt(3) // After both pages were written.
		_, err := p.Run(t.Context())
		require.ErrorIs(t, err, enginetest.ErrCrash)
		require.Equal(t, saved, string(p.Feed.Last.Position))
		shown := f.subscription(p)
		require.Equal(t, api.SubscriptionLive, shown.State)
		require.Len(t, shown.History, 2)
		require.WithinDuration(t, time.Now().Add(24*time.Hour), *shown.ExpiresAt, time.Minute)
		f.put(9, 60)
		require.Len(t, p.MustRun(t), 5, replay)
		require.Equal(t, f.held(), p.Merged())
	}
}

func TestF22AReloadWithoutADeltaLink(t *testing.T) {
	t.Parallel()
	f := start(t, 2000, hub.ODPOptions{})
	p := f.pipeline(nil)
	p.MustRun(t)
	f.odp.Behave(odq.Quirks{NoDeltaLink: true, KeepOldTokens: true, TerminationDelay: 200 * time.Millisecond})
	p.Options.Reinitialize = true
	require.Len(t, p.MustRun(t), 2000)
	require.Empty(t, p.MustRun(t))

	f.odp.Behave(odq.Quirks{IgnoreTracking: true})
	p.Options.Reinitialize = true
	p.MustPause(t, "delta is not set up")
	p.MustPause(t, "subscription was ended")
}

func TestF23NeitherAPreviewNorASecondPipelineTakesChanges(t *testing.T) {
	t.Parallel()
	f := start(t, 20, hub.ODPOptions{})
	first, second := f.pipeline(nil), f.pipeline(nil)
	first.MustRun(t)
	f.put(3, 99)
	preview, err := engine.Preview(t.Context(), f.link, first.Spec, 5, nil)
	require.NoError(t, err)
	require.Len(t, preview.Rows, 5)
	require.Len(t, f.read(nil).Rows, 20)
	second.MustPause(t, "already has a subscription")
	require.Equal(t, api.SubscriptionForeign, f.subscription(second).State)
	require.Len(t, f.odp.Tokens(f.User), 1)
	require.Equal(t, []string{"K0003|99.00|EUR|3.000|update"}, first.MustRun(t))

	subscriber, subject := f.subscriber(first)
	name, err := subscriber.SubscriberOf(subject)
	require.NoError(t, err)
	subject.Object.Name = strings.Replace(strings.ToLower(subject.Object.Name), "_srv/", "_srv;v=0001/", 1) + "/"
	respelled, err := subscriber.SubscriberOf(subject)
	require.NoError(t, err)
	require.Equal(t, name, respelled)

	second.Options.Reinitialize = true
	require.Len(t, second.MustRun(t), 20)
	first.MustPause(t, "something else has read")
}

func TestF24EveryPairOfModeAndCounter(t *testing.T) {
	t.Parallel()
	f := start(t, 0, hub.ODPOptions{})
	require.NoError(t, f.odp.Table.Put([]string{"K", "100", "EUR", "0"}, []string{"L", "5", "EUR", "0"}))
	p := f.pipeline(nil)
	p.MustRun(t)
	send := func(mode string, counter int, row ...string) { require.NoError(t, f.odp.Enqueue(mode, counter, row)) }
	send("U", -1, "K", "-100", "EUR", "0")
	send("U", 1, "K", "130", "EUR", "0")
	send("D", 0, "L", "0", "", "0")
	send("C", 1, "M", "1", "JPY", "0")
	send("", 0, "M", "2", "JPY", "0")
	send("D", -1, "M", "-2", "JPY", "0")
	require.Equal(t, []string{
		"K|-100.00|EUR|0.000|before", "K|130.00|EUR|0.000|update", "L|0.00||0.000|delete",
		"M|1.00|JPY|0.000|insert", "M|2.00|JPY|0.000|update", "M|-2.00|JPY|0.000|reverse",
	}, p.MustRun(t))
	require.Equal(t, []string{"K|130.00|EUR|0.000"}, p.Merged())

	send("U", 0, "K", "1", "EUR", "0")
	p.MustPause(t, "additive")
	p.Options.Reinitialize = true
	p.MustRun(t)
	send("C", -1, "K", "1", "EUR", "0")
	p.MustPause(t, `mode "C" with counter "-1"`)
}

func TestALostTokenPausesAndNeverReloads(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		lose func(*fixture, *enginetest.Pipeline)
		says string
	}{
		"expired": {func(f *fixture, _ *enginetest.Pipeline) { f.odp.Expire() }, "expired"},
		"expired but listed": {func(f *fixture, _ *enginetest.Pipeline) {
			f.odp.Behave(odq.Quirks{ListExpired: true, ExpiredStatus: http.StatusGone, ExpiredBody: "gone"})
			f.odp.Expire()
		}, "may have expired"},
		"refused for hours": {func(f *fixture, p *enginetest.Pipeline) {
			f.Inject(sandbox.Fault{Function: hub.CallDelta, Times: 4, Exception: "RSODP_ODATA/013"})
			require.NoError(f.t, p.SourceJournal.Record(f.t.Context(), json.RawMessage(`{"busy_since":"2020-01-01T00:00:00Z"}`)))
		}, "may have expired"},
		"terminated": {func(f *fixture, p *enginetest.Pipeline) {
			subscriber, subject := f.subscriber(p)
			require.NoError(f.t, subscriber.Terminate(f.t.Context(), subject))
			require.Equal(f.t, api.SubscriptionGone, f.subscription(p).State)
		}, "was ended"},
		"read by a stranger": {func(f *fixture, p *enginetest.Pipeline) {
			stranger := f.pipeline(nil)
			stranger.Feed.Last = new(*p.Feed.Last)
			stranger.Writer.Epoch = 100
			f.put(1, 2)
			stranger.MustRun(t)
			require.True(f.t, f.subscription(p).History[1].Foreign)
		}, "something else has read"},
		"destination emptied": {func(_ *fixture, p *enginetest.Pipeline) {
			p.MustRun(t)
			p.Feed.Last, p.Feed.Rows = nil, nil
		}, "no longer holds the token"},
		"fetched too long ago": {func(f *fixture, p *enginetest.Pipeline) {
			f.put(1, 2)
			p.FailAt(2)
			_, err := p.Run(f.t.Context())
			require.ErrorIs(f.t, err, enginetest.ErrCrash)
			p.Spec.From.Options = api.Options{"retention": "1ns"}
		}, "may have deleted them"},
		"replay comes short": {func(f *fixture, p *enginetest.Pipeline) {
			f.put(1, 2)
			p.FailAt(2)
			_, err := p.Run(f.t.Context())
			require.ErrorIs(f.t, err, enginetest.ErrCrash)
			entry, _ := p.SourceJournal.Last(f.t.Context())
			require.NoError(f.t, p.SourceJournal.Record(f.t.Context(), json.RawMessage(strings.Replace(string(entry), `"rows":1`, `"rows":2`, 1))))
		}, "repeats only 1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := start(t, 5, hub.ODPOptions{})
			p := f.pipeline(nil)
			p.MustRun(t)
			c.lose(f, p)
			p.MustPause(t, c.says)
			require.Equal(t, 1, f.Counters().Calls[hub.CallInitial])
			p.Options.Reinitialize = true
			p.MustRun(t)
			require.Equal(t, f.held(), p.Merged())
		})
	}
}

func TestRequestsThatChangeSAPAreNotRepeatedBlindly(t *testing.T) {
	t.Parallel()
	f := start(t, 6, hub.ODPOptions{})
	p := f.pipeline(api.Options{"page_rows": "2"})
	f.Inject(sandbox.Fault{Function: hub.CallInitial, Times: 1, Exception: "RSODP_ODATA/013"})
	f.Inject(sandbox.Fault{Function: hub.CallPage, Times: 1, Exception: "RSODP_ODATA/012"})
	f.Inject(sandbox.Fault{Function: hub.CallPage, After: 2, Times: 1, Drop: true, AfterRows: 1})
	require.Len(t, p.MustRun(t), 6)

	f.put(1, 5)
	for _, call := range []string{hub.CallDelta, hub.CallTerminate} {
		p.Options.Reinitialize = call == hub.CallTerminate
		f.Inject(sandbox.Fault{Function: call, Times: 1, DropReply: true})
		_, err := p.Run(t.Context())
		require.True(t, connector.Explain(err, "").Passing, err)
		require.Equal(t, 1, f.Counters().Calls[call])
	}
}

// sums adds a feed up by key, as a destination does with an additive one.
func sums(rows []string) map[string]string {
	totals, out := map[string]*big.Rat{}, map[string]string{}
	for _, row := range rows {
		cells := strings.Split(row, "|")
		amount, _ := new(big.Rat).SetString(cells[1])
		if totals[cells[0]] != nil {
			amount.Add(amount, totals[cells[0]])
		}
		if totals[cells[0]], out[cells[0]] = amount, amount.FloatString(2); amount.Sign() == 0 {
			delete(out, cells[0])
		}
	}
	return out
}

func TestCrashesLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	for _, images := range []odq.Images{odq.AfterImages, odq.BeforeAndAfter, odq.Additive} {
		for i, replay := range odq.Replays {
			t.Run(fmt.Sprint(images, " ", replay), func(t *testing.T) {
				t.Parallel()
				random := rand.New(rand.NewPCG(uint64(images), uint64(i)))
				quirks := odq.Quirks{Replay: replay, EarlyToken: random.IntN(2) == 0, NewTokenWhenEmpty: random.IntN(2) == 0}
				f := start(t, 8, hub.ODPOptions{Images: images, Quirks: quirks})
				p := f.pipeline(api.Options{"page_rows": "2"})
				p.SourceJournal = &crashingJournal{step: p.Step}
				if images == odq.Additive {
					p.Spec.Images = "additive"
				}
				for range 30 {
					for range random.IntN(4) {
						f.put(random.IntN(12), 1+random.IntN(500))
					}
					if random.IntN(4) == 0 {
						require.NoError(t, f.odp.Table.Delete([]string{key(random.IntN(12))}))
					}
					p.FailAt(random.IntN(11))
					if _, err := p.Run(t.Context()); err != nil {
						require.ErrorIs(t, err, enginetest.ErrCrash)
					}
				}
				p.FailAt(0)
				p.MustRun(t)
				if images != odq.AfterImages {
					require.Equal(t, sums(f.held()), sums(p.Changes()))
				}
				if images != odq.Additive {
					require.Equal(t, f.held(), p.Merged())
				}
			})
		}
	}
}
