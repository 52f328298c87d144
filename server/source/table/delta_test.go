package table_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/api"
	"github.com/spile-hq/spile/server/connector"
	"github.com/spile-hq/spile/server/engine/enginetest"
	"github.com/spile-hq/spile/server/sandbox"
	"github.com/spile-hq/spile/server/source/sourcetest"
)

const documentFields = "*MANDT CLNT; *BUKRS CHAR(4); *BELNR NUMC(6); ERDAT DATS; ERZET TIMS; AEDAT DATS; AEZET TIMS; " +
	"SHORT DEC(15,0); LONG DEC(21,7); DIGITS NUMC(14); INSTANT UTCL; VERSION INT4; BATCH CHAR(6)"

// documents is a table with every kind of stamp.
type documents struct {
	*system
	mu      sync.Mutex
	version int
}

func newDocuments(s *system, rows int) *documents {
	d := &documents{system: s}
	s.AddTable("ZDOCS", documentFields)
	for id := range rows {
		d.write(id, d.now().AddDate(0, 0, -10))
	}
	return d
}

func (s *system) now() time.Time {
	source, subject, err := s.link.Subject(api.From{Object: "table:T000"}, "")
	require.NoError(s.t, err)
	now, err := source.(connector.Clock).Now(s.t.Context(), subject)
	require.NoError(s.t, err)
	return now.Time
}

func documentKey(id int) []string {
	return []string{"100", []string{"1000", "2000", "O'K"}[id%3], fmt.Sprintf("%06d", id)}
}

func (d *documents) write(id int, at time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.version++
	dates := []string{at.Format("20060102"), at.Format("150405"), "00000000", "000000"}
	if old := d.Table("ZDOCS").Find(documentKey(id)...); old != nil {
		dates = []string{old[3], old[4], dates[0], dates[1]}
	}
	digits := at.UTC().Format("20060102150405")
	rest := []string{digits, digits + ".5000000", digits, at.UTC().Format("2006-01-02T15:04:05.0000000"), fmt.Sprint(d.version), at.Format("060102")}
	require.NoError(d.t, d.Table("ZDOCS").Put(slices.Concat(documentKey(id), dates, rest)))
}

func (s *system) pipeline(name string, settings api.Delta, options api.Options) *enginetest.Pipeline {
	s.link.WorkDir = s.t.TempDir()
	return enginetest.New(s.link, api.PipelineSpec{From: api.From{Object: "table:" + name, Options: options}, Delta: &settings})
}

func (s *system) requireCopy(name string, p *enginetest.Pipeline) {
	s.t.Helper()
	schema := *p.Feed.Schema
	schema.Fields = schema.Fields[:len(schema.Fields)-2]
	var want []string
	for _, row := range sourcetest.SandboxRows(s.t, s.Sandbox, name, &schema) {
		want = append(want, strings.Join(row, "|"))
	}
	slices.Sort(want)
	require.Equal(s.t, want, p.Merged())
}

var stampMethods = []api.Delta{
	{Method: "date", Columns: []string{"ERDAT", "AEDAT"}},
	{Method: "timestamp", Columns: []string{"ERDAT+ERZET", "AEDAT+AEZET"}},
	{Method: "timestamp", Columns: []string{"SHORT"}},
	{Method: "timestamp", Columns: []string{"LONG"}},
	{Method: "timestamp", Columns: []string{"DIGITS"}},
	{Method: "timestamp", Columns: []string{"INSTANT"}},
}

func TestSAPSelectsTheWindowOfADelta(t *testing.T) {
	each(t, generations, nil, func(t *testing.T, s *system) {
		d := newDocuments(s, 30)
		for i, settings := range stampMethods {
			p := s.pipeline("ZDOCS", settings, nil)
			p.MustRun(t)
			d.write(i, s.now())
			d.write(100+i, s.now().Add(-30*time.Minute))
			d.write(200+i, s.now().AddDate(1, 0, 0))
			unstamped := slices.Concat(documentKey(300+i), []string{"00000000", "000000", "00000000", "000000", "0", "0", "0", "", "0", ""})
			require.NoError(t, s.Table("ZDOCS").Put(unstamped))
			require.Len(t, p.MustRun(t), 4, settings)
			require.Contains(t, p.Logged.String(), fmt.Sprintf("read=%d ", 4*(i+1)), "SAP sends only the window")
			require.Empty(t, p.MustRun(t))
			s.requireCopy("ZDOCS", p)
		}
	})
}

func TestACopyEqualsAChangingTable(t *testing.T) {
	methods := append([]api.Delta{
		{Method: "compare"}, {Method: "rising", Columns: []string{"VERSION"}}, {Method: "distinct", Columns: []string{"BATCH"}},
	}, stampMethods[:2]...)
	each(t, map[string]sandbox.Options{"unsorted": {Generation: 1}, "sorted": {Generation: 3}}, nil, func(t *testing.T, s *system) {
		d, now := newDocuments(s, 40), s.now()
		var mu sync.Mutex
		random, changing, deleting := rand.New(rand.NewPCG(1, 2)), false, false
		set := func(change, remove bool) {
			mu.Lock()
			defer mu.Unlock()
			changing, deleting = change, remove
		}
		s.BeforeCall(func(sandbox.Call) {
			mu.Lock()
			defer mu.Unlock()
			switch id := random.IntN(50); {
			case !changing || random.IntN(3) > 0:
			case deleting && random.IntN(4) == 0:
				require.NoError(t, s.Table("ZDOCS").Delete(documentKey(id)))
			default:
				d.write(id, now)
			}
		})
		for _, settings := range methods {
			p := s.pipeline("ZDOCS", settings, api.Options{"page_rows": "12", "part_rows": "10"})
			// Generation 1 takes more calls for the long stamps, and fails a row that changes between them.
			p.Spec.Columns = []string{"MANDT", "BUKRS", "BELNR", "ERDAT", "AEDAT", "VERSION"}
			set(true, settings.Method == "compare")
			for _, step := range []int{2, 4, 5, 6, 0, 1, 0} {
				p.FailAt(step)
				p.Options.AcceptDeletes = true
				if _, err := p.Run(t.Context()); err != nil {
					require.ErrorIs(t, err, enginetest.ErrCrash)
				}
			}
			set(false, false)
			p.MustRun(t)
			s.requireCopy("ZDOCS", p)
		}
	})
}

func TestAFirstLoadResumesWithoutGapsOrDoubles(t *testing.T) {
	each(t, generations, map[string]int{"ZSKEWED": 400, "ZGUID": 400}, func(t *testing.T, s *system) {
		for _, name := range []string{"ZSKEWED", "ZGUID"} {
			if name == "ZGUID" && !s.hasETData() {
				continue
			}
			p := s.pipeline(name, api.Delta{Method: "compare"}, api.Options{"page_rows": "20", "part_rows": "40"})
			runs := 0
			for ; p.Feed.Last == nil || p.Feed.Last.Partial; runs++ {
				require.Less(t, runs, 100)
				p.FailAt(14 + runs%3)
				if _, err := p.Run(t.Context()); err != nil {
					require.ErrorIs(t, err, enginetest.ErrCrash)
				}
			}
			require.Greater(t, runs, 1)
			s.requireCopy(name, p)
			require.Len(t, p.Changes(), len(p.Merged()))
			p.FailAt(0)
			require.Empty(t, p.MustRun(t))
		}
	})
}

func TestOnlyKeyRangesAreTakenFromAPosition(t *testing.T) {
	t.Parallel()
	s := start(t, sandbox.Options{})
	newDocuments(s, 60)
	p := s.pipeline("ZDOCS", api.Delta{Method: "compare"}, api.Options{"page_rows": "5", "part_rows": "1"})
	p.FailAt(4)
	_, err := p.Run(t.Context())
	require.ErrorIs(t, err, enginetest.ErrCrash)
	p.Feed.Last.Position = []byte(strings.Replace(string(p.Feed.Last.Position), `"ranges":[`, `"ranges":[{"fixed":["VERSION","=","'1'"]},`, 1))
	_, err = p.Run(t.Context())
	require.ErrorContains(t, err, "cannot go on where it stopped")
}

func TestAChosenKeyIsChecked(t *testing.T) {
	t.Parallel()
	s := start(t, sandbox.Options{})
	newDocuments(s, 9)
	p := s.pipeline("ZDOCS", stampMethods[0], api.Options{"page_rows": "2", "part_rows": "1"})
	p.Spec.Key = []string{"BUKRS"}
	changes, err := p.Run(t.Context())
	require.ErrorContains(t, err, "belongs to more than one row")
	require.Empty(t, changes)
}

func TestLateCommitsAreFoundByTheSystemsOwnClock(t *testing.T) {
	t.Parallel()
	for zoneName, start := range map[string]string{"America/Los_Angeles": "2019-11-03T06:00:00Z", "Australia/Sydney": "2041-04-06T13:00:00Z"} {
		t.Run(zoneName, func(t *testing.T) {
			t.Parallel()
			zone, err := time.LoadLocation(zoneName)
			require.NoError(t, err)
			beforeWinter, err := time.Parse(time.RFC3339, start)
			require.NoError(t, err)
			followPostings(t, zone, beforeWinter)
		})
	}
}

func followPostings(t *testing.T, zone *time.Location, from time.Time) {
	s := start(t, sandbox.Options{Rows: map[string]int{"ZPOSTINGS": 20}})
	s.SetZone(zone)
	s.SetClock(from)
	require.Equal(t, from, s.now().UTC())
	var pipelines []*enginetest.Pipeline
	for _, settings := range []api.Delta{
		{Method: "date", Columns: []string{"CPUDT"}}, {Method: "timestamp", Columns: []string{"CPUDT+CPUTM"}},
		{Method: "timestamp", Columns: []string{"CREATED_AT"}}, {Method: "rising", Columns: []string{"BELNR"}},
	} {
		p := s.pipeline("ZPOSTINGS", settings, nil)
		p.Writer.PipelineID = strings.Join(settings.Columns, "")
		pipelines = append(pipelines, p)
	}
	for step := range 8 {
		require.NoError(t, s.Churn().Step())
		if step == 7 {
			require.NoError(t, s.Churn().Settle())
		}
		s.Advance(40 * time.Minute)
		for _, p := range pipelines {
			p.MustRun(t)
		}
	}
	for _, p := range pipelines {
		s.requireCopy("ZPOSTINGS", p)
		require.Len(t, p.Changes(), len(p.Merged()), "no row is doubled")
		require.NotContains(t, p.Logged.String(), "applies the window")
	}
}
