//go:build interop

// Package restore takes the job database back with pg_dump and pg_restore, while sources and
// destinations stay as they are.
package restore

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/interop/outside"
	"github.com/spile-hq/spile/server/interop/spiletest"
	"github.com/spile-hq/spile/server/store/storetest"
)

func TestMain(m *testing.M) { spiletest.Main(m) }

const restored = "was restored from a dump"

// backUp returns a dump, and a copy of the work folder.
func (s *site) backUp() (dump, work string) {
	dump, work = filepath.Join(s.TempDir(), "spile.dump"), s.TempDir()
	outside.Run(s, outside.Program(s, "pg_dump"), "--format=custom", "--file="+dump, s.database)
	require.NoError(s, os.CopyFS(work, os.DirFS(filepath.Join(s.home, "work"))))
	return dump, work
}

// backUpAmidRuns does so while a worker is frozen just after a commit, with other runs at any step.
func (s *site) backUpAmidRuns() (dump, work string) {
	s.catchUp()
	s.change()
	runs := s.startAll()
	worker := s.serve("worker", spiletest.PauseAt("engine.committed"))
	worker.AwaitStep("engine.committed")
	dump, work = s.backUp()
	worker.Wake()
	s.finish(runs)
	worker.Stop()
	return dump, work
}

func (s *site) catchUp() {
	worker := s.serve("worker")
	s.change()
	s.finish(s.startAll())
	worker.Stop()
}

// restore starts Spile on a new database that is made from a dump.
func (s *site) restore(dump string) {
	s.web.Stop()
	s.database = storetest.EmptyURL(s)
	outside.Run(s, outside.Program(s, "pg_restore"), "--no-owner", "--single-transaction", "--dbname="+s.database, dump)
	s.startWeb()
	s.serve("worker")
	s.change()
}

// require runs every pipeline. Those in stops must pause for that reason, and the others equal their source.
func (s *site) require(stops map[string]string) {
	for _, l := range s.lanes {
		reason, arrived, source := s.stopReason(l.name), l.arrived(), s.column(l.table, l.column)
		if want, stops := stops[l.name]; stops {
			require.Contains(s, reason, want, l.name)
			require.ElementsMatch(s, source[:len(source)-1], arrived, "%s should lack only the newest row", l.name)
		} else {
			require.Empty(s, reason, l.name)
			require.ElementsMatch(s, source, arrived, l.name)
		}
	}
}

func (s *site) resumeLoadsIntoSAP() {
	for _, l := range s.lanes {
		if strings.HasSuffix(l.name, "_sap") {
			require.NoError(s, s.api.ResumePipeline(s.Context(), l.name))
		}
	}
}

// requireOnlyLoadsIntoSAPStop also resumes those blindly, which the work folder then catches.
func (s *site) requireOnlyLoadsIntoSAPStop() {
	s.require(map[string]string{"odp_sap": restored, "compare_sap": restored})
	s.resumeLoadsIntoSAP()
	s.require(map[string]string{"odp_sap": "as after a restore", "compare_sap": "as after a restore"})
}

func TestADumpFromAmidRuns(t *testing.T) {
	s := newSite(t)
	dump, _ := s.backUpAmidRuns()
	s.catchUp()
	s.restore(dump)
	s.requireOnlyLoadsIntoSAPStop()
}

func TestADumpFromBeforeTheFirstLoads(t *testing.T) {
	s := newSite(t)
	dump, _ := s.backUp()
	s.catchUp()
	s.restore(dump)
	s.requireOnlyLoadsIntoSAPStop()
}

func TestADumpWithAWorkFolderAsOld(t *testing.T) {
	s := newSite(t)
	dump, work := s.backUpAmidRuns()
	s.catchUp()
	require.NoError(t, os.RemoveAll(filepath.Join(s.home, "work")))
	require.NoError(t, os.CopyFS(filepath.Join(s.home, "work"), os.DirFS(work)))
	s.restore(dump)
	s.require(map[string]string{"odp_sap": restored, "compare_sap": restored, "compare_files": "hashes", "compare_postgres": "hashes"})
}

func TestAMoveWithNothingInBetweenGoesOnWhenResumed(t *testing.T) {
	s := newSite(t)
	s.catchUp()
	dump, _ := s.backUp()
	s.restore(dump)
	s.resumeLoadsIntoSAP()
	// The restore is noticed once.
	s.web.Stop()
	s.startWeb()
	s.require(nil)
}
