package schedule

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	// MaxWindows is how many blackout windows a connection can have.
	MaxWindows    = 20
	minutesPerDay = 24 * 60
	// horizon is how far ahead the end of a blackout is looked for.
	horizon = 32 * 24 * time.Hour
)

var (
	windowForm = regexp.MustCompile(`^(?:(.+?)\s+)?(\d\d?):([0-5]\d)\s*[-–]\s*(\d\d?):([0-5]\d)(?:\s+(\S+))?$`)
	weekdays   = []string{"sun", "mon", "tue", "wed", "thu", "fri", "sat"}
)

// Blackouts are windows of time in which no scheduled run starts.
type Blackouts []window

type window struct {
	// opensOn is given a wall-clock time, and tells whether the window opens on that day.
	opensOn func(time.Time) bool
	// from is the minute of the day at which it opens. It may last into the next day.
	from, minutes int
	zone          *time.Location
}

// ParseBlackouts reads windows of the form "[DAYS or DATE] HH:MM-HH:MM [ZONE]".
func ParseBlackouts(texts []string) (Blackouts, error) {
	windows := make(Blackouts, len(texts))
	for i, text := range texts {
		var err error
		if windows[i], err = parseWindow(text); err != nil {
			return nil, fmt.Errorf("blackout %.80q: %w", text, err)
		}
	}
	return windows, nil
}

func parseWindow(text string) (w window, err error) {
	parts := windowForm.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil || len(text) > maxLength {
		return w, fmt.Errorf("a window looks like %q", "Mon-Fri 08:00-18:00 Europe/Berlin")
	}
	from, to := minuteOf(parts[2], parts[3]), minuteOf(parts[4], parts[5])
	if from >= minutesPerDay || to > minutesPerDay || from == to {
		return w, fmt.Errorf("it needs two different times of day; a whole day is %s", "00:00-24:00")
	}
	if w.from, w.minutes = from, to-from; to < from {
		w.minutes += minutesPerDay
	}
	if w.zone, err = Zone(parts[6]); err != nil {
		return w, err
	}
	w.opensOn, err = parseDays(parts[1])
	return w, err
}

// minuteOf is given digits only.
func minuteOf(hour, minute string) int {
	h, _ := strconv.Atoi(hour)
	m, _ := strconv.Atoi(minute)
	return 60*h + m
}

func parseDays(text string) (func(time.Time) bool, error) {
	if text == "" {
		return func(time.Time) bool { return true }, nil
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return func(t time.Time) bool { return t.Year() == date.Year() && t.YearDay() == date.YearDay() }, nil
	}
	var chosen [7]bool
	for span := range strings.SplitSeq(strings.NewReplacer(" ", "", "–", "-").Replace(strings.ToLower(text)), ",") {
		first, last, isRange := strings.Cut(span, "-")
		if !isRange {
			last = first
		}
		day, end := slices.Index(weekdays, first), slices.Index(weekdays, last)
		if day < 0 || end < 0 {
			return nil, fmt.Errorf("%q is not a date like 2027-03-31, nor days like Mon-Fri or Sat,Sun", text)
		}
		for chosen[end] = true; day != end; day = (day + 1) % len(chosen) {
			chosen[day] = true
		}
	}
	return func(t time.Time) bool { return chosen[t.Weekday()] }, nil
}

// Cover reports whether a window is open at t, going by the clock of its zone.
func (b Blackouts) Cover(t time.Time) bool {
	return slices.ContainsFunc(b, func(w window) bool {
		shifted := wall(t.In(w.zone)).Add(-time.Duration(w.from) * time.Minute)
		return 60*shifted.Hour()+shifted.Minute() < w.minutes && w.opensOn(shifted)
	})
}

// Clear returns the first moment from t on that no window covers, or false if a month holds none.
func (b Blackouts) Clear(t time.Time) (time.Time, bool) {
	limit := t.Add(horizon)
	return ifBefore(b.firstClear(t, limit), limit)
}

// firstClear gives up at the first minute that is not before the limit.
func (b Blackouts) firstClear(t, limit time.Time) time.Time {
	for t.Before(limit) && b.Cover(t) {
		t = t.Truncate(time.Minute).Add(time.Minute)
	}
	return t
}

func ifBefore(t, limit time.Time) (time.Time, bool) {
	if t.Before(limit) {
		return t, true
	}
	return time.Time{}, false
}
