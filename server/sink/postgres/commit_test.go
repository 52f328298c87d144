package postgres_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/formattest"
	"github.com/spile-hq/spile/server/sink/postgres"
	"github.com/spile-hq/spile/server/sink/postgres/postgrestest"
	"github.com/spile-hq/spile/server/sink/sinktest"
)

func TestSuite(t *testing.T) {
	t.Parallel()
	sinktest.Run(t, postgres.Kind.Writes, func(t *testing.T, write connector.WriteMode) sinktest.Fixture {
		s := newScene(t, write)
		return sinktest.Fixture{
			Sink: s.sink, Target: s.target, Rows: s.canonical, Microseconds: true, PlainDecimals: true,
			TamperCommitted: func() { s.Exec(`UPDATE sales SET "AMOUNT" = "AMOUNT" + 0.01 WHERE "DOC" = '0000000003'`) },
		}
	})
}

func TestF24AChangeFeedKeepsOrderAndOperations(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Append)
	require.NoError(t, s.try(sinktest.Changes(ledger, "K|100.00|EUR|␀|insert", "K|-100.00|EUR|␀|before", "K|130.00|EUR|␀|update", "L|␀|␀|␀|delete")))
	require.Equal(t, []string{"K|100.00|insert", "K|-100.00|before", "K|130.00|update", "L|␀|delete"}, s.Rows(`SELECT "DOC", "AMOUNT", _op FROM sales ORDER BY _seq`))
}

func TestATriggerThatTampersFailsTheReceipt(t *testing.T) {
	eachWriteMode(t, func(t *testing.T, s *scene) {
		s.load(ledger, "A|1.00|EUR|␀")
		for _, tampering := range []struct{ trigger, body string }{
			{"TRIGGER t BEFORE INSERT ON sales", `NEW."AMOUNT" := NEW."AMOUNT" + 0.01; RETURN NEW`},
			{"TRIGGER t BEFORE INSERT ON sales", `NEW."AMOUNT" := 'NaN'; RETURN NEW`},
			{"TRIGGER t BEFORE INSERT ON sales", `NEW."WAERS" := 'USD'; RETURN NEW`},
			{"TRIGGER t BEFORE INSERT ON sales", `RETURN NULL`},
			{"CONSTRAINT TRIGGER t AFTER INSERT ON sales INITIALLY DEFERRED", `UPDATE sales SET "AMOUNT" = 0 WHERE "DOC" = 'B'; RETURN NULL`},
		} {
			s.Exec("CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN " + tampering.body + "; END $$; CREATE " + tampering.trigger + " FOR EACH ROW EXECUTE FUNCTION f()")
			require.Regexp(t, "read back|reads back", s.try(ledger, []string{"B|2.00|EUR|␀"}), tampering.body)
			require.Equal(t, []string{"A|1.00|EUR|␀"}, s.sales())
			s.Exec("DROP FUNCTION f CASCADE")
		}
	})
}

func TestAppendedRowsAreFoundInReusedSpace(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Append)
	s.load(ledger, formattest.LedgerRows(0, 2000)...)
	s.Exec(`DELETE FROM sales WHERE "DOC" < '0000001000'`)
	s.Admin("VACUUM sales")
	s.load(ledger, "A|1.00|EUR|␀")
	require.Equal(t, []string{"t"}, s.Rows(`SELECT ctid < '(3,0)' FROM sales WHERE "DOC" = 'A'`))
}

func TestReplaceKeepsViewsAndGrants(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Replace)
	s.load(ledger, "A|1.00|EUR|␀")
	s.Exec(`CREATE VIEW total AS SELECT sum("AMOUNT") FROM sales; GRANT SELECT ON sales TO PUBLIC`)
	s.load(ledger, "B|2.00|EUR|␀", "B|3.00|EUR|␀")
	require.Equal(t, []string{"5.00|t"}, s.Rows("SELECT *, has_table_privilege('public', 'sales', 'SELECT') FROM total"))
}

func TestTheNextOpenSettlesAnUnclearCommit(t *testing.T) {
	eachWriteMode(t, func(t *testing.T, s *scene) {
		s.load(ledger)
		s.LoseNextCommit(postgrestest.LostRequest)
		lost, err := s.open().Write(ledger, []string{"A|1.00|EUR|␀"}).Stage().TryCommit()
		require.True(t, explained(err).Passing, err)
		require.NotEqual(t, lost.Run, s.open().Checkpoint().Run)
		require.Empty(t, s.sales())

		s.LoseNextCommit(postgrestest.LostReply)
		unclear, err := s.open().Write(ledger, []string{"B|1.00|EUR|␀"}).Stage().TryCommit()
		require.True(t, explained(err).Passing, err)
		// The successor may end the session before it has committed, but must then know.
		require.Equal(t, s.open().Checkpoint().Run == unclear.Run, len(s.sales()) == 1)
	})
}

func TestAStaleWorkerCannotOpenBeginOrEvictItsSuccessor(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Append)
	late, idle := s.pipeline.Lease(s.target), s.open()
	successor := s.open().Write(ledger, []string{"A|1.00|EUR|␀"})
	_, err := s.sink.Open(t.Context(), late)
	require.ErrorContains(t, err, "another worker has taken")
	require.ErrorContains(t, idle.TryWrite(ledger, nil), "another worker has taken")
	successor.Commit()
}

func TestTheEpochAloneStopsAStaleCommit(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Append)
	s.load(ledger)
	stale := s.open().Write(ledger, []string{"A|1.00|EUR|␀"}).Stage()
	s.Exec("UPDATE _spile_checkpoints SET epoch = epoch + 1")
	_, err := stale.TryCommit()
	require.ErrorContains(t, err, "another worker has taken")
	require.NoError(t, stale.Close())
	require.Empty(t, s.sales())
}

func TestADeltaDoesNotGoOnWithoutItsEarlierRows(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(*scene){
		"dropped":   func(s *scene) { s.Exec("DROP TABLE sales") },
		"truncated": func(s *scene) { s.Exec("TRUNCATE sales") },
		"replaced by another pipeline": func(s *scene) {
			other := *s
			other.pipeline, other.target.Write = sinktest.NewPipeline("other"), connector.Replace
			other.load(ledger, "X|1.00|EUR|␀")
		},
	} {
		s := newScene(t, connector.Merge)
		require.NoError(t, s.try(sinktest.Changes(ledger, "A|1.00|EUR|␀|insert")))
		remove(s)
		err := s.try(sinktest.Changes(ledger, "B|1.00|EUR|␀|insert"))
		require.ErrorContains(t, err, "dropped or emptied", name)
		require.True(t, explained(err).Pause)
		worker := s.open()
		worker.Restart = true
		worker.Write(sinktest.Changes(ledger, "A|1.00|EUR|␀|insert")).Commit()
		require.NoError(t, s.try(sinktest.Changes(ledger, "B|1.00|EUR|␀|insert")))
		require.Len(t, s.sales(), 2)
	}
}

func TestAFirstLoadIsNotAddedToAnEarlierPipelinesSums(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Merge)
	schema, rows := sinktest.Changes(ledger, "A|1.00|EUR|␀|insert")
	schema.Additive = true
	s.load(schema, rows...)
	s.pipeline = sinktest.NewPipeline("made anew")
	require.ErrorContains(t, s.try(schema, rows), "rows that this pipeline did not load")
}

func TestAFirstLoadIsNotAppendedToAnEarlierPipelinesFeed(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Append)
	schema, rows := sinktest.Changes(ledger, "A|1.00|EUR|␀|insert")
	s.load(schema, rows...)
	s.pipeline = sinktest.NewPipeline("made anew")
	require.ErrorContains(t, s.try(schema, rows), "rows that this pipeline did not load")
}

func TestAFirstLoadIsNotMergedWithAnEarlierPipelinesRows(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Merge)
	schema, rows := sinktest.Changes(ledger, "A|1.00|EUR|␀|insert", "B|2.00|EUR|␀|insert")
	s.load(schema, rows...)
	s.pipeline = sinktest.NewPipeline("made anew")
	require.ErrorContains(t, s.try(schema, rows[:1]), "gone from the source would stay")
}

func TestALaterRunIsNotTakenForTampering(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Replace)
	slow := s.open().Write(ledger, []string{"A|1.00|EUR|␀"})
	slow.Commit()
	s.pipeline = sinktest.NewPipeline("other")
	s.load(ledger, "B|2.00|EUR|␀")
	require.True(t, explained(slow.Load.(connector.Verifier).Verify(t.Context())).Passing)
}

func TestRejectedRowsShareTheCommit(t *testing.T) {
	eachWriteMode(t, func(t *testing.T, s *scene) {
		const first, second = `{"faults":[{"raw":"a\u0000\n'ü"}]}`, `{"row":{}}`
		for _, commit := range []bool{false, true} {
			worker := s.open().Write(ledger, nil)
			require.NoError(t, worker.Load.(connector.RejectKeeper).Reject(t.Context(), []byte(first+"\n"+second+"\n"), 2))
			if commit {
				worker.Commit()
			}
			require.NoError(t, worker.Close())
		}
		require.Equal(t, []string{"sales|run-2|" + first, "sales|run-2|" + second}, s.Rows("SELECT table_name, run, rejection FROM _spile_rejected"))
	})
}

func TestAMergeIsCheckedAfterItsCommit(t *testing.T) {
	t.Parallel()
	s := newScene(t, connector.Merge)
	rows := []string{"A|1.00|EUR|␀", "B|2.00|EUR|␀"}
	for statement, harms := range map[string]bool{
		`UPDATE sales SET "AMOUNT" = "AMOUNT"`:                  false,
		`UPDATE sales SET "WAERS" = 'USD' WHERE "DOC" = 'A'`:    true,
		`UPDATE sales SET "DOC" = 'C' WHERE "DOC" = 'B'`:        true,
		`DELETE FROM sales WHERE "DOC" = 'A'`:                   true,
		`INSERT INTO sales ("DOC", "AMOUNT") VALUES ('D', 4.0)`: false,
	} {
		// The second merge finds its rows equal, and so writes none of them.
		s.load(ledger, rows...)
		worker := s.open().Write(ledger, rows)
		worker.Commit()
		s.Exec(statement)
		for range 2 {
			require.Equal(t, harms, worker.Load.(connector.Verifier).Verify(t.Context()) != nil, statement)
		}
		require.NoError(t, worker.Close())
	}
}
