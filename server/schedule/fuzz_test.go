package schedule_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/spile-hq/spile/server/schedule"
)

func FuzzRule(f *testing.F) {
	f.Add("every 15m")
	f.Add("0 6 * * mon-fri")
	f.Add("0 0 29 2 *")
	f.Add("after sales")
	f.Fuzz(func(t *testing.T, text string) {
		now := time.Date(2026, 3, 29, 0, 30, 0, 0, time.UTC)
		if rule, err := schedule.Parse(text, time.UTC); err == nil {
			next := rule.Next(now, now)
			require.True(t, next.IsZero() || !next.Before(now), next)
		}
	})
}

func FuzzBlackouts(f *testing.F) {
	f.Add("mon-fri 08:00-18:00")
	f.Add("22:00-02:00 Europe/Berlin")
	f.Add("sat,sun 00:00-24:00\n01:00-02:00")
	f.Fuzz(func(t *testing.T, text string) {
		if blackouts, err := schedule.ParseBlackouts(strings.Split(text, "\n")); err == nil {
			free, comes := blackouts.Clear(time.Date(2026, 3, 29, 0, 30, 0, 0, time.UTC))
			require.False(t, comes && blackouts.Cover(free), free)
		}
	})
}
