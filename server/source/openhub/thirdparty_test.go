package openhub_test

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/sandbox"
	simulated "github.com/spile-hq/spile/server/sandbox/openhub"
	"github.com/spile-hq/spile/server/sap/abap"
)

func (w *world) reportFailure(message string) {
	source, subject, err := w.From.Subject(w.Spec.From, "")
	require.NoError(w, err)
	failure := connector.RunFailure{Subject: subject, Position: w.Feed.Last.Position, Journal: &w.journal, Message: message}
	require.NoError(w, source.(connector.FailureReporter).ReportFailure(w.Context(), failure))
}

func TestARequestStillLockedIsWaitedFor(t *testing.T) {
	t.Parallel()
	for _, empty := range []bool{false, true} {
		w := newWorld(t, viaAPI)
		w.hub.Behave(simulated.Quirks{EmptyWhenLocked: empty})
		request, want := w.load(5)
		unlock := request.Lock()
		require.True(t, w.fails("BW still refuses request "+request.ID).Passing)
		var calls atomic.Int32
		w.sap.BeforeCall(func(call sandbox.Call) {
			if call.Function == readData && calls.Add(1) == 3 {
				unlock()
			}
		})
		w.Spec.From.Options["lock_wait"] = "1m"
		w.delivers(want...)
		require.Equal(t, "G", statuses(request))
	}
}

func TestAGreenThatFailsIsMadeUpForWithoutReadingAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thirdParty)
	request, want := w.load(5)
	unlock := request.Lock()
	changes, err := w.Pipeline.Run(t.Context())
	require.ErrorContains(t, err, "is loaded, but BW could not be told")
	require.Equal(t, want, w.plain(changes))
	unlock()
	w.reportFailure("BW could not be told")
	require.Empty(t, request.Answers(), "a request that has arrived is not red")
	w.delivers()
	require.Equal(t, "G", statuses(request))
}

func TestOwnRedIsReadAgainAndAnotherOnesIsNot(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thirdParty)
	w.delivers()
	request, want := w.load(5)
	w.reportFailure(strings.Repeat("😀", 150))
	require.Equal(t, []simulated.Answer{{Status: "R", Message: strings.Repeat("😀", 100)}}, request.Answers())
	_, err := w.hub.Begin()
	require.ErrorContains(t, err, "is not green")

	own := w.journal
	w.journal = memoryJournal{}
	w.delivers()
	require.Contains(t, w.warnings(), "is red")
	w.journal = own
	w.delivers(want...)
	require.Equal(t, "RG", statuses(request))
}

func TestNoStatusIsSetIfThatIsSwitchedOff(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thirdParty)
	w.Spec.From.Options["report_status"] = "false"
	w.delivers()
	request, want := w.load(2)
	w.reportFailure("failed")
	w.delivers(want...)
	require.Empty(t, request.Answers())
}

func TestTheAPIServesAUserWhoMayNotReadTheTableButDoubtsItsYen(t *testing.T) {
	t.Parallel()
	w := newWorld(t, thirdParty)
	w.sap.DenyTable(w.hub.Table.Name)
	_, want := w.load(5)
	w.choose(w.fails("does not say whether it has moved the decimal point"))
	w.hub.Behave(simulated.Quirks{ByteOffsets: true})
	w.delivers(want...)
}

func TestALayoutThatDoesNotFitTheDictionaryIsRefused(t *testing.T) {
	t.Parallel()
	w := newWorld(t, viaAPI)
	w.load(2)
	set := func(row int, column, value string) simulated.Quirks {
		return simulated.Quirks{Layout: func(layout []abap.Struct) []abap.Struct {
			layout[row][column] = abap.Scalar(value)
			return layout
		}}
	}
	for text, quirks := range map[string]simulated.Quirks{
		"without a decimal point":  {ImpliedDecimals: true},
		"has 5 fields":             {Layout: func(layout []abap.Struct) []abap.Struct { return layout[:5] }},
		"does not name the fields": set(4, "FIELDNAME", "OTHER"),
		"leave gaps or overlap":    set(4, "OFFSET", "000001"),
		"do not hold records":      set(5, "OUTPUTLEN", "000900"),
	} {
		w.hub.Behave(quirks)
		w.fails(text)
	}
}

func TestBothRoutesGiveTheSameAwkwardValues(t *testing.T) {
	t.Parallel()
	var results [][]string
	for _, api := range []bool{false, true} {
		w := newWorld(t, setup{api: api, fields: "TEXT CHAR(255); DAY DATS; AT TIMS; ID RAW(2); RATE FLTP; N INT4; Q DEC(31,14)"})
		w.Spec.BadValues = "reject"
		_, err := w.hub.Load([][]string{
			{"  " + strings.Repeat("円😀", 80), "20240229", "235959", "00FF", "1.5e-300", "-2147483648", "-99999999999999999.99999999999999"},
			{},
			{"bad day", "20230229"},
		}, 2)
		require.NoError(t, err)
		changes, err := w.Pipeline.Run(t.Context())
		require.NoError(t, err)
		require.Contains(t, w.Feed.Rejected, "20230229")
		results = append(results, changes)
	}
	require.Len(t, results[0], 2)
	require.Equal(t, results[0], results[1])
}
