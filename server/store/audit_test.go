package store_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/store"
	"github.com/spile-hq/spile/server/store/storetest"
)

func record(t *testing.T, s *store.Store, actor, action, subject, reason string) {
	t.Helper()
	require.NoError(t, s.Audit(t.Context(), store.Event{Actor: store.Actor{Name: actor}, Action: action, Subject: subject, Details: store.Details{Reason: reason}}))
}

func verdictOf(t *testing.T, s *store.Store, head string) api.AuditVerdict {
	t.Helper()
	verdict, err := s.VerifyAudit(t.Context(), head)
	require.NoError(t, err)
	return verdict
}

// sealedLog has the entries 1 to 5, each sealed before the next was written.
func sealedLog(t *testing.T) (s *store.Store, head string) {
	t.Helper()
	s = storetest.New(t)
	for i := range 5 {
		record(t, s, "ann", "run.start", fmt.Sprint("p", i), "NUL \x00, <ü>")
		require.NoError(t, s.SealAudit(t.Context()))
	}
	verdict := verdictOf(t, s, "")
	require.Equal(t, api.AuditVerdict{Intact: true, Entries: 5, Head: verdict.Head, Findings: []string{}}, verdict)
	return s, verdict.Head
}

// asOwner runs SQL as someone who has all rights in the database, but no key.
func asOwner(t *testing.T, s *store.Store, sql string) {
	t.Helper()
	_, err := s.Pool().Exec(t.Context(), `DROP FUNCTION refuse_audit_change CASCADE; ALTER TABLE audit DROP CONSTRAINT audit_is_signed;`+sql)
	require.NoError(t, err)
}

func TestTheDatabaseRefusesToChangeTheAuditLog(t *testing.T) {
	t.Parallel()
	s, head := sealedLog(t)
	for _, sql := range []string{
		`UPDATE audit SET actor = 'bob'`, `DELETE FROM audit`, `TRUNCATE audit`,
		`UPDATE audit_chain SET hash = ''`, `DELETE FROM audit_chain`, `TRUNCATE audit_chain`,
		`SET LOCAL session_replication_role = replica; DELETE FROM audit`,
	} {
		_, err := s.Pool().Exec(t.Context(), sql)
		require.ErrorContains(t, err, "append-only", sql)
	}
	require.True(t, verdictOf(t, s, head).Intact)
}

func TestVerifyingShowsEveryChangeWithoutAKeptHead(t *testing.T) {
	t.Parallel()
	const (
		copied  = `INSERT INTO audit (at, actor, action, subject, details, anchor, signature) SELECT at, actor, action, subject, details, anchor, %s FROM audit WHERE id = 2;`
		queued  = `INSERT INTO audit_unsealed VALUES (6)`
		changed = "entry 3, at position 3, was changed"
	)
	for sql, finding := range map[string]string{
		`UPDATE audit SET actor = 'bob' WHERE id = 3`:                                changed,
		`UPDATE audit SET token_id = 1 WHERE id = 3`:                                 changed,
		`UPDATE audit SET action = 'run.end' WHERE id = 3`:                           changed,
		`UPDATE audit SET action = 'run.startp', subject = '2' WHERE id = 3`:         changed,
		`UPDATE audit SET details = '{}' WHERE id = 3`:                               changed,
		`UPDATE audit SET at = at + '1 microsecond' WHERE id = 3`:                    changed,
		`UPDATE audit SET signature = NULL WHERE id = 3`:                             changed,
		`DELETE FROM audit WHERE id = 3`:                                             "entry 3, at position 3, was removed",
		`DELETE FROM audit WHERE id = 1; DELETE FROM audit_chain WHERE position = 1`: "jumps from position 0 to 2",
		`UPDATE audit_chain SET position = -position WHERE position IN (3, 4);
			UPDATE audit_chain SET position = 7 + position WHERE position < 0`: "entry 4, at position 3, was changed or moved",
		fmt.Sprintf(copied, "signature"):          "entry 6 is not in the chain",
		fmt.Sprintf(copied, "signature") + queued: "entry 6 was not written as it stands",
		fmt.Sprintf(copied, "NULL") + queued:      "entry 6, at position 6, was changed",
		// Spile itself seals what is left anew.
		`DELETE FROM audit WHERE id = 3; DELETE FROM audit_chain WHERE position >= 3; INSERT INTO audit_unsealed VALUES (4), (5)`: "entry 4 was not written as it stands",
	} {
		t.Run(finding, func(t *testing.T) {
			t.Parallel()
			s, _ := sealedLog(t)
			asOwner(t, s, sql)
			verdict := verdictOf(t, s, "")
			require.False(t, verdict.Intact, sql)
			require.Empty(t, verdict.Head)
			require.Contains(t, verdict.Findings[0], finding, sql)
		})
	}
}

func TestOnlyAKeptHeadShowsACutOffEnd(t *testing.T) {
	t.Parallel()
	s, head := sealedLog(t)
	asOwner(t, s, `DELETE FROM audit WHERE id > 3; DELETE FROM audit_chain WHERE position > 3`)
	for range 3 {
		record(t, s, "ann", "run.start", "later", "")
	}
	require.True(t, verdictOf(t, s, "").Intact)
	require.Contains(t, strings.Join(verdictOf(t, s, " "+head+"\r\n").Findings, ""), "its end was cut off")
	_, err := s.VerifyAudit(t.Context(), head[:40])
	require.ErrorContains(t, err, "copied all of it")
}

func TestProcessesWriteAndSealTogether(t *testing.T) {
	t.Parallel()
	url, ctx := storetest.URL(t), t.Context()
	event, undo := store.Event{Actor: store.Actor{Name: "ann"}, Action: "run.start"}, errors.New("undo")
	first := storetest.Open(t, url)
	// The first entry commits last, and holds nobody up meanwhile.
	require.NoError(t, first.InTx(ctx, func(slow *store.Store) error {
		require.NoError(t, slow.Audit(ctx, event))
		var processes errgroup.Group
		for range 3 {
			s := storetest.Open(t, url)
			processes.Go(func() (err error) {
				for range 10 {
					_ = s.InTx(ctx, func(tx *store.Store) error { return errors.Join(tx.Audit(ctx, event), undo) })
					err = errors.Join(err, s.Audit(ctx, event), s.SealAudit(ctx))
				}
				return err
			})
		}
		return processes.Wait()
	}))
	verdict := verdictOf(t, first, "")
	require.Empty(t, verdict.Findings)
	require.EqualValues(t, 31, verdict.Entries)
	require.True(t, strings.HasPrefix(verdict.Head, "31-"))
}

// releasedDatabase has the tables of the first release, a pipeline, and more audit rows than one page.
func releasedDatabase(t *testing.T) string {
	t.Helper()
	url := storetest.EmptyURL(t)
	pool, err := pgxpool.New(t.Context(), url)
	require.NoError(t, err)
	defer pool.Close()
	sql := `CREATE TABLE spile_migrations (id serial PRIMARY KEY, version_id bigint NOT NULL, is_applied boolean NOT NULL, tstamp timestamp DEFAULT now());
		INSERT INTO spile_migrations (version_id, is_applied) SELECT generate_series(0, 3), true;`
	for _, name := range []string{"00001_core", "00002_access", "00003_schedules"} {
		text, err := os.ReadFile("../../migrations/" + name + ".sql")
		require.NoError(t, err)
		sql += string(text)
	}
	_, err = pool.Exec(t.Context(), sql+`
		INSERT INTO connections (name, description, system, url) VALUES ('files', '', 'file', 'file:///');
		INSERT INTO pipelines (name, spec, from_connection, from_object, to_connection, revision) VALUES ('pay', '{"where": "A > 1"}', 'files', 'x', 'files', 7);
		INSERT INTO audit (actor, action, subject, details) SELECT 'ann', 'pipeline.save', 'pay', '{"file":  "\u0000"}' FROM generate_series(1, 2500);
		INSERT INTO audit (actor, action, subject, details) SELECT 'ann', 'connection.test', string_agg(md5(n::text), ''), '{}' FROM generate_series(1, 500) n`)
	require.NoError(t, err)
	return url
}

func TestAReleasedDatabaseKeepsItsLogAndGetsVersions(t *testing.T) {
	t.Parallel()
	s := storetest.Open(t, releasedDatabase(t))
	record(t, s, "bob", "run.start", "pay", "")
	verdict := verdictOf(t, s, "")
	require.Equal(t, api.AuditVerdict{Intact: true, Entries: 2503, Inherited: 2501, Head: verdict.Head, Findings: []string{}}, verdict)
	var ids []int64
	require.NoError(t, s.ReadAudit(t.Context(), api.AuditFilter{Subject: "pay"}, func(entries []api.AuditEntry) error {
		for _, e := range entries {
			ids = append(ids, e.ID)
		}
		return nil
	}))
	require.Len(t, ids, 2501)
	require.IsIncreasing(t, ids)
	asOwner(t, s, `UPDATE audit SET actor = 'bob' WHERE id = 2222`)
	require.Equal(t, []string{"entry 2222, at position 2222, was changed or moved, or sealed under another master key"}, verdictOf(t, s, "").Findings)

	versions, err := s.PipelineVersions(t.Context(), "pay", api.Paging{})
	require.NoError(t, err)
	require.Len(t, versions.Items, 1)
	first := versions.Items[0]
	require.Equal(t, "7 ann A > 1", fmt.Sprint(first.Revision, " ", first.SavedBy, " ", first.Spec.Where))
}

func TestTheAuditLogIsSearched(t *testing.T) {
	t.Parallel()
	s := storetest.New(t)
	record(t, s, "ann", "run.start", "pay", `KIND == "Gold" && N > 1`)
	record(t, s, "anna", "run.end", "pay", "100%")
	record(t, s, "ann", "runway.open", "payroll", "1000")
	var second time.Time
	require.NoError(t, s.Pool().QueryRow(t.Context(), `SELECT at FROM audit WHERE id = 2`).Scan(&second))
	for filter, want := range map[api.AuditFilter]string{
		{}: "321", {Actor: "ann"}: "31", {Action: "run"}: "21", {Action: "run.end"}: "2", {Subject: "pay"}: "21", {Actor: "ann", Subject: "pay"}: "1",
		{Text: `"gold" && n >`}: "1", {Text: "100%"}: "2", {Text: "ROLL"}: "3", {Text: "\x00"}: "", {From: second}: "32", {Until: second}: "1",
	} {
		entries, err := api.All(func(paging api.Paging) (api.Page[api.AuditEntry], error) {
			paging.Limit = 1
			return s.SearchAudit(t.Context(), api.AuditQuery{AuditFilter: filter, Paging: paging})
		})
		require.NoError(t, err)
		var got strings.Builder
		for _, e := range entries {
			fmt.Fprint(&got, e.ID)
		}
		require.Equal(t, want, got.String(), "%+v", filter)
	}
}

func TestTheAuditLogOutlastsARotationButNotTheLossOfTheKey(t *testing.T) {
	t.Parallel()
	url := storetest.URL(t)
	first, second, third := strings.Repeat("A", 43)+"=", strings.Repeat("B", 42)+"A=", strings.Repeat("C", 42)+"A="
	with := func(keys string, do func(s *store.Store)) {
		key, err := store.ParseKey(keys, "the test")
		require.NoError(t, err)
		s, err := store.Open(t.Context(), url, key)
		require.NoError(t, err)
		defer s.Close()
		do(s)
	}
	rotate := func(s *store.Store) {
		require.Eventually(t, func() bool { // The sessions of the process before take a moment to end.
			_, err := s.RotateKey(t.Context(), store.Actor{Name: "ann"}, true)
			return err == nil
		}, time.Minute, 10*time.Millisecond)
	}
	var head string
	with(first, func(s *store.Store) {
		require.NoError(t, s.Unlock(t.Context()))
		record(t, s, "ann", "run.start", "pay", "")
		head = verdictOf(t, s, "").Head
	})
	with(second+"\n"+first, rotate)
	with(second, func(s *store.Store) {
		require.NoError(t, s.Unlock(t.Context()))
		require.Equal(t, "2-", verdictOf(t, s, head).Head[:2])
	})
	with(third, rotate)
	with(third, func(s *store.Store) {
		require.NoError(t, s.Unlock(t.Context()))
		require.EqualValues(t, 2, verdictOf(t, s, head).Faults)
	})
}

func TestARestoreIsAuditedWithTheRunsThatItEnds(t *testing.T) {
	t.Parallel()
	s, ctx := storetest.Open(t, releasedDatabase(t)), t.Context()
	_, err := s.Pool().Exec(ctx, `INSERT INTO runs (pipeline_id, spec, started_by) SELECT id, '{"where": "\u0000", "after": [{}]}', 'ann' FROM pipelines;
		UPDATE origin SET written_by = '1'`)
	require.NoError(t, err)
	for _, want := range [][]string{{"pay"}, {}} {
		_, paused, err := s.NoticeRestore(ctx)
		require.NoError(t, err)
		require.Equal(t, want, paused)
	}
	page, err := s.SearchAudit(ctx, api.AuditQuery{})
	require.NoError(t, err)
	require.Equal(t, "database.restore", page.Items[0].Action)
	require.JSONEq(t, `{"ending": {"status": "failed", "origin": "spile"}, "run": 1}`, string(page.Items[1].Details))
}
