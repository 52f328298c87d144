package split_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/server/sandbox/providers"
	"github.com/spile-hq/spile/server/sap/bw/split"
)

// system answers as a function without a cursor does, and keeps what a read emits.
type system struct {
	rows    [][]string
	shuffle *rand.Rand
	// bend changes the ranges before they are applied.
	bend func([]split.Range) []split.Range

	mu                     sync.Mutex
	emitted                [][]string
	calls, sent, mostAsked int
}

func meets(row []string, ranges []split.Range) bool {
	included := map[int]bool{}
	for _, r := range ranges {
		holds := providers.Options[r.Option](row[r.Column], r.Low, r.High)
		if r.Sign == "E" && holds {
			return false
		} else if r.Sign == "I" {
			included[r.Column] = included[r.Column] || holds
		}
	}
	for _, holds := range included {
		if !holds {
			return false
		}
	}
	return true
}

func (s *system) fetch(_ context.Context, ranges []split.Range, most int) (*split.Page, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bend != nil {
		ranges = s.bend(ranges)
	}
	rows := slices.DeleteFunc(slices.Clone(s.rows), func(row []string) bool { return !meets(row, ranges) })
	if s.shuffle != nil {
		s.shuffle.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	}
	page := split.NewPage(2)
	for _, row := range rows[:min(len(rows), most)] {
		at := page.AddRow()
		page.Set(at, 0, []byte(row[0]))
		page.Set(at, 1, []byte(row[1]))
	}
	page.Cut = page.Len() == most
	s.calls, s.sent, s.mostAsked = s.calls+1, s.sent+page.Len(), max(s.mostAsked, most)
	return page, nil
}

func (s *system) read(read split.Read) error {
	read.Fetch = s.fetch
	if read.Keys == nil {
		read.Keys = []split.Key{{Column: 0, Width: 10}, {Column: 1, Width: 10}}
	}
	return read.Run(context.Background(), func(_ context.Context, page *split.Page) error {
		s.mu.Lock()
		defer s.mu.Unlock()
		for row := range page.Len() {
			s.emitted = append(s.emitted, []string{string(page.Cell(row, 0)), string(page.Cell(row, 1))})
		}
		return nil
	})
}

func sorted(rows [][]string) [][]string {
	return slices.SortedFunc(slices.Values(rows), slices.Compare)
}

func numbered(count int, first func(int) string) (rows [][]string) {
	for i := range count {
		rows = append(rows, []string{first(i), fmt.Sprintf("%05d", i)})
	}
	return rows
}

func TestEachRowComesOnce(t *testing.T) {
	t.Parallel()
	value := rapid.SampledFrom([]string{"", "", "", " A", "0", "00", "A", "A", "A", "A B", "AAAA1", "AAAA2", "a", "é", "ｶ", "A😀", "😀", "\xff"})
	rapid.Check(t, func(t *rapid.T) {
		s := &system{rows: rapid.SliceOfN(rapid.SliceOfN(value, 2, 2), 0, 80).Draw(t, "rows")}
		if seed := rapid.Uint64Range(0, 3).Draw(t, "order"); seed > 0 {
			s.shuffle = rand.New(rand.NewPCG(seed, 0))
		} else {
			s.rows = sorted(s.rows)
		}
		keys := []split.Key{{Column: 0, Width: 3}, {Column: 1, Width: 5, Digits: rapid.Bool().Draw(t, "digits")}}
		s.bend = func(ranges []split.Range) []split.Range {
			for _, r := range ranges {
				if !keys[r.Column].Writable(r.Low) {
					t.Errorf("SAP would misread %q", r.Low)
				}
			}
			return ranges
		}
		want, selection := s.rows, split.Selection{}
		if rapid.Bool().Draw(t, "filtered") {
			selection[0], selection[1] = split.Span{}.Among("A", "0", "é"), split.Span{}.Above("0", true)
			want = slices.DeleteFunc(slices.Clone(want), func(row []string) bool { return !slices.Contains([]string{"A", "0", "é"}, row[0]) || row[1] <= "0" })
		}
		require.NoError(t, s.read(split.Read{
			Keys: keys, Selection: selection, PageRows: rapid.IntRange(1, 9).Draw(t, "page"), MostRows: 80, Parallel: rapid.IntRange(0, 3).Draw(t, "parallel"),
		}))
		require.Equal(t, sorted(want), sorted(s.emitted))
	})
}

func TestTheCostGrowsOnlyWithTheRows(t *testing.T) {
	t.Parallel()
	const count, page = 2000, 100
	for name, first := range map[string]func(int) string{
		"one blank value": func(int) string { return "" },
		"skewed":          func(i int) string { return fmt.Sprint(max(i, 1800)) },
		"even":            func(i int) string { return fmt.Sprintf("%03d", i/7) },
	} {
		for _, shuffle := range []*rand.Rand{nil, rand.New(rand.NewPCG(1, 2))} {
			s := &system{rows: numbered(count, first), shuffle: shuffle}
			require.NoError(t, s.read(split.Read{PageRows: page, MostRows: count}))
			require.Equal(t, sorted(s.rows), sorted(s.emitted), name)
			require.Equal(t, page+1, s.mostAsked, name)
			require.Less(t, s.sent, 3*count, name)
			require.Less(t, s.calls, 7*count/page, name)
		}
	}
}

func TestRowsThatNoKeyTellsApart(t *testing.T) {
	t.Parallel()
	rows := slices.Repeat([][]string{{"A", ""}}, 50)
	s := &system{rows: rows}
	require.NoError(t, s.read(split.Read{PageRows: 5, MostRows: 50}))
	require.Equal(t, rows, s.emitted)

	s = &system{rows: rows}
	require.ErrorContains(t, s.read(split.Read{PageRows: 5, MostRows: 49}), "no characteristic divides them")
	require.Empty(t, s.emitted)
}

func TestRangesThatSAPAppliesOtherwiseAreNoticed(t *testing.T) {
	t.Parallel()
	rows := numbered(60, func(i int) string { return fmt.Sprintf("%02d", i) })
	ignoring := &system{rows: rows, bend: func([]split.Range) []split.Range { return nil }}
	require.ErrorContains(t, ignoring.read(split.Read{PageRows: 10}), "outside the range")

	losingBlanks := &system{rows: append([][]string{{"", ""}}, rows...), bend: func(ranges []split.Range) []split.Range {
		if len(ranges) > 0 {
			ranges = append(ranges, split.Range{Sign: "E", Option: "EQ"})
		}
		return ranges
	}}
	require.ErrorContains(t, losingBlanks.read(split.Read{PageRows: 10}), "and then only")
}

func TestALimitEndsTheReadEarly(t *testing.T) {
	t.Parallel()
	rows := numbered(2000, func(int) string { return "A" })
	s := &system{rows: rows}
	require.NoError(t, s.read(split.Read{PageRows: 20, Limit: 7}))
	require.Equal(t, []int{1, 7}, []int{s.calls, len(s.emitted)})

	s = &system{rows: rows}
	require.NoError(t, s.read(split.Read{PageRows: 20, Limit: 50}))
	require.InDelta(t, 60, len(s.emitted), 10)
}

func TestASelectionOfNothingAsksForNothing(t *testing.T) {
	t.Parallel()
	s := &system{rows: numbered(5, func(int) string { return "A" })}
	require.NoError(t, s.read(split.Read{PageRows: 20, Selection: split.Selection{0: split.Span{}.Among("A").Among("B")}}))
	require.Zero(t, s.calls)
}
