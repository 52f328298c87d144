package schedule

import (
	"strings"
	"time"
)

// Calendars serves a pass over many pipelines, most of which share their blackouts. It is not safe for concurrent use.
type Calendars map[string]*Calendar

// Of is [ParseBlackouts], done once for each list of windows.
func (c Calendars) Of(windows []string) (*Calendar, error) {
	key := strings.Join(windows, "\x00")
	if c[key] == nil {
		blackouts, err := ParseBlackouts(windows)
		if err != nil {
			return nil, err
		}
		c[key] = &Calendar{Blackouts: blackouts}
	}
	return c[key], nil
}

// Calendar is blackouts that remember which times they were found to cover.
type Calendar struct {
	Blackouts
	covered []span
}

type span struct{ from, until time.Time }

// Clear is [Blackouts.Clear], but skips what an earlier call has walked through.
func (c *Calendar) Clear(t time.Time) (time.Time, bool) {
	limit := t.Add(horizon)
	for i, known := range c.covered {
		if !t.Before(known.from) && t.Before(known.until) {
			c.covered[i].until = c.firstClear(known.until, limit)
			return ifBefore(c.covered[i].until, limit)
		}
	}
	end := c.firstClear(t, limit)
	if end.After(t) {
		c.covered = append(c.covered, span{t, end})
	}
	return ifBefore(end, limit)
}
