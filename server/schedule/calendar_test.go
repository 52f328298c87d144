package schedule_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/spile-hq/spile/server/schedule"
)

func TestACalendarAnswersAsItsBlackoutsDo(t *testing.T) {
	t.Parallel()
	start := time.Date(2027, time.March, 25, 0, 0, 0, 0, time.UTC)
	someWindows := rapid.SliceOfN(rapid.SampledFrom([]string{"Mon-Fri 08:00-18:00 Europe/Berlin", "22:00-08:30", "Sat,Sun 00:00-24:00"}), 0, 3)
	check := func(t require.TestingT, calendars schedule.Calendars, windows []string, seconds int) {
		at := start.Add(time.Duration(seconds) * time.Second)
		calendar, err := calendars.Of(windows)
		require.NoError(t, err)
		blackouts, err := schedule.ParseBlackouts(windows)
		require.NoError(t, err)
		want, wantComes := blackouts.Clear(at)
		got, comes := calendar.Clear(at)
		require.Equal(t, wantComes, comes)
		require.Equal(t, want, got)
	}
	rapid.Check(t, func(t *rapid.T) {
		calendars, windows := schedule.Calendars{}, someWindows.Draw(t, "windows")
		for _, seconds := range rapid.SliceOfN(rapid.IntRange(0, 5*86400), 1, 10).Draw(t, "seconds") {
			check(t, calendars, windows, seconds)
		}
	})
	calendars := schedule.Calendars{}
	for _, seconds := range []int{100, 5000, 0} {
		check(t, calendars, []string{"00:00-24:00"}, seconds)
		check(t, calendars, nil, seconds)
	}
}
