package saprows_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/chains"
	"github.com/spile-hq/spile/server/sandbox/pushing"
)

func startOrders(t *testing.T) *site {
	t.Helper()
	return start(t, sandbox.BW4, "*DOC_NUMBER CHAR(10); *S_ORD_ITEM INT4; CALDAY DATS; ZSTATUS CHAR(8); ZCOUNT INT4; AMOUNT CURR(17,2) @CURRENCY; CURRENCY CUKY",
		api.To{Object: "dso:" + sandbox.WritableDSO, Options: api.Options{"chain": sandbox.ActivationChain, "batch_rows": "2"}},
		[]string{"1", "10", "20261231", "OPEN", "-3", "250.00", "EUR"}, []string{"2", "10", "", "OPEN", "0", "250.00", "JPY"}, []string{"3", "10", "", `A"B`, "7", "250.00", "KWD"})
}

var orders = []string{"0000000001|000010|20261231|250.00|EUR", "0000000002|000010|00000000|250.00|JPY", "0000000003|000010|00000000|250.00|KWD"}

func (s *site) active() []string {
	return held(s.SAP.Table("/BIC/AZSTAGE_SO2"), "DOC_NUMBER", "S_ORD_ITEM", "CALDAY", "AMOUNT", "CURRENCY")
}

func (s *site) requests() []pushing.Request {
	return s.SAP.WriteInterface(sandbox.WritableDSO).Requests()
}

func (s *site) recordsLoaded() (records int) {
	for _, request := range s.requests() {
		records += request.Records
	}
	return records
}

func TestF03LoadingAppliesTheReverseShiftOnce(t *testing.T) {
	s := startOrders(t)
	run := s.succeeds("")
	require.Equal(t, orders, s.active())
	require.Equal(t, []string{"250.00", "25000", "25.000"}, trimmed(run.Receipt.Totals))
	require.Len(t, s.requests(), 2)
	require.Len(t, s.SAP.Chains().Runs(sandbox.ActivationChain), 1)
	for _, name := range []string{"Sent", "Inbound table", "Activation"} {
		require.Equal(t, api.Passed, check(run, name).Result, name)
	}
	require.Regexp(t, `Sent.*took.*Activated.*took`, s.log(run))

	s.spec.Amounts = "stored"
	_, err := s.Client.Apply(t.Context(), api.Config{Pipelines: map[string]api.PipelineSpec{"p": s.spec}}, false)
	require.NoError(t, err)
	require.Equal(t, api.RunSucceeded, s.Finish(s.Client.StartRunWith(t.Context(), "p", "", api.RunOptions{AcceptSchema: true})).Status)
	require.Equal(t, orders, s.active(), "stored amounts are not shifted")

	back := api.PipelineSpec{From: api.From{Connection: "sap", Object: "dso:ZSTAGE_SO"}, To: api.To{Connection: "files", Object: "file:back.csv"}, Columns: []string{"AMOUNT", "CURRENCY"}}
	_, err = s.Client.Apply(t.Context(), api.Config{Pipelines: map[string]api.PipelineSpec{"back": back}}, false)
	require.NoError(t, err)
	require.Equal(t, run.Receipt.Totals, s.Finish(s.Client.StartRun(t.Context(), "back", "")).Receipt.Totals)
	text, err := os.ReadFile(filepath.Join(s.FilesRoot(), "back.csv"))
	require.NoError(t, err)
	require.Regexp(t, `(?m)^25000(\.0+)?,JPY`, string(text))
}

// trimmed gives totals with the decimals of EUR, JPY and KWD.
func trimmed(totals []api.Total) (sums []string) {
	for _, total := range totals {
		whole, fraction, _ := bytes.Cut([]byte(total.Sum), []byte("."))
		places := map[string]int{"EUR": 2, "KWD": 3}[total.Currency]
		fraction = append(bytes.TrimRight(fraction, "0"), "000"...)
		sums = append(sums, string(bytes.TrimSuffix([]byte(string(whole)+"."+string(fraction[:places])), []byte("."))))
	}
	return sums
}

func TestF30BadCharactersAreCaughtBeforeAnythingIsSent(t *testing.T) {
	s := startOrders(t)
	for _, status := range []string{"A\tB", "!A", "#", "open", "A$B"} {
		require.NoError(t, s.in.Put([]string{"4", "10", "", status, "0", "1.00", "EUR"}))
		s.fails("", "ZSTATUS")
		require.Empty(t, s.requests())
	}
}

func TestF30AFailedActivationGivesBWsMessageAndTheRequest(t *testing.T) {
	s := startOrders(t)
	s.spec.Mode, s.spec.Delta = api.DeltaMode, &api.Delta{Method: "compare"}
	s.SAP.DenyTable("RSALLOWEDCHAR")
	require.NoError(t, s.in.Put([]string{"4", "10", "", "A$B", "0", "1.00", "EUR"}))
	failure := s.fails("", "not activated", `"A$B" of characteristic ZSTATUS contains invalid characters`)
	require.Contains(t, failure.Detail, s.requests()[1].TSN)
	require.Empty(t, s.active())
	_, err := s.Client.StartRun(t.Context(), "p", "")
	require.ErrorContains(t, err, "paused")

	require.NoError(t, s.SAP.Table("RSALLOWEDCHAR").Put([]string{"S", "$"}))
	run := s.succeeds(s.answer(failure, "Try again"))
	require.Len(t, s.active(), 4)
	require.EqualValues(t, 4, run.Receipt.Written)
	require.Zero(t, s.succeeds("").Receipt.Written)
	require.Equal(t, 4, s.recordsLoaded(), "nothing was sent again")
}

func TestAGreenChainThatActivatesNothingIsNoSuccess(t *testing.T) {
	s := startOrders(t)
	s.SAP.Chains().Define(chains.Chain{Name: "ZIDLE", Processes: []chains.Process{{Type: "ABAP", Run: func(context.Context, *chains.Step) error { return nil }}}})
	s.spec.To.Options["chain"] = "ZIDLE"
	failure := s.fails("", "not activated", "ended green all the same")
	for _, request := range s.requests() {
		require.NoError(t, s.SAP.WriteInterface(sandbox.WritableDSO).Delete(request.TSN))
	}
	s.spec.To.Options["chain"] = sandbox.ActivationChain
	failure = s.fails(s.answer(failure, "Try again"), "not activated")
	s.succeeds(s.answer(failure, "Give this load up"))
	require.Equal(t, orders, s.active())
}

func TestALostRequestOrReplyDoublesNothing(t *testing.T) {
	s := startOrders(t)
	loaded := 0
	for _, call := range []string{pushing.CallOpen, pushing.CallSend, pushing.CallClose} {
		for _, fault := range []sandbox.Fault{{Drop: true}, {DropReply: true}} {
			fault.Function, fault.After, fault.Times = call, 1, 1
			remove := s.SAP.Inject(fault)
			s.succeeds("")
			remove()
			loaded += len(orders)
			require.Equal(t, loaded, s.recordsLoaded(), "%+v", fault)
			require.Equal(t, orders, s.active())
		}
	}
}

func TestAnEndedSessionGetsANewToken(t *testing.T) {
	s := startOrders(t)
	s.SAP.BeforeCall(func(call sandbox.Call) {
		if call.Function == pushing.CallClose {
			s.SAP.OData().EndSessions()
		}
	})
	require.Equal(t, 1, s.succeeds("").Attempt)
	require.Equal(t, orders, s.active())
	require.Equal(t, 2, s.SAP.Counters().Calls[pushing.CallToken])
}

func TestARequestWithOtherAmountsStaysOpen(t *testing.T) {
	s := startOrders(t)
	s.SAP.BeforeCall(func(call sandbox.Call) {
		if call.Function == pushing.CallSend {
			body, _ := io.ReadAll(call.Request.Body)
			call.Request.Body = io.NopCloser(bytes.NewReader(bytes.Replace(body, []byte("250.00"), []byte("2.50"), 1)))
		}
	})
	s.fails("", "other values than were sent in AMOUNT:")
	require.Equal(t, "Y", s.requests()[0].Status)
	require.Empty(t, s.SAP.Chains().Runs(sandbox.ActivationChain))
}

func TestDeletesReachTheActiveTable(t *testing.T) {
	s := startOrders(t)
	s.spec.Mode, s.spec.Delta = api.DeltaMode, &api.Delta{Method: "compare"}
	s.succeeds("")
	require.NoError(t, s.in.Delete([]string{"2", "10"}))
	require.NoError(t, s.in.Put([]string{"3", "10", "", "OPEN", "7", "0.01", "KWD"}))
	s.succeeds("")
	require.Equal(t, []string{orders[0], "0000000003|000010|00000000|0.01|KWD"}, s.active())
	s.succeeds("")
	require.Len(t, s.SAP.Chains().Runs(sandbox.ActivationChain), 2, "a run without changes starts no chain")
}

func TestWhatCouldNotBeConfirmedIsRefusedFirst(t *testing.T) {
	s := startOrders(t)
	for _, table := range []string{"RSPMREQUEST", "/BIC/AZSTAGE_SO1"} {
		restore := s.SAP.DenyTable(table)
		s.fails("", "S_TABU_NAM")
		restore()
	}
	s.spec.To.Options["chain"] = "ZNONE"
	s.fails("", "ZNONE")
	s.spec.To.Options["chain"] = ""
	s.fails("", "name the process chain")
	s.spec.To.Connection = "sap"
	s.fails("", "does not allow writing")
	require.Empty(t, s.requests())
}

func TestAnInboundOnlyObjectNeedsNoChain(t *testing.T) {
	s := start(t, sandbox.BW4, "*COMP_CODE CHAR(4); ZPOSTTEXT CHAR(50)", api.To{Object: "dso:ZSTG_BANK"}, []string{"9999", "Gebühr 手数料"})
	s.fails("", "append")
	s.spec.To.Write = "append"
	s.succeeds("")
	require.Contains(t, held(s.SAP.Table("/BIC/AZSTG_BANK1"), "COMP_CODE", "/BIC/ZPOSTTEXT"), "9999|Gebühr 手数料")
}

func TestADataMartTakesOnlyNewRowsInItsOwnCurrency(t *testing.T) {
	s := start(t, sandbox.BW4, "*COMP_CODE CHAR(4); ZAMT_EUR CURR(17,2) @LOC_CURRCY; LOC_CURRCY CUKY", api.To{Object: "dso:ZGLBAL", Write: "append"},
		[]string{"9998", "1.50", "EUR"}, []string{"9999", "250.00", "JPY"})
	s.spec.Mode, s.spec.Delta = api.DeltaMode, &api.Delta{Method: "compare"}
	s.fails("", "another currency than EUR")
	require.NoError(t, s.in.Delete([]string{"9999"}))
	s.succeeds("")
	require.Contains(t, held(s.SAP.Table("/BIC/AZGLBAL1"), "COMP_CODE", "/BIC/ZAMT_EUR"), "9998|1.50")

	require.NoError(t, s.in.Put([]string{"9998", "2.50", "EUR"}))
	s.fails("", "adds up whatever it is sent")
	require.Len(t, s.SAP.WriteInterface("ZGLBAL").Requests(), 1)
}

func TestAStagingObjectCountsOnlyOnceActivated(t *testing.T) {
	s := startOrders(t)
	definitions := s.SAP.Table("RSOADSO")
	for _, row := range slices.Collect(definitions.All()) {
		row = slices.Clone(row)
		row[definitions.Type.FieldIndex("WRITE_CHANGELOG")] = ""
		require.NoError(t, definitions.Put(row))
	}
	s.SAP.Chains().Define(chains.Chain{Name: "ZIDLE", Processes: []chains.Process{{Type: "ABAP", Run: func(context.Context, *chains.Step) error { return nil }}}})
	s.spec.To.Options["chain"] = "ZIDLE"
	failure := s.fails("", "not activated")
	s.spec.To.Options["chain"] = sandbox.ActivationChain
	s.succeeds(s.answer(failure, "Try again"))
	require.Equal(t, orders, s.active())
}

func TestAUnitAsPeopleSeeItIsNotLoaded(t *testing.T) {
	s := startOrders(t)
	s.spec.To.Mapping = api.Mapping{"UNIT": {Constant: "PC"}}
	s.fails("", "no such unit")
	s.spec.To.Mapping = api.Mapping{"UNIT": {Constant: "ST"}}
	restore := s.SAP.DenyTable("T006")
	s.fails("", "T006 cannot be read", "internal_fields")
	require.Empty(t, s.requests())
	s.spec.To.Options["internal_fields"] = "0unit"
	s.succeeds("")
	restore()
	delete(s.spec.To.Options, "internal_fields")
	s.succeeds("")
}
