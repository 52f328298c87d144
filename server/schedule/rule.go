// Package schedule says when pipelines are due and when systems must be left alone. It reads no clock.
package schedule

import (
	"errors"
	"fmt"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"
)

const (
	// MinInterval is the shortest time between two scheduled starts.
	MinInterval = time.Minute
	maxInterval = 366 * 24 * time.Hour
	maxLength   = 200
	allHours    = 1<<24 - 1
	examples    = `a schedule looks like "*/15 * * * *", "every 15m", "after PIPELINE" or "continuous"`
)

// Rule is a parsed schedule.
type Rule struct {
	// After names the pipeline whose success makes this one due. Such a rule has no times.
	After string
	// Continuous means that at its times the source is only asked whether a run is worth it.
	Continuous bool

	every time.Duration
	// cron is evaluated on wall-clock times that pose as UTC, so it never meets a change of offset.
	cron *cron.SpecSchedule
	zone *time.Location
}

// Parse reads a cron expression, "every DURATION", "after PIPELINE" or "continuous". Cron times are those of the zone.
func Parse(text string, zone *time.Location) (Rule, error) {
	words := strings.Fields(text)
	if len(words) == 0 || len(text) > maxLength {
		return Rule{}, fmt.Errorf("%s, in at most %d characters", examples, maxLength)
	}
	switch first := strings.ToLower(words[0]); {
	case first == "after":
		if len(words) != 2 {
			return Rule{}, errors.New(`"after" takes the name of one pipeline`)
		}
		return Rule{After: words[1]}, nil
	case first == "continuous" && len(words) == 1:
		return Rule{Continuous: true, every: time.Second}, nil
	case first == "every", first == "@every":
		every, err := time.ParseDuration(strings.Join(words[1:], ""))
		if err != nil || every < MinInterval || every > maxInterval {
			return Rule{}, fmt.Errorf(`%q needs a duration from one minute to one year, written like 15m, 2h or 1h30m`, text)
		}
		return Rule{every: every}, nil
	case strings.Contains(first, "tz="):
		return Rule{}, errors.New("give the time zone as time_zone, beside the schedule")
	}
	return parseCron(strings.Join(words, " "), zone)
}

func parseCron(text string, zone *time.Location) (Rule, error) {
	parsed, err := cron.ParseStandard(text)
	if err != nil {
		return Rule{}, fmt.Errorf("cannot read %q: %w; %s", text, err, examples)
	}
	spec, ok := parsed.(*cron.SpecSchedule)
	if !ok {
		return Rule{}, fmt.Errorf("cannot use %q: %s", text, examples)
	}
	// As in every crontab, a day of the month and a day of the week are alternatives.
	spec.Location, spec.DowOrDom = time.UTC, true
	if spec.Next(time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return Rule{}, fmt.Errorf("%q names a day that never comes", text)
	}
	return Rule{cron: spec, zone: zone}, nil
}

// frequent rules keep their pace when clocks change. The others keep their time of day.
func (r Rule) frequent() bool { return r.cron == nil || r.cron.Hour&allHours == allHours }

// Patience is how far a clock may be set back before the next time is worked out anew. Within it,
// a time that has had its run does not get another.
func (r Rule) Patience() time.Duration {
	if r.frequent() {
		return time.Minute
	}
	return 3 * time.Hour
}

// Next returns the first time after now, or zero if the rule has none. An interval keeps in step
// with last, a time at which the rule was due; times missed since then are passed over.
func (r Rule) Next(last, now time.Time) time.Time {
	switch {
	case r.every > 0:
		return now.Add(r.every - max(now.Sub(last), 0)%r.every)
	case r.cron == nil:
		return time.Time{}
	}
	return r.nextCron(now.In(r.zone))
}

// nextCron walks through the periods in which the zone keeps one offset. A time of day that the
// clocks skip is due when they jump, and one that they repeat is due the first time.
func (r Rule) nextCron(t time.Time) time.Time {
	passed := wall(t)
	if start, _ := t.ZoneBounds(); !r.frequent() && !start.IsZero() {
		passed = later(passed, wall(start.Add(-time.Second)))
	}
	for {
		next := r.cron.Next(passed)
		if next.IsZero() {
			return next
		}
		start, end := t.ZoneBounds()
		if !end.IsZero() && !end.After(t) {
			// ZoneBounds ends a leap year one day early.
			end = t.Add(24 * time.Hour)
		}
		if at := t.Add(next.Sub(wall(t))); end.IsZero() || at.Before(end) {
			return later(at, start)
		}
		if t = end; r.frequent() {
			passed = wall(t).Add(-time.Second)
		}
	}
}

// wall returns what t's clock shows, as a time in UTC.
func wall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
