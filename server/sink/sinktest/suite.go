// Package sinktest is the suite that every sink passes, and the workers that it is written with.
package sinktest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/batch"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/format/formattest"
)

// Fixture is a destination that holds nothing yet.
type Fixture struct {
	Sink   connector.Sink
	Target connector.Target
	// Rows returns what an outside reader finds there, in any order, as package memorytest writes rows.
	Rows func(*batch.Schema) []string
	// Microseconds means that the destination keeps six digits of a second, not seven.
	Microseconds bool
	// PlainDecimals means that the destination holds a batch.DecimalText as a number, and shows no exponent.
	PlainDecimals bool
	// Screen finds the values that the destination declares it cannot hold.
	Screen func(*batch.Batch) []batch.Fault
	// TamperStaged changes a row that is written but not committed. Nil means that nobody could.
	TamperStaged func()
	// TamperCommitted changes a committed row. Nil means that the sink does not verify its commits.
	TamperCommitted func()
}

// Run tests a sink in each of its write modes, on a new fixture for every case.
func Run(t *testing.T, writes []connector.WriteMode, newFixture func(*testing.T, connector.WriteMode) Fixture) {
	run(t, writes, newFixture, mergeCases)
}

// RunLog is [Run] for a destination that keeps changes in their order, and leaves applying them to its readers.
func RunLog(t *testing.T, writes []connector.WriteMode, newFixture func(*testing.T, connector.WriteMode) Fixture) {
	run(t, writes, newFixture, nil)
}

func run(t *testing.T, writes []connector.WriteMode, newFixture func(*testing.T, connector.WriteMode) Fixture, ofMerge map[string]func(suite)) {
	cases := map[string]func(suite){
		"awkward values round-trip":            suite.awkwardValues,
		"second load follows the write mode":   suite.secondLoad,
		"empty load":                           suite.emptyLoad,
		"abort leaves the old data":            suite.abort,
		"checkpoint is kept at destination":    suite.checkpoint,
		"several commits in one run":           suite.severalCommits,
		"stale worker is refused":              suite.staleWorker,
		"tampering fails the read-back":        suite.tamperedStaging,
		"tampering after commit is discovered": suite.tamperedCommit,
	}
	for _, write := range writes {
		cases := maps.Clone(cases)
		if write == connector.Merge {
			maps.Copy(cases, ofMerge)
		}
		for name, test := range cases {
			t.Run(string(write)+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(suite{t, newFixture(t, write), NewPipeline("sales")})
			})
		}
	}
}

type suite struct {
	t *testing.T
	Fixture
	pipeline *Pipeline
}

var (
	ledger = formattest.Ledger
	first  = formattest.LedgerRows(0, 30)
	second = formattest.LedgerRows(100, 20)
)

func (s suite) open() *Worker { return Open(s.t, s.Sink, s.pipeline.Lease(s.Target)) }

// after returns what the destination must hold once rows with new keys are loaded onto old ones.
func (s suite) after(old, loaded []string) []string {
	if s.Target.Write == connector.Replace {
		return loaded
	}
	return slices.Concat(old, loaded)
}

func (s suite) requireRows(want []string) {
	s.t.Helper()
	require.ElementsMatch(s.t, want, s.Rows(ledger))
}

func (s suite) requireCheckpoint(want connector.Checkpoint) {
	s.t.Helper()
	wantText, err := json.Marshal(want)
	require.NoError(s.t, err)
	found := s.open().Checkpoint()
	require.NotNil(s.t, found)
	foundText, err := json.Marshal(found)
	require.NoError(s.t, err)
	require.JSONEq(s.t, string(wantText), string(foundText))
	require.Equal(s.t, want.Seq, found.Seq)
}

func (s suite) awkwardValues() {
	schema, rows := formattest.Awkward()
	rows = formattest.Passing(schema, rows, s.Screen)
	s.open().Write(schema, rows).Commit()
	if s.Microseconds {
		rows = formattest.InMicroseconds(schema, rows)
	}
	if s.PlainDecimals {
		plain := strings.NewReplacer("1.23E+3", "1230", "9."+strings.Repeat("9", 33)+"E+6144", strings.Repeat("9", 34)+strings.Repeat("0", 6111))
		for i := range rows {
			rows[i] = plain.Replace(rows[i])
		}
	}
	require.ElementsMatch(s.t, rows, s.Rows(schema))
}

func (s suite) secondLoad() {
	s.open().Write(ledger, first).Commit()
	changed := first[0][:len("0000000000")] + "|-1.00|CHF|1999-12-31"
	loaded := append([]string{changed}, second...)
	s.open().Write(ledger, loaded).Commit()
	if s.Target.Write == connector.Merge {
		s.requireRows(s.after(first[1:], loaded))
	} else {
		s.requireRows(s.after(first, loaded))
	}
}

func (s suite) emptyLoad() {
	s.requireCheckpoint(s.open().Write(ledger, nil).Commit())
	s.requireRows(nil)
	s.open().Write(ledger, first).Commit()
	s.requireCheckpoint(s.open().Write(ledger, nil).Commit())
	s.requireRows(s.after(first, nil))
}

func (s suite) abort() {
	committed := s.open().Write(ledger, first).Commit()
	require.NoError(s.t, s.open().Write(ledger, second).Close())
	s.requireRows(first)
	staged := s.open().Write(ledger, second).Stage()
	s.requireRows(first)
	require.NoError(s.t, staged.Close())
	s.requireRows(first)
	s.requireCheckpoint(committed)
}

func (s suite) checkpoint() {
	worker := s.open()
	require.Nil(s.t, worker.Checkpoint())
	s.requireCheckpoint(worker.Write(ledger, first).Commit())
	latest := s.open().Write(ledger, second).Commit()
	s.pipeline.ForgetJournal()
	s.requireCheckpoint(latest)
}

func (s suite) severalCommits() {
	worker := s.open()
	worker.Write(ledger, first).Commit()
	s.requireRows(first)
	latest := worker.Write(ledger, second).Commit()
	s.requireRows(s.after(first, second))
	s.requireCheckpoint(latest)
}

func (s suite) staleWorker() {
	s.open().Write(ledger, first).Commit()
	stale := s.open().Write(ledger, formattest.LedgerRows(900, 5)).Stage()
	successor := s.open().Write(ledger, second)
	_, err := stale.TryCommit()
	require.Error(s.t, err)
	_ = stale.Close() // It may fail, but must not harm the successor.
	s.requireRows(first)
	latest := successor.Commit()
	s.requireRows(s.after(first, second))
	s.requireCheckpoint(latest)
}

func (s suite) tamperedStaging() {
	if s.TamperStaged == nil {
		s.t.Skip("nobody else can reach what this sink has staged")
	}
	worker := s.open().Write(ledger, first)
	s.TamperStaged()
	require.Error(s.t, worker.TryStage())
}

func (s suite) tamperedCommit() {
	if s.TamperCommitted == nil {
		s.t.Skip("this sink does not verify its commits")
	}
	worker := s.open().Write(ledger, first)
	worker.Commit()
	s.TamperCommitted()
	require.Error(s.t, worker.Load.(connector.Verifier).Verify(s.t.Context()))
}
