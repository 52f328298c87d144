package openhub_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/sandboxtest"
	"github.com/spile-hq/spile/server/source/openhub"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

func TestSuite(t *testing.T) {
	for name, c := range map[string]struct {
		profile            sandbox.Profile
		transport, hub, by string
	}{
		"table": {sandbox.BW75, "native", sandbox.LedgerHub, "auto"}, "API": {sandbox.BW75, "soap", sandbox.LedgerHub, "api"},
		"bw4": {sandbox.BW4, "soap", sandbox.LedgerHub, "auto"}, "semantic": {sandbox.BW75, "native", "ZOH_CREDIT", "auto"},
	} {
		t.Run(name, func(t *testing.T) {
			s := sandboxtest.Start(t, sandbox.Options{Profile: c.profile})
			table := s.Table("/BIC/OH" + c.hub)
			table.FixedCurrency = map[string]string{"/BIC/ZAMT_EUR": "EUR"}
			sourcetest.Run(t, sourcetest.Fixture{
				Open: func(t testing.TB) *connector.Link {
					return sourcetest.OpenSAP(t, s, sourcetest.Transports[c.transport](s), openhub.Kind)
				},
				Object: "openhub:" + c.hub, Missing: "openhub:ZNONE", Options: api.Options{"read_with": c.by, "sends_stored_amounts": "true"},
				Rows: func(t testing.TB, schema *batch.Schema) [][]string {
					return sourcetest.SandboxRows(t, s, table.Name, schema)
				},
			})
		})
	}
}

func TestAPreviewShowsOnlyFinishedRequestsAndSetsNoStatus(t *testing.T) {
	each(t, nil, func(w *world) {
		preview := func() int {
			p, err := engine.Preview(w.Context(), w.From, w.Spec, 5, nil)
			require.NoError(w, err)
			return len(p.Rows)
		}
		request, _ := w.begin()
		require.Zero(w, preview())
		rows, _ := w.items(4)
		require.NoError(w, request.Write(rows...))
		request.Finish()
		require.Equal(w, 5, preview())
		require.Zero(w, w.sap.Counters().Calls[setStatus])
	})
}

func TestAFullReadSetsNoStatusAndNeverPassesAnEmptiedTableOffAsEmpty(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thirdParty)
	request, _ := w.begin()
	_, err := sourcetest.Read(t.Context(), w.From, sourcetest.Query{Object: object})
	require.ErrorContains(t, err, "still writing request "+request.ID)
	request.Finish()
	result, err := sourcetest.Read(t.Context(), w.From, sourcetest.Query{Object: object})
	require.NoError(t, err)
	require.Len(t, result.Rows, 3)
	require.Empty(t, request.Answers())
}

func TestThePageListsRequestsNewestFirst(t *testing.T) {
	each(t, func(s setup) bool { return s.appends && !s.api }, func(w *world) {
		green, _ := w.load(4)
		red, _ := w.begin()
		red.Fail()
		running, _ := w.begin()
		source, subject, err := w.From.Subject(w.Spec.From, "")
		require.NoError(w, err)
		sections, err := source.(connector.Detailer).Sections(w.Context(), subject.Object)
		require.NoError(w, err)
		var shown [][]api.Fact
		for row := range slices.Values(sections[0].Rows) {
			shown = append(shown, row[:3])
		}
		require.Equal(w, [][]api.Fact{
			{{Text: running.ID}, {Text: "running", Tone: "busy"}, {Text: "3"}},
			{{Text: red.ID}, {Text: "red", Tone: "bad"}, {Text: "3"}},
			{{Text: green.ID}, {Text: "green", Tone: "good"}, {Text: "4"}},
		}, shown)
		require.Regexp(w, `^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d$`, sections[0].Rows[2][3].Text)
	})
}

func TestAFileDestinationIsNotListedAndSaysWhy(t *testing.T) {
	t.Parallel()
	w := newWorld(t, emptied)
	w.Spec.From.Object = "openhub:zoh_taxfile"
	w.fails("has no table to read")
	listing, err := w.From.Listing("openhub")
	require.NoError(t, err)
	require.NoError(t, listing.List(t.Context(), "ZOH_TAX*", func(entry connector.Entry) error { return connector.Invalid("listed %s", entry.Object) }))
}
