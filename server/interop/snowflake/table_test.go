//go:build interop

package snowflake

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/formattest"
	"github.com/spile-hq/spile/server/format/schema"
	"github.com/spile-hq/spile/server/interop/snowflake/fakesnow"
	"github.com/spile-hq/spile/server/sink/sinktest"
)

func explained(t *testing.T, err error) *connector.Error {
	t.Helper()
	require.Error(t, err)
	return connector.Explain(err, connector.InSpile)
}

func TestColumnsAreAddedAndWidened(t *testing.T) {
	s := newScene(t, connector.Merge)
	require.NoError(t, s.try(ledger, []string{"A|1.00|EUR|␀"}))
	grown := ledger.With(batch.Field{Name: "/BIC/NOTE", Type: batch.Type{Kind: batch.Text, Length: 4}})
	grown.Fields[1].Precision, grown.Fields[2].Length = 30, 7
	row := "B|" + strings.Repeat("9", 28) + ".00|SEVENCH|␀|note"
	require.NoError(t, s.try(grown, []string{row}))
	require.ElementsMatch(t, []string{"A|1.00|EUR|␀|␀", row}, s.rows(grown))
	require.Equal(t, "VARCHAR(7)", s.Query("DESCRIBE TABLE SALES", "")[2][1])
}

func TestATableThatWouldRoundOrCutIsRefused(t *testing.T) {
	s := newScene(t, connector.Replace)
	s.Exec("CREATE TABLE SALES (DOC VARCHAR(9), AMOUNT FLOAT, WAERS VARCHAR, BUDAT DATE)")
	require.ErrorContains(t, s.try(ledger, first), `column "DOC" is VARCHAR(9) and needs VARCHAR(10); column "AMOUNT" is FLOAT and needs NUMERIC(23,2)`)
	require.Empty(t, s.Query("SELECT DOC FROM SALES", ""))
}

func TestTheDownloadedScriptMakesATableThatTakesTheRows(t *testing.T) {
	s := newScene(t, connector.Replace)
	awkward, _ := formattest.Awkward()
	// fakesnow pastes a table's comment into SQL of its own, unescaped.
	awkward.Name, awkward.Description = "SALES", "Odd values"
	script, err := schema.Render("snowflake", awkward)
	require.NoError(t, err)
	for statement := range strings.SplitSeq(strings.TrimSuffix(string(script), ";\n"), ";\n") {
		s.Exec(statement)
	}
	_, rows := formattest.Awkward()
	require.NoError(t, s.try(awkward, rows))
	require.ElementsMatch(t, formattest.InMicroseconds(awkward, rows), s.rows(awkward))
}

func TestRejectedRowsAreCommittedWithTheRestAndNothingIsLeft(t *testing.T) {
	s := newScene(t, connector.Append)
	worker := s.open().Write(ledger, first)
	require.NoError(t, worker.Load.(connector.RejectKeeper).Reject(t.Context(), []byte(`{"DOC":"it's \\"}`+"\n{}\n"), 2))
	worker.Stage()
	const query = "SELECT TABLE_NAME, PIPELINE, RUN, REJECTION FROM _SPILE_REJECTED"
	require.Empty(t, s.Query(query, ""))
	_, err := worker.TryCommit()
	require.NoError(t, err)
	require.ElementsMatch(t, [][]string{{"SALES", "sales", "run-1", `{"DOC":"it's \\"}`}, {"SALES", "sales", "run-1", "{}"}}, s.Query(query, ""))
	require.NoError(t, worker.Close())
	require.Empty(t, s.StagedFiles())
	require.Zero(t, s.Sessions())
	require.Equal(t, [][]string{{"SALES"}, {"_SPILE_CHECKPOINT_SALES"}, {"_SPILE_REJECTED"}},
		s.Query("SELECT TABLE_NAME FROM INFORMATION_SCHEMA.TABLES WHERE TABLE_SCHEMA = 'SAP' ORDER BY 1", ""))
}

func TestAnUnclearCommitIsPassingAndTheCheckpointSettlesIt(t *testing.T) {
	for applied, want := range map[bool][]string{true: slices.Concat(first, second), false: first} {
		s := newScene(t, connector.Append)
		require.NoError(t, s.try(ledger, first))
		s.LoseNextCommit(applied)
		require.True(t, explained(t, s.try(ledger, second)).Passing)
		require.Equal(t, applied, s.open().Checkpoint().Run == "run-2")
		require.ElementsMatch(t, want, s.rows(ledger))
	}
}

func TestATransactionThatWasAbortedMidwayCommitsNothing(t *testing.T) {
	s := newScene(t, connector.Replace)
	require.NoError(t, s.try(ledger, first))
	for _, start := range []string{"INSERT", `UPDATE "_SPILE_CHECKPOINT_SALES" SET STATE`, "COMMIT"} {
		worker := s.open().Write(ledger, second).Stage()
		s.AbortBefore(start)
		_, err := worker.TryCommit()
		require.True(t, explained(t, err).Passing, start)
		require.ElementsMatch(t, first, s.rows(ledger), start)
	}
}

func TestACancelledStatementThatArrivesLateChangesNothing(t *testing.T) {
	s := newScene(t, connector.Merge)
	require.NoError(t, s.try(ledger, first))
	worker := s.open().Write(ledger, second).Stage()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	givenUp, answered := make(chan struct{}), make(chan struct{})
	s.Delay = func(statement string) func() {
		if !strings.HasPrefix(statement, "MERGE") {
			return func() {}
		}
		cancel()
		<-givenUp
		return func() { close(answered) }
	}
	require.Error(t, worker.Load.Commit(ctx, connector.Checkpoint{}))
	close(givenUp)
	<-answered
	require.ElementsMatch(t, first, s.rows(ledger))
}

func TestADeltaWhoseRowsAreGonePauses(t *testing.T) {
	for _, loss := range []string{"DROP TABLE SALES", "DELETE FROM SALES"} {
		s := newScene(t, connector.Merge)
		require.NoError(t, s.try(ledger, first))
		s.Exec(loss)
		for range 2 {
			require.True(t, explained(t, s.try(ledger, second)).Pause, loss)
		}
	}
}

func TestSumsAreNotBuiltOnRowsThatAnotherPipelineHasChanged(t *testing.T) {
	s := newScene(t, connector.Merge)
	additive := ledger.With()
	additive.Additive = true
	require.NoError(t, s.try(sinktest.Changes(additive, "A|1.00|EUR|␀|insert")))
	worker := s.open().Write(sinktest.Changes(additive, "A|2.00|EUR|␀|add")).Stage()
	s.pipeline = sinktest.NewPipeline("other")
	require.ErrorContains(t, s.try(sinktest.Changes(additive, "A|5.00|EUR|␀|insert")), "did not load")
	require.NoError(t, s.try(ledger, []string{"A|5.00|EUR|␀"}))
	_, err := worker.TryCommit()
	require.ErrorContains(t, err, "another run")
}

func TestTheConnectionTestNamesTheStepAndTheRight(t *testing.T) {
	account := fakesnow.New(t)
	link := connect(t, account.URL, fakesnow.Password, api.Options{"role": "LOADING"})
	checks := link.Test(t.Context())
	require.Len(t, checks, 5, checks)
	for _, check := range checks {
		require.Equal(t, api.Passed, check.Result, check)
	}
	account.Refuse("CREATE TRANSIENT")
	check := link.Test(t.Context())[4]
	require.Equal(t, []any{"Create tables", api.Failed}, []any{check.Name, check.Result})
	require.Regexp(t, `GRANT CREATE TABLE ON SCHEMA \w+\.SAP TO ROLE LOADING`, check.Advice)
}

func TestARefusedLogonIsNotRepeated(t *testing.T) {
	account := fakesnow.New(t)
	link := connect(t, account.URL, "wrong", nil)
	check := link.Test(t.Context())[1]
	require.Equal(t, []any{"Logon", api.Failed}, []any{check.Name, check.Result})
	sink, target, err := link.Target(api.To{Object: "table:sales"})
	require.NoError(t, err)
	_, err = sink.Open(t.Context(), sinktest.NewPipeline("sales").Lease(target))
	require.Equal(t, "dwh", explained(t, err).RefusedLogon)
	require.Equal(t, 1, account.Logons())
}
