package saprows_test

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/sandbox/ddic"
	"github.com/spile-hq/spile/server/sap/abap"
	"github.com/spile-hq/spile/server/sap/rfc"
)

const (
	create = "ZBAPI_PAYMENT_CREATE"
	commit = "BAPI_TRANSACTION_COMMIT"
)

func startPayments(t *testing.T) *site {
	t.Helper()
	return start(t, sandbox.BW75, "*NOTE CHAR(10); PAYEE CHAR(35); AMOUNT CURR(15,2) @WAERS; WAERS CUKY",
		api.To{Object: "function:" + create, Options: api.Options{"amounts": "stored", "batch_rows": "2"}},
		[]string{"a", "Ada", "250.00", "EUR"}, []string{"b", "Bo", "250.00", "JPY"}, []string{"c", "Cy", "250.00", "KWD"})
}

var payments = []string{"Ada|250.00|EUR", "Bo|250.00|JPY", "Cy|250.00|KWD"}

func (s *site) paid() []string { return held(s.SAP.Table("ZPAYMENT"), "PAYEE", "AMOUNT", "WAERS") }

func TestF29EachCallIsCommittedOnItsConnection(t *testing.T) {
	s := startPayments(t)
	run := s.succeeds("")
	require.ElementsMatch(t, payments, s.paid())
	require.Equal(t, 2, s.SAP.Counters().Calls[commit])
	require.Contains(t, s.log(run), "Payment order 5000000002 created")

	delete(s.spec.To.Options, "amounts")
	s.fails("", "business or stored")
	s.spec.To.Connection = "sap"
	s.fails("", "over SOAP")
	require.Len(t, s.paid(), 3)
}

func TestNativeCallsStayWithinTheirSize(t *testing.T) {
	s := startPayments(t)
	s.spec.To.Options["batch_rows"] = "100000"
	var rows [][]string
	for n := range 3000 {
		rows = append(rows, []string{strconv.Itoa(n), "Di", "0.10", "EUR"})
	}
	require.NoError(t, s.in.Put(rows...))
	s.succeeds("")
	require.Len(t, s.paid(), 3003)
}

func TestARefusedBatchIsRolledBackAndNamesItsRow(t *testing.T) {
	s := startPayments(t)
	s.spec.To.Options["batch_rows"] = "10"
	require.NoError(t, s.in.Put([]string{"d", "", "1.00", "EUR"}))
	failure := s.fails("", "nothing of this load", "NOTE=d), field PAYEE", "has no PAYEE", "rolled back")
	require.Empty(t, failure.Answers)
	require.Empty(t, s.paid())

	s.spec.BadValues = "reject"
	run := s.succeeds("")
	require.ElementsMatch(t, payments, s.paid())
	require.Equal(t, []int64{3, 1}, []int64{run.Receipt.Written, run.Receipt.Rejected})
}

func TestALostCommitWaitsForAPerson(t *testing.T) {
	s := startPayments(t)
	s.SAP.Inject(sandbox.Fault{Function: commit, DropReply: true, Times: 1})
	s.SAP.Inject(sandbox.Fault{Function: commit, Drop: true, After: 1, Times: 1})
	first := s.fails("", "it is unknown whether batch 1 of 2 (rows 1 to 2) arrived")
	require.Len(t, s.paid(), 2)
	require.Regexp(t, "Look for these rows in SAP.*PAYEE=", s.log(api.Run{ID: 1}))
	second := s.fails(s.answer(first, "It arrived"), "it is unknown whether batch 2 of 2")
	_, err := s.Client.StartRunWith(t.Context(), "p", "", api.RunOptions{Answer: s.answer(first, "It arrived")})
	require.ErrorContains(t, err, "not waiting for the answer")

	run := s.succeeds(s.answer(second, "Send it again"))
	require.ElementsMatch(t, payments, s.paid())
	require.Equal(t, api.Warning, check(run, "Unconfirmed").Result)
	require.EqualValues(t, 3, run.Receipt.Written)
}

func TestAFunctionRefusesDeletesByName(t *testing.T) {
	s := startPayments(t)
	s.spec.Mode, s.spec.Delta = api.DeltaMode, &api.Delta{Method: "compare"}
	s.succeeds("")
	require.NoError(t, s.in.Delete([]string{"a"}))
	require.NoError(t, s.in.Put([]string{"d", "Di", "1.00", "EUR"}))
	s.fails("", "a change of the kind delete")
	s.spec.To.Options["deletes"] = "skip"
	s.succeeds("")
	require.ElementsMatch(t, append([]string{"Di|1.00|EUR"}, payments...), s.paid())
}

func startEvents(t *testing.T) *site {
	t.Helper()
	return start(t, sandbox.BW75, "*EVENT_ID CHAR(20); CUSTOMER CHAR(10); AMOUNT CURR(17,2) @CURRENCY; CURRENCY CUKY",
		api.To{Object: "datasource:zws_events", Options: api.Options{"batch_rows": "1"}}, []string{"a", "17", "250.00", "JPY"}, []string{"b", "18", "250.00", "KWD"})
}

var events = []string{"a|0000000017|250.00|", "b|0000000018|250.00|"}

func (s *site) events() []string {
	return held(s.SAP.Events().PSA, "EVENT_ID", "CUSTOMER", "AMOUNT", "RECORDMODE")
}

func TestADataSourceWaitsForAnOpenRequest(t *testing.T) {
	s := startEvents(t)
	var calls atomic.Int32
	s.SAP.BeforeCall(func(call sandbox.Call) {
		if call.Function == s.SAP.Events().Function {
			s.SAP.Events().SetRequestOpen(calls.Add(1) != 2)
		}
	})
	s.spec.Mode, s.spec.Delta = api.DeltaMode, &api.Delta{Method: "compare"}
	run := s.succeeds("")
	require.Contains(t, s.log(run), "NO_OPEN_REQUEST")
	require.Empty(t, check(run, "Sent again"))
	require.ElementsMatch(t, events, s.events())

	require.NoError(t, s.in.Delete([]string{"a"}))
	s.succeeds("")
	require.Equal(t, "a||0.00|D", s.events()[2])
}

func TestADataSourceRepeatsOnlyTheBatchWhoseReplyWasLost(t *testing.T) {
	s := startEvents(t)
	overSOAP := api.ConnectionSpec{URL: s.SAP.URL, Password: s.SAP.Password, Options: api.Options{"allow_write": "true"}}
	_, err := s.Client.SaveConnection(t.Context(), "soap", api.ConnectionInput{ConnectionSpec: overSOAP})
	require.NoError(t, err)
	s.spec.To.Connection = "soap"
	require.Contains(t, s.Indexed().Counts, api.KindCount{Kind: "datasource", Title: "Web Service DataSources", Count: 1})
	s.SAP.Inject(sandbox.Fault{Function: s.SAP.Events().Function, DropReply: true, After: 1, Times: 1})
	run := s.succeeds("")
	got := s.events()
	require.ElementsMatch(t, events, got[:2])
	require.Equal(t, got[1:2], got[2:])
	require.Contains(t, check(run, "Sent again").Detail, "batch 2 of 2")
}

func TestAFunctionsTableIsCutOnlyWithConsent(t *testing.T) {
	s := startPayments(t)
	delete(s.spec.To.Options, "batch_rows")
	s.succeeds("")
	require.Equal(t, 1, s.SAP.Counters().Calls[create])

	s.spec.Mode, s.spec.Delta = api.DeltaMode, &api.Delta{Method: "compare"}
	s.fails("", "in pieces", "batch_rows")
	s.spec.Mode, s.spec.Delta = "", nil
	for n := range 3000 {
		require.NoError(t, s.in.Put([]string{strconv.Itoa(n), "Di", "0.10", "EUR"}))
	}
	s.fails("", "fit into one call", "batch_rows")
	require.ElementsMatch(t, payments, s.paid())
}

// addFunction adds a function that stores its rows at once, as ID|AMOUNT, and then refuses the row b if told to.
func (s *site) addFunction(name, parameters string, refuses *atomic.Bool) func() []string {
	stored := s.SAP.AddTable("ZSTORED", "*N INT4; SOURCE CHAR(30); ID CHAR(1); AMOUNT CHAR(20)")
	row := ddic.Structure("ZSTORED_ROW", "ID CHAR(1) Key; AMOUNT CURR(15,2) @WAERS Amount; WAERS CUKY Currency")
	s.SAP.Register("ZSTORE", ddic.Function(name, "Stores rows", parameters+"T DATA ZSTORED_ROW Rows; T RETURN BAPIRET2 Messages", row, rfc.BAPIRET2),
		func(_ context.Context, _ *sandbox.Session, input abap.Struct) (rfc.Reply, error) {
			for _, row := range input.Rows("DATA") {
				if refuses.Load() && row.Text("ID") == "b" {
					return rfc.Reply{Output: abap.Struct{"RETURN": abap.Table{sandbox.Message("E", "Z", "001", "No")}}}, nil
				}
				if err := stored.Put([]string{strconv.Itoa(stored.Len()), input.Text("DATASOURCE"), row.Text("ID"), row.Text("AMOUNT")}); err != nil {
					return rfc.Reply{}, err
				}
			}
			return rfc.Reply{}, nil
		})
	return func() []string { return held(stored, "SOURCE", "ID", "AMOUNT") }
}

func startStoring(t *testing.T, to api.To) *site {
	t.Helper()
	s := start(t, sandbox.BW75, "*ID CHAR(1); AMOUNT CURR(15,2) @WAERS; WAERS CUKY", to, []string{"a", "250.00", "JPY"}, []string{"b", "250.00", "KWD"})
	s.spec.Steps = []api.Step{{Sort: []string{"ID"}}}
	return s
}

func TestAFunctionThatCommitsItselfIsNeverRepeatedBlindly(t *testing.T) {
	s := startStoring(t, api.To{Object: "function:ZSTORE", Options: api.Options{"commit": "self", "amounts": "business"}})
	var refuses atomic.Bool
	refuses.Store(true)
	stored := s.addFunction("ZSTORE", "", &refuses)
	s.spec.BadValues = "reject"
	failure := s.fails("", "it is unknown whether batch 1 of 1")
	require.Equal(t, []string{"|a|25000.00"}, stored())

	refuses.Store(false)
	s.succeeds(s.answer(failure, "Send it again"))
	require.Equal(t, []string{"|a|25000.00", "|a|25000.00", "|b|25.00"}, stored(), "business amounts are not shifted")
	require.Zero(t, s.SAP.Counters().Calls[commit])
}

func TestADataSourceOfBW3IsToldItsName(t *testing.T) {
	s := startStoring(t, api.To{Object: "datasource:zold"})
	stored := s.addFunction("/BIC/QI6AZOLD_RFC", "I DATASOURCE CHAR(30) Name; ", new(atomic.Bool))
	s.succeeds("")
	require.Equal(t, []string{"ZOLD|a|250.00", "ZOLD|b|250.00"}, stored())
}
